"""The kind of change that an annotator declares, in Sequence Ontology's terms or its own."""

import re
from functools import lru_cache

from spectralbio.status import Kind

# Terms are matched whole, without case or punctuation. Of several, the first here decides.
_TERMS = {
    Kind.OK: "missense(variant|mutation)?|nonsynonymous(snv|coding)?",
    Kind.FRAMESHIFT: "frameshift(variant|del|ins|deletion|insertion|(block)?substitution)?",
    Kind.STOP_GAIN: "stopgain(ed|snv)?|nonsense(mutation)?",
    Kind.STOP_LOSS: "stoplos(t|s|ssnv)|nonstop(mutation)?",
    Kind.START_LOSS: "startlos[ts]|translationstartsite|initiatorcodonvariant",
    Kind.SPLICE: "splice(acceptor|donor)(variant)?|splicesite|splicing",
    Kind.INDEL: (
        "(disruptive|conservative)?inframe(del|ins|deletion|insertion)"
        "|nonframeshift(deletion|insertion)|proteinalteringvariant|inframealtering"
    ),
    Kind.SYNONYMOUS: "synonymous(variant|snv|coding)?|silent|st(op|art)retained(variant)?",
    Kind.NO_PROTEIN_CHANGE: (
        r"intron(ic|variant)?|intergenic\w*|igr|(up|down)stream\w*|[35](prime)?(utr\w*|flank)"
        r"|utr[35]|noncoding\w*|ncrna\w*|rna|splice(region|polypyrimidine|donor)\w*"
        r"|regulatoryregion\w*|tfbindingsite\w*|intragenic\w*|sequencefeature|exonvariant"
        r"|(structuralinteraction|maturemirna)variant|proteinproteincontact"
    ),
}


@lru_cache(maxsize=4096)
def declared_kind(consequence: str) -> Kind | None:
    """Kind.OK for a missense change, and None if no term is known."""
    terms = [re.sub(r"[^a-z\d]", "", term) for term in re.split("[&,;|+]", consequence.lower())]
    for kind, known in _TERMS.items():
        if any(re.fullmatch(known, term) for term in terms):
            return kind
    return None
