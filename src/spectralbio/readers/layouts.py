"""The layouts of known tools. Each is recognised by its titles, in a table or in a VCF's header.

Titles are regular expressions over plain names: lower case, without punctuation. A field lists its
titles best first, and takes the first cell that is filled.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from spectralbio.readers.annotations import Annotation, change_of
from spectralbio.readers.changes import Change
from spectralbio.readers.columns import plain_name

Places = dict[str, list[str]]  # the titles under which each of Annotation's fields is found


def _alone(given: Annotation) -> list[Annotation]:
    return [given]


@dataclass(frozen=True)
class Layout:
    name: str
    signatures: tuple[str, ...]  # all the titles of any one of these
    fields: Mapping[str, str]
    unpack: Callable[[Annotation], list[Annotation]] = _alone  # where a cell holds several

    def recognises(self, plain_titles: str) -> bool:
        return any(
            all(re.search(f" ({pattern}) ", plain_titles) for pattern in signature.split())
            for signature in self.signatures
        )

    def places(self, titles: Sequence[str]) -> Places:
        found = {field: titled(titles, patterns) for field, patterns in self.fields.items()}
        # VEP picks some transcript for every variant, so that flag is a last resort.
        if len(found.get("main", ())) > 1:
            found["main"] = [title for title in found["main"] if plain_name(title) != "pick"]
        return {field: own for field, own in found.items() if own}

    def changes(self, given: Annotation) -> list[Change]:
        return list(map(change_of, self.unpack(given)))


def titled(titles: Sequence[str], patterns: str) -> list[str]:
    return [
        t for pattern in patterns.split() for t in titles if re.fullmatch(pattern, plain_name(t))
    ]


def recognise(titles: Sequence[str]) -> Layout | None:
    plain_titles = f" {' '.join(map(plain_name, titles))} "
    return next((layout for layout in LAYOUTS if layout.recognises(plain_titles)), None)


def with_titles(text: str) -> str:
    """ANNOVAR's exonic_variant_function file has none, and starts each row with its line."""
    is_annovars = re.match(r"line\d+\t[^\t]+\t[^\t]+\t", text)
    return f"line\tExonicFunc.refGene\tAAChange.refGene\tChr\n{text}" if is_annovars else text


def _side_by_side(given: Annotation) -> list[Annotation]:
    """SnpSift and bcftools' split-vep list each transcript's value in every cell."""
    count = given.transcript.count(",") + 1 if given.transcript else given.change.count(",") + 1
    if count == 1:
        return [given]
    lists = [
        cell.split(",") if cell and cell.count(",") + 1 == count else [cell] * count
        for cell in given
    ]
    return list(map(Annotation._make, zip(*lists, strict=True)))


def _annovar_entries(given: Annotation) -> list[Annotation]:
    """Each is GENE:TRANSCRIPT:EXON:c.DNA:p.PROTEIN, and may stop early."""
    found = []
    for entry in filter(None, re.split(r"[,;]|\\x3b", given.change)):
        if entry.count(":") < 2:
            found.append(given._replace(change="" if entry == "UNKNOWN" else entry))
            continue
        gene, transcript, *parts = entry.split(":")
        dna, protein = (next((p for p in parts if p[:2] == mark), "") for mark in ("c.", "p."))
        found.append(given._replace(gene=gene, transcript=transcript, dna=dna, change=protein))
    return found or [given]


def _bcftools_entry(given: Annotation) -> list[Annotation]:
    """273R>273H, from the DNA change 7673802C>T. One that spans records has several of those."""
    if codons := re.fullmatch(r"(\d+)([A-Z*]+)(?:>\d+([A-Z*]+))?", given.change):
        residues = f"{codons[2]}/{codons[3] or codons[2]}"
        given = given._replace(change="", position=codons[1], amino_acids=residues)
    if given.consequence.startswith("@") or "+" in given.allele:
        problem = "bcftools joined this change to its neighbour's; run csq with --local-csq"
        given = given._replace(problem=problem)
    return [given]


