"""Score parts in this process or on Ray, and keep each as it finishes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from spectralbio.errors import SpectralBioError
from spectralbio.execution.parts import Part, Scorer, parquet_bytes, read_part
from spectralbio.files import write_bytes
from spectralbio.progress import log, progress_bar


@dataclass(frozen=True)
class Executor:
    name: str = "local"
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.name not in ("local", "ray"):
            raise SpectralBioError(f"no executor {self.name!r}: use local or ray")
        if self.workers is not None and (self.is_local or self.workers < 1):
            raise SpectralBioError("--workers takes 1 or more, with --executor ray")
        if not self.is_local and not find_spec("ray"):
            raise SpectralBioError("Ray is not installed: install spectralbio[ray]")

    @property
    def is_local(self) -> bool:
        return self.name == "local"

    def complete(self, scorer: Scorer, parts: Mapping[Path, Part]) -> None:
        """Write the parts that are not there yet."""
        missing = [(path, part) for path, part in parts.items() if read_part(path) is None]
        log.info("%d of %d part(s) already done", len(parts) - len(missing), len(parts))
        if not missing:
            return
        # Largest first, so that no worker is left with a long one at the end.
        missing.sort(key=lambda item: -item[1].size)
        todo = [part for _, part in missing]
        if self.is_local:
            finished = ((number, scorer(part)) for number, part in enumerate(todo))
        else:
            from spectralbio.execution.cluster import score_on_ray

            finished = score_on_ray(scorer, todo, self.workers)
        with closing(finished), progress_bar("parts", sum(part.size for part in todo)) as advance:
            for number, content in finished:
                write_bytes(missing[number][0], content)
                advance(todo[number].size)


def finished_proteins(
    scorer: Scorer, files: Iterable[Mapping[Path, Part]]
) -> Iterator[pl.DataFrame]:
    """Each protein's table, from its files. A score that is scaled over the protein is known
    only now, and is written into them. So is the context, since a worker may have no reference."""
    for paths in files:
        frames = [pl.read_parquet(path.read_bytes()) for path in paths]
        stored = pl.concat(frames, how="diagonal")
        table, start = scorer.finished(stored, next(iter(paths.values()))), 0
        for path, frame in zip(paths, frames, strict=True):
            if not frame.equals(own := table.slice(start, frame.height)):
                write_bytes(path, parquet_bytes(own))
            start += frame.height
        yield table
