import csv
import gzip
from collections import defaultdict

import numpy as np
import pytest
from reference_files import (
    SPECIES,
    UCSC,
    exon_alignment,
    made_up_gene,
    made_up_mammals,
    random_protein,
    substituted,
    write_gzip,
    write_mane,
    write_ucsc,
)

from spectralbio.reference.alignment import Alignment, letters_of
from spectralbio.reference.fasta import Fasta
from spectralbio.reference.local.install import install
from spectralbio.reference.local.projection import match_sites, project
from spectralbio.reference.local.ucsc import read_exon_alignments

HUMAN, OTHER_EXON = random_protein(400, 1), random_protein(41, 2)[1:]
PARALOG = substituted(HUMAN, range(90, 400, 14))


@pytest.fixture(autouse=True)
def _own_reference(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECTRALBIO_REFERENCE", str(tmp_path / "reference"))


def installed(folder, *humans):
    write_ucsc(folder, {human: made_up_mammals(human) for human in humans})
    return install(folder).mammals


def texts(alignment):
    return {name: row.tobytes().decode() for name, row in zip(*alignment, strict=True)}


def test_a_protein_gets_its_own_rows_and_not_its_paralogs(tmp_path):
    mammals = installed(tmp_path, PARALOG, HUMAN, "MKT")
    for human in (HUMAN, PARALOG, "MKT"):
        assert texts(mammals.alignment(human)) == made_up_mammals(human)
    # Most of this fragment is in both.
    assert texts(mammals.alignment(HUMAN[:100]))["mm10"] == made_up_mammals(HUMAN)["mm10"][:100]


@pytest.mark.parametrize(
    "reshape",
    [
        pytest.param(lambda row, _: row[120:200], id="fragment"),
        pytest.param(lambda row, _: row[:60] + row[300:], id="skipped exons"),
        pytest.param(lambda row, new: row[:150] + new + row[150:], id="extra exon"),
        pytest.param(lambda row, new: row[:150] + new + row[190:], id="exclusive exon"),
        pytest.param(lambda row, new: new + row[25:370] + new[:9], id="other ends"),
    ],
)
def test_another_isoform_has_homologs_only_where_it_matches(tmp_path, reshape):
    found = installed(tmp_path, PARALOG, HUMAN).alignment(reshape(HUMAN, OTHER_EXON))
    rows = made_up_mammals(HUMAN).items()
    assert texts(found) == {name: reshape(row, "-" * len(OTHER_EXON)) for name, row in rows}


def test_a_few_substitutions_keep_their_homologs(tmp_path):
    allele = substituted(HUMAN, [2, 72, 75, 200, 400])
    assert texts(installed(tmp_path, HUMAN).alignment(allele)) == made_up_mammals(HUMAN)


@pytest.mark.parametrize(
    "sequence", [PARALOG, HUMAN[:100] + random_protein(300, 3), random_protein(400, 4), "MK", ""]
)
def test_an_absent_protein_borrows_no_rows(tmp_path, sequence):
    assert installed(tmp_path, HUMAN).alignment(sequence) is None


def test_mane_tells_a_nearly_identical_paralog_from_an_isoform(tmp_path):
    twin, isoform = substituted(HUMAN, [100, 300]), HUMAN[:60] + HUMAN[90:]
    proteins = [("ONE", HUMAN), ("TWIN", twin), ("ONE", isoform)]
    write_mane(tmp_path, [made_up_gene(*named, number) for number, named in enumerate(proteins)])
    mammals = installed(tmp_path, HUMAN)
    assert mammals.alignment(twin) is None
    assert mammals.alignment(isoform).rows.shape == (5, 370)


def test_real_paralogs_are_not_one_protein(pinned):
    first, second = (Fasta(pinned(f"uniprot/GRIN2{x}.fasta")).only().sequence for x in "AB")
    rows = Alignment(("self",), letters_of(first)[None])
    assert project(first, rows, second) is None
    assert texts(project(first, rows, first[500:900])) == {"self": first[500:900]}


@pytest.mark.parametrize("gene", ["TTN", "NEB"])
def test_a_giant_protein_full_of_repeats_is_projected(pinned, gene):
    human = Fasta(pinned(f"uniprot/{gene}.fasta")).only().sequence
    kept = np.r_[0:1000, 1100:2000, 7000 : len(human)]
    isoform = substituted("".join(human[at] for at in kept), [500, 1500, 2500])
    assert np.mean(match_sites(human, isoform).columns == kept) > 0.999


def test_stops_and_unknowns_are_gaps_and_the_fuller_copy_wins(tmp_path):
    sparse = exon_alignment("NM_1", {"hg38": "MKZTAZ", "mm10": "M-----"}, 4)
    full = exon_alignment("NM_1", {"hg38": "MKZTAZ", "mm10": "MXZSAZ"}, 4)
    (tmp_path / UCSC).write_bytes(
        b"".join(gzip.compress(t.encode()) for t in (sparse, full, sparse))
    )
    assert texts(install(tmp_path).mammals.alignment("MKUTA")) == {"mm10": "M--SA"}


@pytest.mark.parametrize(("name", "count"), [("head", 35), ("refGene", 2)])
def test_real_files_agree_with_a_plain_reading(pinned, name, count):
    path, plain = pinned(f"ucsc/hg19_100way_{name}.exonAA.fa.gz"), defaultdict(dict)
    lines = [line for line in gzip.decompress(path.read_bytes()).decode().splitlines() if line]
    for header, residues in zip(lines[::2], lines[1::2], strict=True):
        transcript, assembly, *_ = header.split()[0].rsplit("_", 3)
        plain[transcript][assembly] = plain[transcript].get(assembly, "") + residues
    proteins = list(read_exon_alignments(path))
    assert len(proteins) == count
    for (assembly, human, mammals), rows in zip(proteins, plain.values(), strict=True):
        assert (assembly, len(mammals.names)) == ("hg19", 61)
        assert (mammals.names[0], mammals.names[-1]) == (SPECIES[0], SPECIES[-1])
        assert human.replace("U", "Z") == rows["hg19"].removesuffix("Z")
        for species, row in texts(mammals).items():
            assert row == rows[species][: len(human)].replace("Z", "-").replace("X", "-")


def test_uniprots_p53_finds_the_real_hg38_rows(pinned, tmp_path):
    rows = defaultdict(str)
    with pinned("ucsc/hg38_100way_TP53.csv").open() as file:
        for exon in csv.DictReader(file):
            rows[exon["Species"]] += exon["Seq"].strip()
    write_gzip(tmp_path / UCSC, exon_alignment("ENST00000269305.9", rows))
    mammals, p53 = install(tmp_path).mammals, Fasta(pinned("uniprot/TP53.fasta")).only().sequence
    found = mammals.alignment(p53)
    assert found.rows.shape == (61, 393)
    assert texts(found)["mm10"] == rows["mm10"][:393]
    assert texts(mammals.alignment(f"{p53[:71]}R{p53[72:]}")) == texts(found)
