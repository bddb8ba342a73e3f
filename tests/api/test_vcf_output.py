"""A VCF without annotations, streamed to a table or back to a VCF."""

import gzip
import shutil
import subprocess
from functools import partial

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from reference_files import made_up_gene, random_protein, write_mane
from support import EXAMPLE, run, unavailable

from spectralbio import SpectralBioError, score
from spectralbio.api.common import read_table
from spectralbio.api.reference import install_reference
from spectralbio.readers import content
from spectralbio.reference.proteins import Proteins

ONE = made_up_gene("ONE", random_protein(60, 1))
TWO = ONE._replace(symbol="TWO", ids=made_up_gene("TWO", "M", 2).ids, number=2)
THREE = made_up_gene("THREE", random_protein(60, 3), 3, strand="-", start=2000)
HEADER = (
    "##fileformat=VCFv4.2\n##contig=<ID=chr1>\n"
    '##INFO=<ID=NOTE,Number=1,Type=String,Description="A note">\n'
    '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tS1\tS2\n"
)


def records():
    """Every third position across the genes, with one allele or two."""
    bases = dict(zip(ONE.positions(), ONE.rna, strict=True))
    complement = THREE.rna.translate(str.maketrans("ACGT", "TGCA"))
    bases |= dict(zip(THREE.positions(), complement, strict=True))
    for at in range(980, 2400, 7):
        others = "ACGT".replace(ref := bases.get(at, "A"), "")
        alt = (others[0], f"{others[1]},{ref}T", f"{others[2]},*")[at % 3]
        info = "NOTE=café" if at % 2 else "."
        yield f"chr1\t{at}\t.\t{ref}\t{alt}\t9\tPASS\t{info}\tGT\t0/1\t./.\n"


@pytest.fixture
def vcf(tmp_path, monkeypatch):
    write_mane(tmp_path / "source", [ONE, TWO, THREE])
    install_reference(tmp_path / "source")
    monkeypatch.setattr(content, "stream_blocks", partial(content.stream_blocks, size=3000))
    (path := tmp_path / "in.vcf").write_text(HEADER + "".join(records()))
    return path


def tool(*command):
    if not shutil.which(command[0]):
        unavailable(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize("suffix", [".tsv", ".parquet"])
def test_streaming_gives_the_rows_of_reading_it_whole(suffix, vcf, tiny, tmp_path):
    result = score(vcf, model=tiny, out=(out := tmp_path / f"out{suffix}"))
    whole = read_table(vcf, None, Proteins(), 0)
    assert_frame_equal(result.select(whole.columns.columns), whole.columns)
    assert result.select("gene", "variant", "status").rows() == [
        (row[0].gene, row[0].label, str(row[0].status)) for row in whole.changes
    ]
    assert {"ok", "intronic", "outside genes", "frameshift"} <= set(result["status"])
    same = ("gene", "variant", "status", "score")
    assert_frame_equal(score(out, model=tiny).select(same), result.select(same))


def test_records_come_back_unchanged_and_our_fields_are_replaced(vcf, tiny, tmp_path):
    vcf.write_bytes((vcf.read_text() + "chr1\t9\n").encode("latin-1"))
    score(vcf, model=tiny, out=(once := tmp_path / "once.vcf"))
    score(once, model=tiny, out=(twice := tmp_path / "twice.vcf.gz"))
    assert gzip.decompress(twice.read_bytes()) == once.read_bytes()

    def without_ours(line):
        fields = line.split(b"\t")
        for info in fields[7:8]:
            fields[7] = b";".join(p for p in info.split(b";") if b"SPECTRALBIO" not in p) or b"."
        return b"\t".join(fields)

    lines = once.read_bytes().splitlines()
    assert b"##spectralbio_sequence=ONE (MANE NP_000001.1)" in lines
    theirs = [line for line in lines if not (line[:2] == b"##" and b"spectralbio" in line.lower())]
    assert list(map(without_ours, theirs)) == vcf.read_bytes().splitlines()


def test_bcftools_finds_each_alleles_own_fields(vcf, tiny, tmp_path):
    result = score(vcf, model=tiny, out=(out := tmp_path / "out.vcf.gz"))
    tool("tabix", out)
    assert tool("tabix", out, "chr1:987-987").startswith("chr1\t987\t")
    tool("bcftools", "view", "-Ob", "-o", tmp_path / "out.bcf", out)
    fields = "%POS\t%ALT\t%SPECTRALBIO_STATUS\t%SPECTRALBIO_SCORE\t%SPECTRALBIO_OTHER_GENES\n"
    found = {}
    for line in tool("bcftools", "query", "-f", fields, tmp_path / "out.bcf").splitlines():
        position, *lists = line.split("\t")
        for alt, *values in zip(*(f"{cell},.".split(",") for cell in lists), strict=False):
            found[position, alt] = values
    for row in result.filter(pl.col("gene").ne_missing("TWO")).iter_rows(named=True):
        status, value, others = found[row["POS"], row["ALT"]]
        assert status == row["status"].replace(" ", "_")
        assert value == "." if row["score"] is None else abs(float(value) - row["score"]) < 1e-4
        assert others.startswith("TWO|NM_000002.2|") == (row["gene"] == "ONE")


def test_an_annotated_vcf_needs_no_reference(tiny, tmp_path):
    (path := tmp_path / "in.vcf").write_text(
        "##fileformat=VCFv4.2\n##reference=GRCh37\n"
        '##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|SYMBOL|HGVSp">\n'
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        "17\t7578406\t.\tC\tA,T\t.\t.\tCSQ=T|TP53|p.Arg175His\n"
    )
    score(path, fasta=EXAMPLE / "TP53.fasta", model=tiny, out=(out := tmp_path / "out.vcf"))
    info = dict(pair.split("=") for pair in out.read_text().split()[-1].split(";"))
    assert info["SPECTRALBIO_VARIANT"] == ".,R175H"
    assert [status[:14] for status in info["SPECTRALBIO_STATUS"].split(",")] == [
        "other_assembly",
        "ok",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER.replace("ID=chr1", "ID=chr1,length=249250621") + next(records()), "on GRCh37"),
        (HEADER, "no rows"),
        (HEADER + next(records()), "nothing can be scored: 1 outside genes"),
        ("ONE:K2A\n", "the input is not a VCF"),
    ],
)
def test_a_refusal_leaves_no_output(text, cause, vcf, tiny, tmp_path):
    vcf.write_text(text.replace(",*", ""))
    with pytest.raises(SpectralBioError, match=cause):
        score(vcf, model=tiny, out=tmp_path / "out.vcf")
    assert not (tmp_path / "out.vcf").exists()


@pytest.mark.slow
def test_the_commands_install_a_reference_and_score_standard_input(tiny, tmp_path):
    text = HEADER + "".join(records())
    assert "reference install" in run("spectralbio", "score", "-", input=text).stderr
    write_mane(tmp_path, [ONE, THREE])
    installed = run("spectralbio", "reference", "install", "--from", tmp_path).stdout
    assert "mane: 1.5" in installed
    assert run("spectralbio", "reference", "status").stdout == installed
    done = run("spectralbio", "score", "-", "--model", tiny, input=text)
    alleles = sum(line.count(",") + 1 for line in records())
    assert len(done.stdout.splitlines()) == alleles + 1
    assert f"{alleles} row(s)" in done.stderr