_VEP_FIELDS = {
    "gene": "symbol hugosymbol",
    "gene_id": "gene",
    "transcript": "feature",
    "protein_id": "ensp",
    "consequence": "consequence",
    "change": "hgvsp",
    "amino_acids": "aminoacids",
    "position": "proteinposition",
    "dna": "hgvsc",
    "main": "maneselect mane canonical pick",
    "allele": "allele",
    "allele_number": "allelenum",
}
_MAF_CHANGE = "hgvsp hgvspshort proteinchange aachange aminoacidchange"
_SNPSIFT = r"(ann|eff)\d*"
_ANNOVAR_GENES = r"(ref|ens|known|ccds|wgencode)\w+"

LAYOUTS = (
    Layout(
        "MAF or cBioPortal",
        ("hugosymbol variantclassification|hgvspshort", "proteinchange mutationtype"),
        _VEP_FIELDS
        | {
            "transcript": "transcriptid annotationtranscript feature",
            "consequence": "consequence variantclassification mutationtype",
            "change": _MAF_CHANGE,
        },
    ),
    Layout(
        "gnomAD",
        ("proteinconsequence vepannotation|annotation|transcript",),
        {
            "transcript": "transcript",
            "consequence": "vepannotation annotation",
            "change": "proteinconsequence",
            "dna": "transcriptconsequence",
        },
    ),
    Layout(
        "SnpEff or SnpSift",
        ("hgvsp annotation|featureid|aaposaalength", f"{_SNPSIFT}(hgvsp|aa)"),
        {
            "gene": f"genename {_SNPSIFT}gene",
            "gene_id": f"({_SNPSIFT})?geneid",
            "transcript": f"({_SNPSIFT})?(featureid|trid)",
            "consequence": f"annotation ({_SNPSIFT})?effect",
            "change": f"({_SNPSIFT})?hgvsp {_SNPSIFT}aa",
            "position": "aaposaalength",
            "length": f"({_SNPSIFT})?aalen(gth)?",
            "dna": f"({_SNPSIFT})?hgvsc",
            "allele": f"({_SNPSIFT})?allele",
        },
        _side_by_side,
    ),
    Layout(
        "VEP",
        ("aminoacids proteinposition", "hgvsp consequence|feature|allele|allelenum"),
        _VEP_FIELDS,
        _side_by_side,
    ),
    Layout(
        "bcftools csq",
        ("consequence transcript aminoacidchange dnachange",),
        {
            "gene": "gene",
            "transcript": "transcript",
            "consequence": "consequence",
            "change": "aminoacidchange",
            "allele": "dnachange",
        },
        _bcftools_entry,
    ),
    Layout(
        "ANNOVAR or InterVar",
        (f"aachange{_ANNOVAR_GENES}",),
        {
            "gene": rf"generefgene\w* refgene gene{_ANNOVAR_GENES}",
            "consequence": rf"exonicfuncref\w+ funcref\w+ exonicfunc\w+ func{_ANNOVAR_GENES}",
            "change": rf"aachangeref\w+ aachange{_ANNOVAR_GENES}",
        },
        _annovar_entries,
    ),
    Layout(
        "ICGC",
        ("aamutation consequencetype|geneaffected|transcriptaffected",),
        {
            "gene_id": "geneaffected",
            "transcript": "transcriptaffected",
            "consequence": "consequencetype",
            "change": "aamutation",
            "dna": "cdsmutation",
        },
    ),
    # Its protein changes and consequences list every isoform; the name gives the one it is on.
    Layout(
        "ClinVar",
        ("name|variation variationid|alleleids? (germline)?reviewstatus",),
        {"change": "name variation"},
    ),
    Layout("MaveDB", ("accession hgvspro",), {"change": "hgvspro", "dna": "hgvsnt"}),
    Layout("ProteinGym", ("mutant dmsscore|dmsscorebin|dmsbinscore",), {"change": "mutant"}),
)
