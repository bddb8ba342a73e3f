"""Install the local reference, and say what it holds."""

from pathlib import Path

from spectralbio.reference.local.install import install, status


def install_reference(source: str | Path | None = None) -> str:
    """Download and index every part, or index those whose files the folder `source` holds.
    Returns the reference's name, as outputs give it."""
    return install(None if source is None else Path(source)).label


def reference_status() -> str:
    """The reference's folder, and each part with its release and the hashes of its files."""
    return status()
