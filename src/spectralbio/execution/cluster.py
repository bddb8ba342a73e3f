"""Ray Data with a pool of actors, one model each. Results return to the driver, so the machines
need no shared disk."""

import logging
import os
import pickle
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any
from unittest.mock import patch

import ray

from spectralbio.errors import SpectralBioError
from spectralbio.execution.parts import Part, Scorer
from spectralbio.progress import log

_CORES_PER_WORKER = 4
_QUIET = {
    "RAY_DATA_USAGE_DISABLED": "1",
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
    "RAY_DATA_LOG_LEVEL": "ERROR",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
}


class _Worker:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            content, error = self._scorer(pickle.loads(row["part"])), ""
        except SpectralBioError as raised:
            content, error = b"", str(raised)
        return {"number": row["number"], "content": content, "error": error}


def score_on_ray(
    scorer: Scorer, parts: Sequence[Part], workers: int | None
) -> Generator[tuple[int, bytes]]:
    """Each part's number and Parquet bytes, as it finishes. A worker that dies is restarted."""
    # Ray reports a dead worker on standard output, where a table may be going.
    with (
        patch.dict(os.environ, _QUIET | dict(os.environ)),
        redirect_stdout(sys.stderr),
        _connected(),
    ):
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        offered = [node["Resources"] for node in nodes if node["Alive"]]
        if any(node.get("GPU") for node in offered) and not _torch_has_a_gpu():
            offered = [node | {"GPU": 0} for node in offered]
        size, resources = pool_for(offered, workers)
        size = min(size, len(parts))
        log.info("scoring on %d Ray worker(s)", size)
        rows = [{"number": number, "part": pickle.dumps(part)} for number, part in enumerate(parts)]
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
        scored = dataset.map(
            _Worker,
            fn_constructor_args=[scorer],
            compute=ray.data.ActorPoolStrategy(size=size, max_tasks_in_flight_per_actor=1),
            **resources,
        )
        try:
            # Not iter_rows, which reads ahead and so holds finished parts back.
            blocks: Iterable[Any] = scored.iter_batches(
                batch_size=None, prefetch_batches=0, batch_format="pyarrow"
            )
            for row in (row for block in blocks for row in block.to_pylist()):
                if row["error"]:
                    raise SpectralBioError(row["error"])
                yield row["number"], row["content"]
        except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as error:
            raise SpectralBioError(
                "Ray's workers cannot run: check that each has spectralbio and enough memory, "
                "or lower --workers; finished parts are kept"
            ) from error


def _torch_has_a_gpu() -> bool:
    """Ray also counts Apple's GPUs, and cards that the workers' torch was not built for."""

    def count() -> int:
        from spectralbio.features.devices import gpu_count

        return gpu_count()

    return bool(ray.get(ray.remote(num_gpus=1, num_cpus=0)(count).remote()))


def pool_for(nodes: Sequence[dict[str, float]], workers: int | None) -> tuple[int, dict[str, Any]]:
    """How many workers, and what each takes: a GPU if there are any, else a share of the cores."""
    kind = "GPU" if any(node.get("GPU") for node in nodes) else "CPU"
    units = [int(node[kind]) for node in nodes if node.get(kind, 0) >= 1]
    if (workers or 1) > sum(units):
        raise SpectralBioError(
            f"the cluster has {sum(units)} {kind}(s), too few for {workers or 1} worker(s)"
        )
    if kind == "GPU":
        return workers or sum(units), {"num_gpus": 1}
    workers = workers or sum(max(1, cores // _CORES_PER_WORKER) for cores in units)
    share = max(
        n for n in range(1, max(units) + 1) if sum(cores // n for cores in units) >= workers
    )
    return workers, {"num_cpus": share}


@contextmanager
def _connected() -> Iterator[None]:
    """The caller's own connection, the cluster at RAY_ADDRESS, or a private one."""
    if ray.is_initialized():
        yield
        return
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address := os.environ.get("RAY_ADDRESS"):
            try:
                ray.init(address, **quiet)
            except ConnectionError as error:
                raise SpectralBioError(f"no Ray cluster answers at {address}") from error
        else:
            # By default Ray listens on every interface, and its dashboard process queries the
            # clouds' metadata addresses even with the dashboard and usage reports turned off.
            with (
                patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
                patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
                patch("ray._private.services.start_api_server", return_value=(None, None)),
            ):
                ray.init("local", include_dashboard=False, **quiet)
        yield
    finally:
        ray.shutdown()
