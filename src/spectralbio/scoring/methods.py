"""What a run's `--protocol`, `--model` and `--precision` come to."""

from typing import NamedTuple

from spectralbio.constants import default_score
from spectralbio.errors import SpectralBioError
from spectralbio.features.model import Model
from spectralbio.reference.local.folder import INSTALL_COMMAND, Reference
from spectralbio.scoring.calibrated.combiner import Level
from spectralbio.scoring.calibrated.protocol import CalibratedProtocol
from spectralbio.scoring.protocols import Protocol, zero_shot_protocols

DEFAULT_PROTOCOL = CalibratedProtocol.name
_WITHOUT_A_COMBINER = "likelihood"


class Method(NamedTuple):
    protocol: Protocol
    model: Model
    note: str | None = None  # to be said once


def choose_method(protocol: str | None, model: str | None, precision: str | None) -> Method:
    """Only the calibrated score is fast by default, since only its error bounds allow that."""
    others, shipped = zero_shot_protocols(), default_score()
    if (name := (protocol or DEFAULT_PROTOCOL).lower()) in others:
        return Method(others[name], Model(model or others[name].model, precision or "exact"))
    if name != DEFAULT_PROTOCOL:
        known = ", ".join([DEFAULT_PROTOCOL, *others])
        raise SpectralBioError(f"no protocol {protocol!r}: use one of {known}")

    loaded = Model(model or next(iter(shipped.trained)), precision or "fast")
    for size, trained in shipped.trained.items():
        if loaded.checkpoint.identity in trained.identities:
            calibrated = CalibratedProtocol(
                size, shipped.likelihood, trained, shipped.indels, Reference.open()
            )
            return Method(calibrated, loaded, _what_homologs_would_add(calibrated))
    problem = f"the calibrated score is trained for {' and '.join(shipped.trained)}, not {model}"
    if protocol:
        raise SpectralBioError(
            f"{problem}: choose one of those, or --protocol {_WITHOUT_A_COMBINER}"
        )
    loaded.precision = precision or "exact"
    note = f"{problem}, so this is --protocol {_WITHOUT_A_COMBINER}, which does not run from 0 to 1"
    return Method(others[_WITHOUT_A_COMBINER], loaded, note)


def protocol_columns() -> set[str]:
    return set(CalibratedProtocol.columns).union(
        *(p.columns for p in zero_shot_protocols().values())
    )


def _what_homologs_would_add(protocol: CalibratedProtocol) -> str | None:
    if protocol.reference.mammals or protocol.reference.swissprot:
        return None
    auc = protocol.trained.test_auc
    return (
        f"these scores use the sequence alone; `{INSTALL_COMMAND}` adds homologs, which raise the "
        f"mean AUC on our test genes from {auc[Level.SEQUENCE]:.3f} to {auc[Level.BOTH]:.3f}"
    )
