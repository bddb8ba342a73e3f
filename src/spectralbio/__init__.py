"""Scores for human protein variants, from ESM2 and homologs. For research, not diagnosis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spectralbio.errors import SpectralBioError

if TYPE_CHECKING:
    from spectralbio.api.audit import Audit, audit
    from spectralbio.api.cohort import cohort
    from spectralbio.api.evaluate import Evaluation, evaluate
    from spectralbio.api.reference import install_reference, reference_status
    from spectralbio.api.scan import scan
    from spectralbio.api.scan_all import scan_all
    from spectralbio.api.score import score
    from spectralbio.readers.columns import Columns
    from spectralbio.study.release.verify import verify

__all__ = [
    "Audit",
    "Columns",
    "Evaluation",
    "SpectralBioError",
    "audit",
    "cohort",
    "evaluate",
    "install_reference",
    "reference_status",
    "scan",
    "scan_all",
    "score",
    "verify",
]

_HOMES = {
    "Audit": "api.audit",
    "Columns": "readers.columns",
    "Evaluation": "api.evaluate",
    "install_reference": "api.reference",
    "reference_status": "api.reference",
    "verify": "study.release.verify",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` stays instant."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, f'api.{name}')}"), name)
