"""Fitting, thresholds, and what the committed training must show."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit
from scipy.stats import spearmanr
from support import PARAMS, ROOT, unavailable

from spectralbio.constants import default_score
from spectralbio.errors import SpectralBioError
from spectralbio.features.likelihood import Probe
from spectralbio.features.model import Model
from spectralbio.files import read_json
from spectralbio.reference.alignment import Alignment, letters_of
from spectralbio.reference.local.projection import project
from spectralbio.scoring.calibrated.combiner import Level, combine, levels_of
from spectralbio.scoring.calibrated.conservation import Homologs
from spectralbio.scoring.calibrated.tables import picked
from spectralbio.study.beyond.training.alignments import read_mammals
from spectralbio.study.beyond.training.features import read_protein
from spectralbio.study.beyond.training.fit import fit_regression
from spectralbio.study.beyond.training.thresholds import check_bands, find_thresholds, needed_ratio
from spectralbio.study.inputs.pinned import Pin, obtain, read_pins
from spectralbio.study.workspace import read_tsv
from spectralbio.variants import saturate

SETTINGS = PARAMS.training


def test_the_regression_recovers_planted_weights_in_the_terms_own_units():
    rng = np.random.default_rng(0)
    terms = {"wide": rng.normal(50, 10, 20_000), "flag": rng.integers(0, 2, 20_000) * 1.0}
    labels = rng.random(20_000) < expit(0.1 * terms["wide"] - terms["flag"] - 4)
    fitted = fit_regression(terms, labels * 1.0, np.ones(20_000), 1)
    assert fitted.weights == pytest.approx({"wide": 0.1, "flag": -1}, rel=0.1)
    assert fitted.intercept == pytest.approx(-4, rel=0.1)


def simulated(separation, rows=12_000):
    """Each score's odds are its true likelihood ratio."""
    rng, labels = np.random.default_rng(0), np.arange(rows) % 2
    signal = rng.normal(separation * (labels - 0.5), 1)
    scores = expit(separation * signal) if separation else expit(signal)
    outcomes = pl.Series(labels * 1.0).scatter(range(0, rows, 7), None)
    return pl.DataFrame({"gene": np.arange(rows) // 60, "score": scores, "outcome": outcomes})


def test_thresholds_lie_just_beyond_the_true_ratios():
    statistics = PARAMS.statistics.model_copy(update={"resamples": 100})
    thresholds = find_thresholds(simulated(2.5), SETTINGS, statistics)
    assert set(thresholds) >= {-3, -2, -1, 1, 2, 3}
    for points, threshold in thresholds.items():
        margin = np.sign(points) * (logit(threshold) - np.log(needed_ratio(points, SETTINGS)))
        assert 0 < margin < 1.2
    assert not find_thresholds(simulated(0), SETTINGS, statistics)


def test_a_band_that_fails_on_other_genes_joins_the_weaker_one():
    scores = np.repeat([0.99, 0.99, 0.85, 0.85, 0.1, 0.1], [20, 5, 60, 5, 20, 90])
    labels = np.repeat([1.0, 0, 1, 0, 1, 0], [20, 5, 60, 5, 20, 90])
    bands = check_bands(scores, labels, {-4: 0.01, -1: 0.2, 1: 0.8, 2: 0.9}, SETTINGS)
    found = [(band.points, band.pathogenic, band.benign, band.offered) for band in bands]
    assert found == [(-4, 0, 0, False), (-1, 20, 90, True), (1, 80, 10, True), (2, 20, 5, False)]


def measured(name):
    return read_json(ROOT / f"reports/metrics/{name}.json")["recomputed"]


@pytest.mark.parametrize("model", SETTINGS.models)
def test_thinned_homologs_score_no_worse_than_none(model):
    for level in list(Level)[1:]:
        found = measured("training")[model][level]
        assert found["no_homologs"]["mean"] <= found["thinned"]["mean"] < found["whole"]["mean"]


@pytest.mark.parametrize("model", SETTINGS.models)
def test_every_shipped_band_held_on_other_genes(model):
    for level, combiner in default_score().trained[model].combiners.items():
        bands = {band["points"]: band for band in measured("calibrated")[model]["bands"][level]}
        assert combiner.thresholds
        for points in combiner.thresholds:
            band = bands[points]
            if band["likelihood_ratio"] is None:
                assert band["pathogenic"] > band["benign"] == 0
            else:
                assert np.sign(points) * (band["likelihood_ratio"] - band["needed"]) >= 0


def test_no_training_gene_is_judged():
    trained = set(default_score().training_genes)
    sets = measured("benchmarks")["sets"]
    scanned = {name.partition("_")[0] for name in sets["assays"]["each"]}
    scanned = {SETTINGS.assay_genes.get(name, name) for name in scanned}
    assert len(trained) > 300
    assert not trained & {*sets["test"]["each"], *sets["panel"]["each"], *scanned, "CALM2", "CALM3"}


def fetched(pin):
    try:
        return obtain(pin, [ROOT / mirror for mirror in PARAMS.mirrors])
    except SpectralBioError as error:
        unavailable(str(error))


def both_builds(gene, model):
    """Every substitution's score with the mammals that we train on, and with UCSC's."""
    row = read_tsv(ROOT / "data/homolog_pins.tsv").filter(gene=gene).select(Pin._fields).row(0)
    sequence, ours = read_mammals(fetched(Pin(*row)))
    (pin,) = (p for p in read_pins(Path(__file__).with_name("pins.tsv")) if gene in p.name)
    table = pl.read_csv(fetched(pin), infer_schema=False).select("Species", "Number", "Seq")
    exons = {(species, number): letters.strip() for species, number, letters in table.rows()}
    blanks = {number: "-" * len(own) for (name, number), own in exons.items() if name == "hg38"}
    rows = {
        species: "".join(exons.get((species, number), blank) for number, blank in blanks.items())
        for species in table["Species"].unique(maintain_order=True)
    }
    human = rows.pop("hg38").removesuffix("Z")
    letters = np.array([letters_of(row[: len(human)]) for row in rows.values()])
    theirs = project(human, Alignment(tuple(rows), letters), sequence)

    trained, edits = default_score().trained[model], saturate(sequence, range(2, len(sequence) + 1))
    language = read_protein(
        sequence, edits, Model(model, "fast"), Probe(trained.probe), PARAMS.likelihood
    )
    for mammals in (ours, theirs):
        features = language | picked(Homologs(mammals, None).tables(sequence), edits)
        # The build that we train on hides a few residues at each exon's edges.
        assert (levels_of(features) == Level.MAMMALS).mean() > 0.8
        yield combine(features, edits, levels_of(features), trained.combiners)


@pytest.mark.slow
@pytest.mark.parametrize("gene", ["TP53", "BRCA2"])
def test_ucscs_mammals_give_the_scores_of_those_trained_on(weights, gene):
    weights("150M")
    assert spearmanr(*both_builds(gene, "150M")).statistic >= 0.98
