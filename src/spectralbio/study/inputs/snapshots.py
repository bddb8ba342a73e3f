"""Get a month's `variant_summary`: resumable, and checked before it is kept."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from spectralbio.errors import SpectralBioError
from spectralbio.files import cache_root, replacing, write_bytes, write_json
from spectralbio.progress import log
from spectralbio.reference.clinvar import check_summary, scan_clinvar
from spectralbio.reference.web import download
from spectralbio.study.params import ClinVar, load_params
from spectralbio.study.workspace import CLINVAR, SNAPSHOTS

_SUMMARY = "variant_summary.txt.gz"


@dataclass(frozen=True)
class Snapshot:
    month: str
    source: str
    sha256: str
    bytes: int


def fetch_snapshot(month: str, settings: ClinVar, target: Path) -> Snapshot:
    if local := settings.files.get(month):
        check_summary(local, str(local))
        with replacing(target) as scratch:
            shutil.copyfile(local, scratch)
        source = local.name
    else:
        source = _download_month(month, settings.archive_url.rstrip("/"), target)
    with target.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return Snapshot(month, source, digest, target.stat().st_size)


def _download_month(month: str, archive: str, target: Path) -> str:
    name = f"variant_summary_{month}.txt.gz"
    # NCBI moves older months into a folder for their year.
    urls = (f"{archive}/{name}", f"{archive}/{month[:4]}/{name}")
    for url in urls:
        # Outside the stage's output, which DVC deletes before a rerun.
        partial = cache_root() / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:32]
        if not download(url, partial):
            partial.unlink()
            continue
        try:
            check_summary(partial, url)
            with replacing(target) as scratch:
                shutil.move(partial, scratch)
        except SpectralBioError:
            partial.unlink()
            raise
        return url
    raise SpectralBioError(f"ClinVar has no snapshot for {month}: 404 at {' and '.join(urls)}")


def snapshot(month: str) -> None:
    """Get and check one month's variant_summary."""
    folder = SNAPSHOTS / month
    write_json(
        folder / "snapshot.json", fetch_snapshot(month, load_params().clinvar, folder / _SUMMARY)
    )


def scan(month: str) -> None:
    """Reduce a snapshot to its protein changes, with a reason for every other row."""
    found, folder = scan_clinvar(SNAPSHOTS / month / _SUMMARY), CLINVAR / month / "scan"
    write_json(folder / "unknown_terms.json", found.unknown_terms)
    write_bytes(folder / "snapshot.json", (SNAPSHOTS / month / "snapshot.json").read_bytes())
    found.records.write_parquet(folder / "records.parquet")
    found.dropped.write_parquet(folder / "dropped.parquet")
    for term, rows in found.unknown_terms.items():
        log.warning("unknown classification %r in %d rows, left unlabelled", term, rows)
