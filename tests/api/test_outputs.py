"""What a command may replace, and how."""

import shutil

import polars as pl
import pytest
from support import ROOT

from spectralbio import SpectralBioError, audit, scan, score

LABELLED = pl.DataFrame({"variant": ["K2A", "T3P"], "label": [1, 0]})


@pytest.fixture
def commands(fasta, tiny, tmp_path):
    shared = {"model": tiny, "out": tmp_path / "out"}
    return {
        "scan": lambda: scan(fasta, region=(2, 3), **shared),
        "audit": lambda: audit(LABELLED, fasta=fasta, **shared),
    }


@pytest.mark.parametrize(("command", "other"), [("scan", "audit"), ("audit", "scan")])
def test_a_folder_loses_only_the_commands_own_files(commands, tmp_path, command, other):
    commands[command]()
    commands[command]()
    with pytest.raises(SpectralBioError, match="did not write it"):
        commands[other]()
    for path in list((tmp_path / "out").iterdir()):
        path.write_text("mine")
        with pytest.raises(SpectralBioError, match=f"{path.name} exists"):
            commands[command]()
        assert path.read_text() == "mine"
        path.unlink()


def test_released_metrics_count_as_ours(commands, tmp_path):
    (tmp_path / "out").mkdir()
    shutil.copyfile(ROOT / "tests/released/0.1.0/audit_metrics.json", tmp_path / "out/metrics.json")
    commands["audit"]()
    assert "too few labels" in (tmp_path / "out/metrics.json").read_text()


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(fasta, tiny, tmp_path, mode):
    (out := tmp_path / "out.tsv").touch()
    out.chmod(mode)
    score("K2A", fasta=fasta, model=tiny, out=out)
    assert (out.stat().st_mode & 0o777, out.read_text()[:4]) == (mode, "gene")


def test_a_cohorts_genotypes_come_back_as_they_were(fasta, tiny, tmp_path):
    samples = [f"s{number}" for number in range(120)]
    genotypes = ["0/1", "./.", "=1"] * 40
    (tmp_path / "in.vcf").write_text(
        '##fileformat=VCFv4.2\n##INFO=<ID=CSQ,Description="Format: Allele|HGVSp">\n'
        + "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *samples])
        + "\n"
        + "\t".join(["1\t5\t.\tA\tC\t.\t.\tCSQ=C|p.Lys2Ala\tGT", *genotypes])
        + "\n1\t6\tcut short\n"
    )
    result = score(tmp_path / "in.vcf", fasta=fasta, model=tiny, out=tmp_path / "out.tsv")
    assert result["status"].to_list() == ["ok", "unreadable: fewer than 8 fields"]
    written = pl.read_csv(tmp_path / "out.tsv", separator="\t")
    assert list(written[samples].row(0)) == ["0/1", "./.", "'=1"] * 40


def test_a_variant_corrected_in_our_output_is_read_anew(fasta, tiny):
    first = score(["NP_1.1:p.Lys2Ala", "NP_1.1:p.Thr3Pro"], fasta=fasta, model=tiny)
    edited = first.with_columns(pl.col("variant").replace("K2A", "K2W"))
    assert score(edited, fasta=fasta, model=tiny)["variant"].to_list() == ["K2W", "T3P"]
