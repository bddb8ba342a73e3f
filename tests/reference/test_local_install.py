import gzip
import hashlib
import pickle
import shutil
import sys

import filelock
import pytest
from reference_files import (
    SWISSPROT,
    UCSC,
    made_up_gene,
    made_up_mammals,
    random_protein,
    substituted,
    write_gzip,
    write_mane,
    write_swissprot,
    write_ucsc,
)
from support import run

from spectralbio.errors import SpectralBioError
from spectralbio.reference.local.folder import Reference
from spectralbio.reference.local.install import install, status

PROTEIN = random_protein(120, 0)
HOMOLOG = substituted(PROTEIN, range(10, 110, 7))
GENE = made_up_gene("DEMO", PROTEIN)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, services):
    """The reference's folder. Every download goes to the loopback server."""
    monkeypatch.setenv("SPECTRALBIO_REFERENCE", str(tmp_path / "our reference #1"))
    for part in ("MANE", "MAMMALS", "SWISSPROT"):
        monkeypatch.setenv(f"SPECTRALBIO_{part}_URL", services.url)
    return tmp_path / "our reference #1"


@pytest.fixture
def source(tmp_path, services):
    folder = tmp_path / "source"
    write_mane(folder, [GENE])
    write_ucsc(folder, {PROTEIN: made_up_mammals(PROTEIN)})
    write_swissprot(folder, [HOMOLOG, random_protein(200, 1)])
    services.files |= {f"/{path.name}": path.read_bytes() for path in folder.iterdir()}
    return folder


def assert_whole(reference):
    assert reference == Reference.open()
    assert reference.mane.find("DEMO")[0].protein == PROTEIN
    assert reference.mammals.alignment(PROTEIN).rows.shape == (5, 120)
    assert [row.tobytes().decode() for row in reference.swissprot.alignment(PROTEIN).rows] == [
        HOMOLOG
    ]


def part_folders():
    return {path.name for path in Reference.open().folder.glob("*-*")}


def test_without_an_install_there_are_no_parts(home):
    reference = Reference.open()
    assert (reference.mane, reference.mammals, reference.swissprot) == (None, None, None)
    assert reference.label == "none"
    assert status().count("not installed; run `spectralbio reference install`") == 3
    assert not home.exists()


def test_opening_imports_nothing_heavy():
    code = (
        "import sys; from spectralbio.reference.local.folder import Reference; "
        "Reference.open(); print(*sys.modules)"
    )
    modules = run(sys.executable, "-c", code).stdout.split()
    assert "spectralbio.reference.local.folder" in modules
    assert not {"numpy", "polars", "biotite", "requests"} & set(modules)


def test_a_folder_is_installed_without_the_network(source, services):
    reference = install(source)
    assert_whole(pickle.loads(pickle.dumps(reference)))
    assert services.requests == []
    assert reference.label.startswith("mane-1.5-")
    for path in source.iterdir():
        assert f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}" in status()


def test_downloads_resume_and_are_then_removed(source, services):
    services.mishaps += [503, None, None, None, "drop"]
    big = {random_protein(20_000, seed): {} for seed in range(20)}
    big = {human: {"mm10": human} for human in big} | {PROTEIN: made_up_mammals(PROTEIN)}
    services.files[f"/{UCSC}"] = write_ucsc(source, big).read_bytes()
    reference = install()
    assert_whole(reference)
    assert [path for path, resumed_from in services.requests if resumed_from] == [f"/{UCSC}"]
    assert not list(reference.folder.rglob("*.gz"))
    assert reference.label == install(source).label


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda _: b"moved", id="moved"),
        pytest.param(lambda _: gzip.compress(b"<html>moved</html>"), id="zipped page"),
        pytest.param(lambda _: b"", id="empty"),
        pytest.param(lambda content: content[:-9], id="truncated"),
        pytest.param(lambda content: content[:60] + bytes(8) + content[68:], id="corrupt"),
    ],
)
@pytest.mark.parametrize("name", ["summary", "gtf", "rna", UCSC, SWISSPROT])
def test_a_bad_download_changes_nothing_and_is_got_again(source, services, name, spoil):
    before, folders = install(source), part_folders()
    address = next(address for address in services.files if name in address)
    services.files[address] = spoil(services.files[address])
    with pytest.raises(SpectralBioError, match=f"{address[1:]} is not whole"):
        install()
    assert (Reference.open(), part_folders()) == (before, folders)
    assert not list(before.folder.rglob(address[1:]))


def test_a_missing_download_names_its_address(source, services):
    del services.files[f"/{UCSC}"]
    with pytest.raises(SpectralBioError, match=f"no file at {services.url}/{UCSC}"):
        install()
    assert Reference.open().parts == ()


def test_a_killed_install_leaves_the_old_one_and_is_cleared_by_the_next(source):
    before = install(source)
    code = (
        "import os, pathlib, sys; from spectralbio.reference.local import install, parts; "
        "parts.build_index = lambda *_: os._exit(9); install.install(pathlib.Path(sys.argv[1]))"
    )
    assert run(sys.executable, "-c", code, source).returncode == 9
    assert_whole(before)
    assert len(part_folders()) == 6
    assert_whole(install(source))
    assert len(part_folders()) == 3


def test_other_parts_and_the_users_files_are_kept(source, home):
    before = install(source)
    (home / "mane-0123456789abcdef").mkdir()
    write_mane(home, [GENE._replace(symbol="OLDER")], "1.9")
    for path in write_mane(home, [GENE], "1.10"):  # as a browser that unzips leaves them
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
        path.unlink()
    mine = set(home.iterdir())
    after = install(home)
    assert_whole(after)
    assert (after.parts[0].release, after.parts[1:]) == ("1.10", before.parts[1:])
    assert set(home.iterdir()) == mine


def test_a_folder_without_a_whole_part_says_what_it_lacks(tmp_path):
    with pytest.raises(SpectralBioError, match="is not a folder"):
        install(tmp_path / "nowhere")
    with pytest.raises(SpectralBioError, match=f"holds no reference file.*{SWISSPROT}"):
        install(tmp_path)
    write_mane(tmp_path, [GENE], "1.4")[1].unlink()
    with pytest.raises(SpectralBioError, match=r"lacks MANE.GRCh38.v1.4.refseq_genomic.gtf.gz"):
        install(tmp_path)


def test_manes_files_must_be_of_one_release(tmp_path):
    *_, rna = write_mane(tmp_path, [GENE])
    write_gzip(rna, f">NM_000001.1\n{GENE.rna}\n")
    with pytest.raises(SpectralBioError, match="lacks 1 of the summary's 1 transcripts"):
        install(tmp_path)


def test_two_installs_do_not_run_at_once(source):
    with (
        filelock.FileLock(install(source).folder / "install.lock"),
        pytest.raises(SpectralBioError, match="another install"),
    ):
        install(source)


def test_an_unwritable_place_is_one_line(source, home):
    home.write_text("a file")
    with pytest.raises(SpectralBioError, match="set SPECTRALBIO_REFERENCE"):
        install(source)


def test_damage_is_reported_and_mended_by_installing(source):
    reference = install(source)
    mane, mammals, _ = (reference.folder / part.subfolder for part in reference.parts)
    (mane / "index.sqlite").write_text("rubbish")
    shutil.rmtree(mammals)
    assert "mammals: its files are gone" in status()
    (reference.folder / "manifest.json").write_text("{")
    for use in (lambda: reference.mane.find("DEMO"), lambda: reference.mammals, Reference.open):
        with pytest.raises(SpectralBioError, match=r"damaged or gone.*reference install"):
            use()
    assert_whole(install(source))
