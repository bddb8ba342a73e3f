"""UniProt's domains, for a sequence that came from UniProt."""

import re

from spectralbio.readers.domains import Span
from spectralbio.reference.uniprot import UniProt
from spectralbio.variants import Protein

_LOOSE_KIND = "Region"
# These record the fragments that an experiment used, and overlap one another many times.
_INTERACTION = re.compile("interact", re.I)


def uniprot_domains(protein: Protein, uniprot: UniProt) -> list[Span]:
    """Domains, repeats and zinc fingers; for a protein with none, its looser regions."""
    entry = uniprot.entry(protein.accession)
    if entry.sequence != protein.sequence:
        return []
    chosen = [domain for domain in entry.domains if domain.kind != _LOOSE_KIND] or [
        domain for domain in entry.domains if not _INTERACTION.search(domain.name)
    ]
    spans = (Span(_name(domain.kind, domain.name), domain.start, domain.end) for domain in chosen)
    return sorted(spans, key=lambda span: span.start)


def _name(kind: str, description: str) -> str:
    """Without the number of the copy, so that BRCT 1 and BRCT 2 are judged together."""
    return re.sub(r"(^| )\d+$", "", description.partition(";")[0]) or kind
