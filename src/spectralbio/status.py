"""What became of a row: it was scored, or it has a reason for no score."""

from enum import StrEnum
from typing import NamedTuple

INSTALL_COMMAND = "spectralbio reference install"


class Kind(StrEnum):
    OK = "ok"
    STOP_GAIN = "stop-gain"
    START_LOSS = "start-loss"
    SYNONYMOUS = "synonymous"
    FRAMESHIFT = "frameshift"
    STOP_LOSS = "stop-loss"
    INDEL = "insertion or deletion"
    MULTI_RESIDUE = "multi-residue"
    SPLICE = "splice change"
    DNA = "a DNA change, not translated"
    NON_STANDARD = "non-standard residue"
    NO_PROTEIN_CHANGE = "no protein change"
    INTRONIC = "intronic"
    UTR = "UTR"
    NON_CODING = "non-coding"
    OUTSIDE_GENES = "outside genes"
    REF_MISMATCH = "reference base mismatch"
    OTHER_ASSEMBLY = "other assembly"
    NO_VARIANT = "no variant given"
    UNREADABLE = "unreadable"
    MISMATCH = "wild-type mismatch"
    OUTSIDE = "outside the protein"
    OTHER_NUMBERING = "other numbering"
    OTHER_ISOFORM = "other isoform"
    AMBIGUOUS = "ambiguous"
    OTHER_GENE = "other gene"
    NO_GENE = "no gene given"
    UNKNOWN_GENE = "unknown gene"
    TOO_FEW = "too few to scale"


_DETAIL_SAYS_ALL = (Kind.MISMATCH, Kind.OUTSIDE, Kind.UNKNOWN_GENE)


class Status(NamedTuple):
    """Code looks at the kind. The detail is for people."""

    kind: Kind
    detail: str = ""

    def __str__(self) -> str:
        if self.kind in _DETAIL_SAYS_ALL:
            return self.detail
        return f"{self.kind}: {self.detail}" if self.detail else self.kind.value


OK = Status(Kind.OK)
