import gzip

import gemmi
import polars as pl
import pytest
from support import EXAMPLE, made_up_protein

from spectralbio import SpectralBioError, scan
from spectralbio.report.chains import Residue, positions_of

TP53 = EXAMPLE / "TP53.fasta"
ATOMS = ("ATOM", "HETATM")


def site_means(scores):
    return dict(scores.drop_nulls("score").group_by("position").agg(pl.mean("score")).rows())


def assert_scored(path, means, chains, shift=0):
    seen = set()
    for found in gemmi.read_structure(str(path))[0].all():
        is_ours = found.chain.name in chains and found.residue.het_flag == "A"
        expected = means.get(found.residue.seqid.num - shift, -99) if is_ours else -99
        assert found.atom.b_iso == pytest.approx(expected, abs=0.0051)
        seen.add(expected)
    assert len(seen) > 50


@pytest.mark.slow
@pytest.mark.parametrize(("name", "chains"), [("1tup.pdb", "ABC"), ("AF-P04637.pdb", "A")])
def test_only_the_b_factors_change(pinned, tiny, tmp_path, name, chains):
    given = pinned(f"structures/{name}")
    scores = scan(TP53, model=tiny, structure=given, out=tmp_path)
    assert_scored(tmp_path / "structure.pdb", site_means(scores), chains)

    def rest(path):
        lines = path.read_text().splitlines()
        return [
            s[:60] + s[66:] if s.startswith(ATOMS) else s for s in lines if "SpectralBio" not in s
        ]

    assert rest(tmp_path / "structure.pdb") == rest(given)


def test_a_renumbered_mmcif_with_a_missing_loop_is_matched_by_sequence(pinned, tiny, tmp_path):
    structure = gemmi.read_structure(str(pinned("structures/1tup.pdb")))
    structure.setup_entities()
    del structure[0]["A"][40:70]
    for chain in structure[0]:
        for residue in chain:
            residue.seqid.num += 1000
    document = structure.make_mmcif_document()
    document[0].set_pair("_mine.note", "'kept as it is'")
    (given := tmp_path / "in.cif.gz").write_bytes(gzip.compress(document.as_string().encode()))
    for _ in range(2):
        scores = scan(TP53, model=tiny, structure=given, region=(100, 250), out=tmp_path)
    assert_scored(tmp_path / "structure.cif", site_means(scores), "ABC", shift=1000)
    copy = gemmi.cif.read(str(tmp_path / "structure.cif"))
    for one in (copy, document):
        one[0].find_loop("_atom_site.id").get_loop().remove_column("_atom_site.B_iso_or_equiv")
    assert copy.as_json() == document.as_json()


def test_the_wrong_file_is_refused_before_any_model_runs(pinned, fasta, tmp_path):
    (tmp_path / "cut.cif").write_text("data_x\nloop_\n_atom_site.id\n_atom_site.Cartn_x\n1")
    for protein, given, region, cause in (
        (fasta, pinned("structures/1tup.pdb"), None, "no chain"),
        (EXAMPLE / "BRCA1.fasta", pinned("structures/AF-P04637.pdb"), None, "no chain"),
        (TP53, pinned("structures/1tup.pdb"), (1, 50), "no chain"),
        (TP53, fasta, None, "no protein atoms"),
        (TP53, tmp_path / "cut.cif", None, "not an mmCIF"),
    ):
        with pytest.raises(SpectralBioError, match=cause):
            scan(protein, structure=given, region=region, out=tmp_path / "out", model="8M")
    assert not (tmp_path / "out").exists()


def test_tags_mutations_and_the_edges_of_gaps():
    sequence = made_up_protein(60) + "GGAAAGG" + made_up_protein(60, seed=1)
    kept = [*range(10, 62), *range(67, 110), 120, 121]
    chain = [Residue(at + 7, "", "W" if at == 30 else sequence[at - 1]) for at in kept]
    tag = [Residue(number, "", "X") for number in range(-6, 0)]
    assert positions_of([*tag, *chain], sequence) == dict(zip(chain, kept, strict=True))
    assert list(positions_of(chain[:12], sequence).values()) == kept[:12]
    assert not positions_of(chain, made_up_protein(2000, seed=2))
