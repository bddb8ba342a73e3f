"""The columns that say which gene, transcript or protein a row is about."""

import re
from collections.abc import Callable, Container, Sequence

import polars as pl

from spectralbio.readers.columns import GENE_NAMES, cells, columns_named, is_variant, sample
from spectralbio.readers.layouts import Places, titled
from spectralbio.variants import ACCESSION, GENE_ID, SYMBOL, TRANSCRIPT

_PERHAPS_GENES = (
    r"\w*gene(s|ids?|name|symbol|affected)?(input)? \w*symbol (hugo|hgnc)\w* locus|loci|gen|orf "
    "protein(name|id)? uniprot(id|accession)? target"
)
_ISOFORMS = r"(transcript|isoform)(id|name)? refseq(id)?"
_ACCESSIONS = r"(uniprot|protein)(id|accession)?"
_CONSEQUENCES = "consequence variantclassification mutationtype"
_ABOUT_OTHERS = r"\w*(mane|canonical|nearest|other|all)\w*"
_ID_FORMS = {
    "gene_id": r"(ENSG|HGNC:)\d",
    "transcript": r"([NX]M_|ENST)\d+(\.\d+)?$",
    "protein_id": r"([NX]P_|ENSP)\d+(\.\d+)?$",
    "dna": r"(\S+:)?[cgn]\.\S|(chr)?(\d\d?|[XY])[-:_]\d+[-:_][ACGT]+[-:_/>][ACGT]+$",
    "names": r"([NX]P_|ENSP)[\d.]+(\(\S+\))?:",
}
_LIKE_A_SYMBOL = re.compile(r"[A-Z]{2,7}([1-9]\d?[A-Z]{0,2}\d?)?")
_ROWS_TO_TELL = 2000


def identifier_places(
    table: pl.DataFrame, taken: Places, known: Container[str], symbols: Container[str]
) -> Places:
    """What the layout's own columns, `taken`, leave out. `known` are the names of this run's
    proteins, and `symbols` all genes, if there is a list."""
    # Someone may have put symbols where a tool puts ids.
    used = {column for field, own in taken.items() for column in own if field != "gene_id"}
    some = table.select(table[column] for column in table.columns if column not in used)
    if not some.width:
        return {}
    found = _by_form(some)
    if "gene" not in taken:
        found["gene"] = _gene_column(some, known, symbols)
    free = [column for column in some.columns if column not in found.get("gene", ())]
    found["transcript"] = found["transcript"] or _isoform_column(some.select(some[c] for c in free))
    found["main"] = titled(free, "maneselect mane canonical")
    found["consequence"] = titled(free, _CONSEQUENCES)[:1]
    return {field: columns for field, columns in found.items() if columns and field not in taken}


def _by_form(table: pl.DataFrame) -> Places:
    """Ids give themselves away, under any title."""
    found: Places = {field: [] for field in _ID_FORMS}
    some = table.gather_every(max(1, table.height // _ROWS_TO_TELL))
    for column in some.columns:
        values = [] if titled([column], _ABOUT_OTHERS) else sample(some, column)
        for field, form in _ID_FORMS.items():
            if _mostly(re.compile(form, re.I).match, values):
                found[field].append(column)
    found["gene_id"] += [
        column
        for column in titled(table.columns, r"(entrez|ncbi)?gene(id)? entrez(id)?")
        if _mostly(GENE_ID.fullmatch, sample(table, column))
    ]
    return found


def _isoform_column(table: pl.DataFrame) -> list[str]:
    """Names such as "isoform 2" or P04637-2 also tell one numbering from another."""
    named = [
        c for c in titled(table.columns, _ISOFORMS) if not any(map(is_variant, sample(table, c)))
    ]
    accessions = titled(table.columns, _ACCESSIONS)
    return [*named, *(c for c in accessions if _mostly(ACCESSION.fullmatch, sample(table, c)))][:1]


def _gene_column(table: pl.DataFrame, known: Container[str], symbols: Container[str]) -> list[str]:
    """Looking like a symbol is not enough, since sample ids do too."""
    for column in columns_named(table, GENE_NAMES):
        if not _mostly(GENE_ID.fullmatch, sample(table, column)):
            return [column]
    perhaps = titled(table.columns, _PERHAPS_GENES)
    for column in dict.fromkeys([*perhaps, *table.columns]):
        values = sample(table, column)
        if column in perhaps:
            if _mostly(_is_name, values) and not _mostly(is_variant, values):
                return [column]
        elif values and all(map(_is_name, values)):
            names = [name for name in cells(table, column).unique() if len(name) > 1]
            if any(name in known for name in names) or _mostly(symbols.__contains__, names):
                return [column]
            # With no title to say otherwise, KRAS before a variant is a gene; S001 is not.
            if column == "column_1" and _mostly(_LIKE_A_SYMBOL.fullmatch, names):
                return [column]
    return []


def _is_name(cell: str) -> bool:
    if GENE_ID.fullmatch(cell) or TRANSCRIPT.fullmatch(cell) or re.match("(?i)chr[\\dXY]+$", cell):
        return False
    return bool(SYMBOL.fullmatch(cell) or ACCESSION.fullmatch(cell))


def _mostly(test: Callable[[str], object], values: Sequence[str]) -> bool:
    return 2 * sum(map(bool, map(test, values))) > len(values)
