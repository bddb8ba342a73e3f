"""What a DNA change does to one transcript."""

from enum import StrEnum
from typing import NamedTuple

from spectralbio.reference.local.transcripts import Transcript
from spectralbio.variants import Edit


class Effect(StrEnum):
    # These three come with an Edit.
    MISSENSE = "missense"
    MULTI_RESIDUE = "multi_residue"
    INFRAME_INDEL = "inframe_indel"

    SYNONYMOUS = "synonymous"
    STOP_GAIN = "stop_gain"
    STOP_LOSS = "stop_loss"
    START_LOSS = "start_loss"
    FRAMESHIFT = "frameshift"
    SPLICE_SITE = "splice_site"
    INTRONIC = "intronic"
    UTR = "utr"
    NON_CODING = "non_coding"
    OUTSIDE_GENES = "outside_genes"
    NO_CHANGE = "no_change"

    # The effect cannot be told.
    UNREADABLE = "unreadable"
    REF_MISMATCH = "ref_mismatch"
    BAD_POSITION = "bad_position"
    OTHER_ASSEMBLY = "other_assembly"
    UNKNOWN_VERSION = "unknown_version"
    NOT_IN_MANE = "not_in_mane"  # the gene, the transcript or the contig
    UNSPECIFIED = "unspecified"  # the new bases are not given
    UNTRANSLATABLE = "untranslatable"


class Consequence(NamedTuple):
    effect: Effect
    transcript: Transcript | None = None
    edit: Edit | None = None
    near_splice_site: bool = False
    ref_fits: bool | None = None  # None if no stated base lies in an exon
    detail: str = ""  # why, where the effect cannot be told

    @property
    def gene(self) -> str | None:
        return self.transcript.gene if self.transcript else None
