import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import polars as pl
import pytest
from support import BIN, ROOT, made_up_protein, run, substitutions, succeed

from spectralbio.files import cache_root


def cached_entries():
    """Each key, and a number that changes if its entry is written again."""
    if not (path := cache_root() / "features-v2.sqlite").exists():
        return {}
    with closing(sqlite3.connect(path)) as database, suppress(sqlite3.OperationalError):
        return dict(database.execute("SELECT key, rowid FROM entries"))
    return {}


def test_help_imports_nothing_heavy():
    log = succeed(sys.executable, "-X", "importtime", BIN / "spectralbio", "score", "--help")
    assert "--fasta" in log
    assert not {"torch", "polars", "numpy"} & set(log.split())


def test_standard_input_to_standard_output(fasta, tiny):
    result = run("spectralbio", "score", "-", "--fasta", fasta, "--model", tiny, input="K2A\nK2*\n")
    assert [line.split("\t")[8] for line in result.stdout.splitlines()] == [
        "status",
        "ok",
        "stop-gain",
    ]
    assert result.stderr.endswith(
        "sequences: DEMO (FASTA file); reference: none\n2 row(s): 1 ok, 1 stop-gain\n"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("score missing.tsv", "missing.tsv: No such file"),
        ("score DEMO:K2", "neither a file nor a variant"),
        ("score R2H", "position 2 is K, not R"),
        ("score K2A --protocol best", "no protocol 'best'"),
        ("score K2A --precision half", "no precision 'half'"),
        ("score K2A --executor dask", "no executor 'dask'"),
        ("score K2A --workers 2", "with --executor ray"),
        ("score K2A --model 15M", "no model '15M'"),
        ("score K2A --gene ELSE", "has no ELSE, only 'DEMO'"),
        ("score K2A --modle 8M", "No such option"),
        ("score out.tsv", "also an input"),
        ("score K2A -o out.json", "end its name with"),
        ("score K2A -o out.tsv/inner.tsv", "out.tsv is a file"),
        ("audit K2A -o report", "labels or measurements"),
    ],
)
def test_an_error_is_one_line_and_leaves_the_output(fasta, tmp_path, arguments, cause):
    (tmp_path / "out.tsv").write_text("K2A\n")
    command, *rest = arguments.split()
    result = run("spectralbio", command, "--fasta", fasta, "-o", "out.tsv", *rest, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
    assert (tmp_path / "out.tsv").read_text() == "K2A\n"
    assert {path.name for path in tmp_path.iterdir()} == {"out.tsv", fasta.name}


@pytest.mark.slow
def test_a_full_disk_leaves_the_earlier_report_whole(fasta, tiny, tmp_path):
    command = ("spectralbio", "scan", fasta, "--model", tiny, "-o", tmp_path / "out")
    succeed(*command, "--region", "2-3")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def limit():  # room for the new scores.tsv, but not for the page
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    result = run(*command, "--region", "4-5", preexec_fn=limit)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "cannot write" in result.stderr
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


@pytest.mark.slow
@pytest.mark.parametrize(("out", "cause"), [("-", "standard output"), ("o.xlsx", "TMPDIR")])
def test_a_full_disk_is_an_error_even_unbuffered(fasta, tiny, tmp_path, out, cause):
    (tmp_path / "in.txt").write_text("K2A\n" * 2000)
    command = f"spectralbio score in.txt --fasta {fasta} --model {tiny} -o {out} > out.tsv"

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    env = {"PYTHONUNBUFFERED": "1"}
    result = run("sh", "-c", command, cwd=tmp_path, env=env, preexec_fn=limit)
    assert result.returncode == 2
    assert cause in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


@pytest.mark.slow
def test_escapes_in_a_name_do_not_reach_the_terminal(tmp_path, tiny):
    (tmp_path / "p.fasta").write_text(">p\x1b[2J\nMKTAYIAK\n")
    (tmp_path / "in.csv").write_text("variant,label\nK2A,1\nW3A,0\nW4A,0\n")
    for command in (["score"], ["audit", "-o", "out"]):
        shared = ("in.csv", "--fasta", "p.fasta", "--model", tiny)
        shown = succeed("spectralbio", *command, *shared, cwd=tmp_path)
        assert "\x1b" not in shown
        assert shown.count("p\\x1b[2J") >= 2


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_run_leaves_nothing_and_two_reruns_share_its_work(tmp_path, tiny, stop, code):
    sequence = made_up_protein(300)
    (tmp_path / "p.fasta").write_text(f">p\n{sequence}\n")
    (tmp_path / "in.txt").write_text("\n".join(substitutions(sequence, 600)))

    def start(out):
        command = f"score in.txt --fasta p.fasta --protocol paper -o {out} --model".split()
        return subprocess.Popen(
            ["env", "OMP_NUM_THREADS=1", BIN / "spectralbio", *command, tiny],
            cwd=tmp_path,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    first = start("a.tsv")
    while len(cached_entries()) < 5 and first.poll() is None:
        time.sleep(0.005)
    first.send_signal(stop)
    assert first.wait() == code
    assert {path.name for path in tmp_path.iterdir()} == {"p.fasta", "in.txt"}
    done = cached_entries()
    assert 5 <= len(done) < 600

    assert [process.wait() for process in [start("a.tsv"), start("b.tsv")]] == [0, 0]
    assert done.items() <= cached_entries().items()
    a, b = (pl.read_csv(tmp_path / name, separator="\t")["score"] for name in ("a.tsv", "b.tsv"))
    assert a.count() == 600
    assert (a - b).abs().max() < 1e-4


@pytest.mark.slow
def test_the_wheel_works_outside_the_checkout(tmp_path, tiny):
    pip = (sys.executable, "-m", "pip", "--quiet")
    succeed(*pip, "wheel", "--no-deps", "-w", tmp_path, ROOT)
    succeed(*pip, "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "site")}}
    where = succeed(sys.executable, "-c", "import spectralbio as s; print(s.__file__)", **options)
    assert where.startswith(str(tmp_path))
    for arguments in (
        "example -o .",
        f"score TP53:R175H --fasta TP53.fasta -o one.xlsx --model {tiny}",
        f"scan TP53.fasta -o map --model {tiny}",
        f"audit BRCA1_variants.tsv --fasta BRCA1.fasta -o audit --model {tiny}",
    ):
        succeed(sys.executable, tmp_path / "site/bin/spectralbio", *arguments.split(), **options)
    assert "On BRCA1, adding covariance" in (tmp_path / "audit/report.html").read_text()
    assert "TP53: every substitution" in (tmp_path / "map/report.html").read_text()


@pytest.mark.slow
def test_the_documented_python_example_runs(tmp_path, tiny):
    text = (ROOT / "docs/commands.md").read_text()
    code = text.split("```python\n")[1].split("```")[0]
    succeed("spectralbio", "example", "-o", "demo", cwd=tmp_path)
    code = code.replace('model="650M"', f"model={tiny!r}")
    assert "AUC" in succeed(sys.executable, "-c", code, cwd=tmp_path)
