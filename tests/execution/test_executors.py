"""Parts, and a real Ray on this machine."""

import ipaddress
import logging
import subprocess
import time

import polars as pl
import psutil
import pytest
import ray
from polars.testing import assert_frame_equal
from support import BIN, SEQUENCE, made_up_protein, run, substitutions, succeed

from spectralbio import SpectralBioError, scan, scan_all, score
from spectralbio.execution import cluster
from spectralbio.execution.parts import read_part


@pytest.fixture
def proteome(tmp_path):
    path = tmp_path / "proteome.fasta"
    path.write_text(f">one GN=SAME\n{SEQUENCE}\n>../two GN=SAME\nKUT\n>none\nXX\n")
    return path


@pytest.fixture
def watched(services, monkeypatch):
    """Any web request of Ray's goes to the test's server, and there must be none."""
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, services.url)
    for name in ("no_proxy", "NO_PROXY", "RAY_ADDRESS"):
        monkeypatch.delenv(name, raising=False)
    yield
    assert not services.requests


@pytest.mark.parametrize("protocol", ["likelihood", "paper"])
def test_a_proteomes_parts_hold_each_proteins_scan(proteome, tiny, tmp_path, protocol):
    options = {"protocol": protocol, "model": tiny}
    every = scan_all(proteome, out=tmp_path / "out[1]", **options).collect()
    assert every.filter(record="../two")["position"].unique().to_list() == [1, 3]
    alone = scan(proteome, gene="one", **options).filter(status="ok").drop("status")
    assert_frame_equal(every.filter(record="one").select(alone.columns), alone, abs_tol=1e-4)
    assert (tmp_path / "out[1]/_SUCCESS").exists()


def test_a_restart_redoes_only_lost_parts_and_spares_another_jobs(proteome, tiny, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    options = {"out": tmp_path / "out", "protocol": "paper", "model": tiny}
    first = scan_all(proteome, **options).collect()
    lost, cut, *_ = (tmp_path / "out").glob("*.parquet")
    lost.unlink()
    cut.write_bytes(cut.read_bytes()[:-9])
    assert_frame_equal(scan_all(proteome, **options).collect(), first)
    assert "2 of 4 part(s) already done" in caplog.text
    with pytest.raises(SpectralBioError, match="parts of another job"):
        scan_all(proteome, **options | {"protocol": "likelihood"})
    assert len(list((tmp_path / "out").iterdir())) == 5


def test_a_flipped_bit_of_a_part_is_noticed(proteome, tiny, tmp_path):
    first = scan_all(proteome, out=tmp_path / "out", model=tiny).collect()
    part = min((tmp_path / "out").glob("*.parquet"), key=lambda path: path.stat().st_size)
    whole = part.read_bytes()
    checksum = whole.index(b"spectralbio.checksum")
    for at in {*range(0, len(whole), 41), *range(checksum, checksum + 100)}:
        part.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        assert read_part(part) is None, at
    assert_frame_equal(scan_all(proteome, out=tmp_path / "out", model=tiny).collect(), first)


@pytest.mark.parametrize(
    ("nodes", "workers", "expected"),
    [
        ([{"CPU": 2}], None, (1, {"num_cpus": 2})),
        ([{"CPU": 16}, {"CPU": 6}, {}], None, (5, {"num_cpus": 4})),
        ([{"CPU": 6}, {"CPU": 6}], 3, (3, {"num_cpus": 3})),
        ([{"CPU": 4}, {"CPU": 32, "GPU": 4}], None, (4, {"num_gpus": 1})),
    ],
)
def test_the_pool_fits_the_cluster(nodes, workers, expected):
    assert cluster.pool_for(nodes, workers) == expected
    with pytest.raises(SpectralBioError, match="too few for 99"):
        cluster.pool_for(nodes, 99)


@pytest.mark.slow
def test_ray_survives_a_killed_worker_and_skips_finished_parts(tmp_path, tiny, watched):
    proteins = {f"P{number}": made_up_protein(330, number) for number in range(3)}
    (tmp_path / "p.fasta").write_text("".join(f">{n}\n{s}\n" for n, s in proteins.items()))
    rows = [f"{n}:{change}" for n, s in proteins.items() for change in substitutions(s, 150)]
    (tmp_path / "in.txt").write_text("\n".join(["P0:K2*", *rows, rows[0]]))
    command = "score in.txt --fasta p.fasta -o out.parquet --protocol paper --executor ray"
    command = [BIN / "spectralbio", *command.split(), "--workers", "2", "--model", tiny]

    def parts():
        return {p: p.read_bytes() for p in tmp_path.glob("out.parquet.parts/*.parquet")}

    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as job:
        while len(parts()) < 3 and job.poll() is None:
            time.sleep(0.02)
        family = psutil.Process(job.pid).children(recursive=True)
        workers = [child for child in family if "MapWorker" in " ".join(child.cmdline())]
        workers[0].kill()
        done_at_the_kill = len(parts())
        sockets = [s for child in family if child != workers[0] for s in _listening(child)]
        assert job.stdout.read() == b""
    assert (job.returncode, len(workers)) == (0, 2)
    assert done_at_the_kill < len(parts()) == 33
    assert sockets
    assert all(address.is_loopback for address in sockets)
    local = score(tmp_path / "in.txt", fasta=tmp_path / "p.fasta", protocol="paper", model=tiny)
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), local, rel_tol=1e-3, abs_tol=1e-4)

    next(iter(parts())).unlink()
    assert "32 of 33 part(s) already done" in succeed(*command, cwd=tmp_path)
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), local, rel_tol=1e-3, abs_tol=1e-4)


@pytest.mark.slow
def test_a_gpu_that_torch_cannot_use_is_not_asked_for(fasta, tiny, tmp_path, watched):
    """Ray is told of one GPU. If it were asked for, there could be only one worker."""
    env = {"RAY_OVERRIDE_RESOURCES": '{"GPU": 1, "CPU": 2}', "CUDA_VISIBLE_DEVICES": "99"}
    command = ("spectralbio", "scan", fasta, "-o", tmp_path, "--model", tiny, "--executor", "ray")
    assert "has 2 CPU(s)" in run(*command, "--workers", "3", env=env).stderr


def _listening(process):
    try:
        found = [c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"]
    except psutil.NoSuchProcess:
        return []
    return [ipaddress.ip_address(ip.removeprefix("::ffff:")) for ip in found]


@pytest.mark.slow
def test_a_running_cluster_scans_and_passes_on_a_workers_error(fasta, tiny, tmp_path, watched):
    (tmp_path / "model.pt").write_bytes(b"not a model")
    command = ("spectralbio", "scan", fasta, "-o", tmp_path / "out", "--executor", "ray", "--model")
    with cluster._connected():
        env = {"RAY_ADDRESS": ray.get_runtime_context().gcs_address}
        env["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # or 127.0.0.1 is read as the outer address
        succeed(*command, tiny, env=env)
        failed = run(*command, tmp_path / "model.pt", env=env)
    local = scan(fasta, model=tiny)
    written = pl.read_csv(tmp_path / "out/scores.tsv", separator="\t", schema=local.schema)
    assert_frame_equal(written, local, abs_tol=1e-4)
    assert failed.returncode == 2
    assert "model.pt" in failed.stderr.splitlines()[-1]
    assert "Traceback" not in failed.stderr
