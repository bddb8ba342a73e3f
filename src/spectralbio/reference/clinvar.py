"""ClinVar files as records: `variant_summary` in any layout, streamed, or a web export."""

import io
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.progress import progress_bar
from spectralbio.readers import classification
from spectralbio.readers.columns import plain_name
from spectralbio.readers.content import decode, read_text, stream_blocks
from spectralbio.readers.grids import read_delimited
from spectralbio.variants import THREE_LETTER

_CHUNK_BYTES = 32_000_000
_COLUMNS = {
    "name": ("Name", "Variation"),
    "significance": (
        "ClinicalSignificance",
        "Germline classification",
        "Clinical significance (Last reviewed)",
        "Classification",
    ),
    "review": ("ReviewStatus", "Germline review status"),
    "type": ("Type", "Variant type"),
    "assembly": ("Assembly",),
    "origin": ("OriginSimple",),
    "gene_id": ("GeneID",),
    "symbol": ("GeneSymbol", "Gene(s)"),
    "clinvar_id": ("VariationID",),
    "allele_id": ("AlleleID", "AlleleID(s)"),
}
_NEEDED_ANYWHERE = ("name", "significance", "review")
_NEEDED_IN_SUMMARY = (*_NEEDED_ANYWHERE, "type", "assembly", "origin", "gene_id", "symbol")
_ONE_LETTER = {code.title(): letter for code, letter in THREE_LETTER.items()}

# In order; a row's reason is the first that applies. A web export has no assembly or origin.
ROW_FILTERS = {
    "not on GRCh38": pl.col("assembly") != "GRCh38",
    "not a single nucleotide variant": pl.coalesce(
        pl.col("type").str.to_lowercase() != "single nucleotide variant",
        ~pl.col("name").str.contains(r"\d[ACGT]>[ACGT]( |$)"),
    ),
    "not germline": ~pl.col("origin").is_in(["germline", "", "-"]),
    "no substitution of one residue": pl.any_horizontal(
        pl.col("gene", "wild_type", "position", "mutant").is_null(),
        pl.col("wild_type") == pl.col("mutant"),
    ),
}
_RECORD = ("gene", "gene_id", "transcript", "wild_type", "position", "mutant", "class", "stars")
ID_COLUMNS = ("clinvar_id", "allele_id")


@dataclass(frozen=True)
class Scan:
    """Every row of the file is in one of the two tables."""

    records: pl.DataFrame  # substitutions and stop-gains (mutant "*"), labelled or not
    dropped: pl.DataFrame  # gene, the ids, and reason
    unknown_terms: dict[str, int]


def scan_clinvar(path: Path) -> Scan:
    records, dropped = [], []
    unknown: Counter[str] = Counter()
    for rows in _tables(path):
        rows = _interpret(rows)
        unknown.update(rows.filter(pl.col("class") == classification.UNKNOWN)["significance"])
        kept = pl.col("reason").is_null()
        records.append(rows.filter(kept).select(*_RECORD, "review", *ID_COLUMNS))
        dropped.append(rows.filter(~kept).select("gene", *ID_COLUMNS, "reason"))
    if not records:
        raise SpectralBioError(f"{path} has a header but no rows")
    return Scan(pl.concat(records), pl.concat(dropped), dict(unknown.most_common()))


def check_summary(path: Path, name: str) -> None:
    """Raise unless this is a whole `variant_summary` file with the columns that we need."""
    blocks = _blocks(path, name)
    header, _, rows = next(blocks, b"").partition(b"\n")
    if not _is_summary(header):
        raise SpectralBioError(f"{name} is not a variant_summary file: it starts {header[:40]!r}")
    _match_columns(decode(header, name).split("\t"), _NEEDED_IN_SUMMARY, name)
    if not len(rows.strip()) + sum(map(len, blocks)):
        raise SpectralBioError(f"{name} has a header but no rows")


def _is_summary(header: bytes) -> bool:
    return b"AlleleID\t" in header[:16].partition(b"\n")[0]


def _blocks(path: Path, name: str) -> Generator[bytes]:
    """Whole lines, a few tens of megabytes at a time."""
    with progress_bar(f"reading {path.name}", path.stat().st_size) as advance:
        yield from stream_blocks(path, name, _CHUNK_BYTES, advance)


def _tables(path: Path) -> Iterator[pl.DataFrame]:
    blocks = _blocks(path, str(path))
    header, _, first = next(blocks, b"").partition(b"\n")
    if not _is_summary(header):
        blocks.close()
        table = read_delimited(read_text(path), str(path)).table
        yield table.select(**_match_columns(table.columns, _NEEDED_ANYWHERE, str(path)))
        return
    names = decode(header, str(path)).rstrip().split("\t")
    wanted = _match_columns(names, _NEEDED_IN_SUMMARY, str(path))
    for block in chain([first] if first.strip() else [], blocks):
        # ClinVar does not quote its cells, and some hold a stray quotation mark.
        rows = pl.scan_csv(
            io.BytesIO(header + b"\n" + block),
            separator="\t",
            quote_char=None,
            infer_schema=False,
            encoding="utf8-lossy",
            truncate_ragged_lines=True,
        )
        yield rows.select(**wanted).filter(~pl.all_horizontal(pl.all().is_null())).collect()


def _match_columns(names: Iterable[str], needed: Iterable[str], file: str) -> dict[str, pl.Expr]:
    present = {plain_name(name): name for name in names}
    found = {
        ours: next(filter(None, (present.get(plain_name(alias)) for alias in aliases)), None)
        for ours, aliases in _COLUMNS.items()
    }
    for ours in needed:
        if not found[ours]:
            raise SpectralBioError(f"{file} lacks ClinVar's {_COLUMNS[ours][0]} column")
    return {ours: pl.col(c) if c else pl.lit(None, pl.String) for ours, c in found.items()}


def _interpret(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.with_columns(
        pl.col("name", "significance", "review").fill_null("").str.strip_chars()
    )
    name = pl.col("name")
    named_on = name.str.extract_groups(r"^(?<transcript>[A-Z]{2}_\d+)[.\d]*\((?<gene>[^)]+)\):")
    change = name.str.extract_groups(r"\(p\.([A-Z][a-z]{2})(\d+)([A-Z][a-z]{2}|\*)\)$").struct
    gene = named_on.struct["gene"]
    classes = {term: classification.classify(term) for term in rows["significance"].unique()}
    stars = {status: classification.stars(status) for status in rows["review"].unique()}
    reasons = (pl.when(drop).then(pl.lit(reason)) for reason, drop in ROW_FILTERS.items())
    return (
        rows.lazy()
        .with_columns(
            pl.col(ID_COLUMNS).cast(pl.UInt32, strict=False),
            pl.col("significance").replace_strict(classes).alias("class"),
            # A row that overlaps several genes has no id of its own, or a neighbour's.
            gene_id=pl.when(pl.col("symbol") == gene).then(
                pl.col("gene_id").cast(pl.UInt32, strict=False)
            ),
            gene=gene,
            transcript=named_on.struct["transcript"],
            wild_type=change[0].replace_strict(_ONE_LETTER, default=None),
            position=change[1].cast(pl.Int32, strict=False),
            mutant=change[2].replace_strict(_ONE_LETTER | {"Ter": "*", "*": "*"}, default=None),
            stars=pl.col("review").replace_strict(stars, return_dtype=pl.Int8),
        )
        .with_columns(reason=pl.coalesce(reasons).cast(pl.Enum(list(ROW_FILTERS))))
        .with_columns(pl.col("gene", "transcript", "review", "class").cast(pl.Categorical))
        .collect()
    )
