"""What a page shows around the scores: domains, the region asked for, and where it all is from."""

from collections.abc import Collection
from pathlib import Path

from spectralbio.api.common import AnyPath, reference_label, sequence_sources
from spectralbio.errors import SpectralBioError
from spectralbio.evaluation.regions import Regions
from spectralbio.readers.domains import read_domains
from spectralbio.report.pages import Provenance
from spectralbio.scoring.methods import Method
from spectralbio.scoring.table import Plan
from spectralbio.variants import ACCESSION, Protein


def known_domains(
    proteins: Collection[Protein], file: AnyPath | None
) -> tuple[dict[Protein, Regions], list[str]]:
    """The file's, or else UniProt's; and notes. UniProt is asked only about sequences that it
    supplied, so a run on a FASTA file or on MANE sends nothing."""
    given = read_domains(Path(file), proteins) if file else {}
    found = {protein: Regions("file", spans) for protein, spans in given.items()}
    if asked := [p for p in proteins if p not in found and ACCESSION.fullmatch(p.accession)]:
        from spectralbio.reference.domains import uniprot_domains
        from spectralbio.reference.uniprot import UniProt

        uniprot = UniProt()
        try:
            for protein in asked:
                if spans := uniprot_domains(protein, uniprot):
                    found[protein] = Regions("UniProt", spans)
        except SpectralBioError:  # a sequence can be in the cache while UniProt is out of reach
            return found, ["UniProt's domains could not be fetched: try again, or give --domains"]
    return found, []


def checked_region(region: tuple[int, int] | None, protein: Protein) -> tuple[int, int]:
    first, last = region or (1, len(protein.sequence))
    if not 1 <= first <= last <= len(protein.sequence):
        raise SpectralBioError(
            f"region {first}-{last} is not within {protein.name} (1-{len(protein.sequence)})"
        )
    return first, last


def provenance(plan: Plan, method: Method) -> Provenance:
    names = method.protocol.name, method.model.name
    return Provenance(*names, sequence_sources(plan), reference_label())
