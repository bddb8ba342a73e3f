"""Write a VCF's records as they came, with our fields in INFO for each allele."""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

import polars as pl
from isal import isal_zlib

from spectralbio.readers.vcf import Vcf
from spectralbio.readers.vcf_blocks import FIXED_FIELDS, VERBATIM, fields_of

VCF_FORMATS = (".vcf", ".vcf.gz")
_PREFIX, _META = "SPECTRALBIO_", "##spectralbio_"
_OF_OTHER_GENES = ("gene", "transcript", "variant", "score", "status")
# By the column of our table that each holds: the type, and the description.
_FIELDS = {
    "gene": ("String", "Gene. Of several, the one with the highest score"),
    "transcript": ("String", "Transcript"),
    "variant": ("String", "Protein change"),
    "score": ("Float", "Score; higher is more damaging"),
    "kind": ("String", "Kind of change. Compare scores only within one kind"),
    "acmg_points": ("Integer", "Points of ACMG/AMP evidence; below 0 is benign"),
    "acmg": ("String", "The same evidence in words"),
    "evidence": ("String", "What the score rests on"),
    "near_splice_site": ("Integer", "1 within three bases of an exon's inner edge, else 0"),
    "status": ("String", "ok, or why there is no score"),
    "sequence_source": ("String", "The protein sequence that was scored"),
    "other_genes": ("String", f"Further genes, joined by &, each as {'|'.join(_OF_OTHER_GENES)}"),
}
_ESCAPES = {mark: f"%{ord(mark):02X}" for mark in '%;=,|&"\t\r\n'} | {" ": "_"}
_BGZF_BYTES = 65_280
_BGZF_HEADER = bytes.fromhex("1f8b08040000000000ff060042430200")
_BGZF_END = _BGZF_HEADER + bytes.fromhex("1b0003000000000000000000")


def is_vcf_name(path: Path) -> bool:
    return path.name.lower().endswith(VCF_FORMATS)


def vcf_pieces(
    path: Path,
    header: Vcf,
    about: Iterable[tuple[str, str]],
    blocks: Iterable[tuple[pl.Series, pl.DataFrame]],
) -> Iterator[bytes]:
    """`about` goes in the header. A block is some records' lines, and our rows for them, which
    say their `record` and their allele's `row`."""

    def plain() -> Iterator[bytes]:
        yield _header(header, about).encode(VERBATIM)
        for lines, rows in blocks:
            yield _with_info(lines, rows).encode(VERBATIM)

    return _bgzip(plain()) if path.suffix.lower() == ".gz" else plain()


def _header(header: Vcf, about: Iterable[tuple[str, str]]) -> str:
    lines = [line for line in header.meta if not line.startswith((f"##INFO=<ID={_PREFIX}", _META))]
    lines += [
        f'##INFO=<ID={_PREFIX}{name.upper()},Number=A,Type={kind},Description="{description}">'
        for name, (kind, description) in _FIELDS.items()
    ]
    lines += [f"{_META}{key}={quote(value, ' ()+/:')}" for key, value in about]
    return "\n".join([*lines, "#" + "\t".join(header.titles), ""])


def _with_info(lines: pl.Series, rows: pl.DataFrame) -> str:
    """Ours go first, since ANNOVAR marks the end of its own by the end of INFO."""
    fields = fields_of(lines, FIXED_FIELDS + 1)
    info = pl.col(name := fields.columns[FIXED_FIELDS - 1])
    theirs = info.str.replace_all(f"(^|;){_PREFIX}[^;]*", "").str.strip_prefix(";")
    theirs = pl.when(~theirs.is_in(["", "."])).then(theirs)
    both = pl.concat_str(pl.lit(_info(rows)), theirs, separator=";", ignore_nulls=True)
    fields = fields.with_columns(pl.when(info.is_not_null()).then(both).alias(name))
    records = pl.concat_str(pl.all(), separator="\t", ignore_nulls=True)
    return str(fields.select(records.str.join("\n") + "\n").item())


def _info(rows: pl.DataFrame) -> pl.Series:
    """For each record. A field that none of its alleles has is left out."""
    alleles = _by_allele(rows)
    names = [name for name in _FIELDS if name in alleles.columns]
    is_shared = pl.col("record").is_duplicated()
    values = pl.col(names)
    listed = pl.when(values.count() > 0).then(values.fill_null(".").str.join(",")).name.keep()
    several = alleles.filter(is_shared).group_by("record").agg(listed)
    records = pl.concat([alleles.filter(~is_shared).select(several.columns), several])
    pairs = (f"{_PREFIX}{name.upper()}=" + pl.col(name) for name in names)
    joined = pl.concat_str(pairs, separator=";", ignore_nulls=True)
    return records.sort("record").select(joined).to_series()


def _by_allele(rows: pl.DataFrame) -> pl.DataFrame:
    """A row of escaped text for each allele: its gene with the highest score, then the others."""
    rows = rows.sort("row", "score", descending=[False, True], nulls_last=True, maintain_order=True)
    is_dna = pl.col("variant").str.ends_with("-" + pl.col("alt"))  # the record says that already
    rows = rows.with_columns(
        pl.col("near_splice_site").cast(pl.Int8),
        pl.col("score").round(6),
        variant=pl.when(~is_dna.fill_null(False)).then("variant"),
    )
    texts = (_escaped(name) for name in _FIELDS if name in rows.columns)
    rows = rows.select("record", "row", *texts)
    is_first = pl.col("row").is_first_distinct()
    entry = pl.concat_str(pl.col(_OF_OTHER_GENES).fill_null(""), separator="|")
    others = rows.filter(~is_first).group_by("row").agg(other_genes=entry.str.join("&"))
    return rows.filter(is_first).join(others, "row", "left", maintain_order="left")


def _escaped(column: str) -> pl.Expr:
    text = pl.col(column).cast(pl.String).str.replace_many(_ESCAPES)
    return text.str.replace_all("[^!-~]", "?")


def _bgzip(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Gzip in small members that each say their size, which is what lets tabix index the file."""
    for piece in pieces:
        for start in range(0, len(piece), _BGZF_BYTES):
            plain = piece[start : start + _BGZF_BYTES]
            packed = isal_zlib.compress(plain, wbits=-15)
            footer = struct.pack("<II", isal_zlib.crc32(plain), len(plain))
            size = len(_BGZF_HEADER) + 2 + len(packed) + len(footer)
            yield _BGZF_HEADER + struct.pack("<H", size - 1) + packed + footer
    yield _BGZF_END
