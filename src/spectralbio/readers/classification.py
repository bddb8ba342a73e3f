"""ClinVar's vocabularies, and the other ways that people write labels.

Terms are matched whole: "Conflicting classifications of pathogenicity" is not pathogenic.
"""

import re
from functools import lru_cache

PATHOGENIC, BENIGN, UNLABELLED, UNKNOWN = "pathogenic", "benign", "unlabelled", "unknown"
LABELS = {PATHOGENIC: 1, BENIGN: 0}

_MODIFIER = "modifier"
_TERMS = {
    PATHOGENIC: "pathogenic|likely pathogenic|p|lp|plp|1|1.0|true|yes",
    BENIGN: "benign|likely benign|b|lb|blb|0|0.0|false|no",
    UNLABELLED: (
        "uncertain significance|uncertain|variant of uncertain significance|us|vus|vus-high"
        "|vus-mid|vus-low|conflicting|conflicting classifications of pathogenicity"
        "|conflicting interpretations of pathogenicity|conflicting data from submitters"
        "|pathogenic low penetrance|likely pathogenic low penetrance|established risk allele"
        "|likely risk allele|uncertain risk allele|no classification for the single variant"
        "|no interpretation for the single variant|no classifications from unflagged records"
        "|unknown|unclassified"
    ),
    # These ride along with a classification, as in "Pathogenic; risk factor".
    _MODIFIER: (
        "risk factor|drug response|association|association not found|protective|affects|other"
        "|confers sensitivity|not provided|none|null|nan|na|-|.|"
    ),
}
_CLASS_OF = {term: kind for kind, terms in _TERMS.items() for term in terms.split("|")}

_STARS = {
    "practice guideline": 4,
    "reviewed by expert panel": 3,
    "criteria provided, multiple submitters, no conflicts": 2,
    "criteria provided, multiple submitters": 2,
    "criteria provided, single submitter": 1,
    "criteria provided, conflicting classifications": 1,
    "criteria provided, conflicting interpretations": 1,
}


@lru_cache(maxsize=4096)
def classify(text: str) -> str:
    """PATHOGENIC, BENIGN, UNLABELLED (uncertain, conflicting, blank) or UNKNOWN (a new term)."""
    text = " ".join(text.lower().replace("_", " ").split())
    text = re.sub(r"^g: |\(last reviewed.*|^#?n/a$", "", text).replace(", low pen", " low pen")
    kinds = {_CLASS_OF.get(term.strip(), UNKNOWN) for term in re.split("[;,/|]", text)}
    kinds.discard(_MODIFIER)
    if UNKNOWN in kinds:
        return UNKNOWN
    return kinds.pop() if len(kinds) == 1 else UNLABELLED


def stars(review_status: str) -> int:
    return _STARS.get(review_status.strip().lower(), 0)
