"""Our analyses on the authors' scores must give the authors' own intermediate tables."""

import numpy as np
import polars as pl
import pytest
from support import PARAMS

from spectralbio.stats.blend import values
from spectralbio.stats.bootstrap import compare
from spectralbio.study.inputs.authors import Authors
from spectralbio.study.paper.pool import choose_pool
from spectralbio.study.paper.screen import screen_regimes
from spectralbio.study.paper.sweep import analyse_cell
from spectralbio.study.scores import by_gene, labels, pair


def test_every_genes_intervals(inputs, pinned):
    published = pl.read_csv(pinned("paper/panel_summary.csv"))
    genes = by_gene(Authors(inputs).panel())
    assert set(published["gene"]) == set(genes)
    for row in published.iter_rows(named=True):
        table = genes[row["gene"]]
        ours = compare(
            labels(table), pair(table, 0.55), values(table, "ll_proper"), PARAMS.statistics
        )
        columns = (
            "auc_pair_fixed_055",
            "pair_ci_2p5",
            "paired_delta_ci_2p5",
            "paired_delta_ci_97p5",
        )
        assert [ours.candidate.value, ours.candidate.low, ours.gain.low, ours.gain.high] == (
            pytest.approx([row[column] for column in columns], abs=1e-9)
        )


def test_every_regime_and_the_pool(inputs, pinned):
    authors = Authors(inputs)
    described = {
        "length": pl.col("gene").replace_strict(
            {g: len(s) for g, s in authors.sequences().items()}
        ),
        "rank": pl.col("gene").replace_strict(authors.ranks),
    }
    tables = (authors.panel().filter(pl.col("gene") != "TP53"), authors.augmented())
    screening = screen_regimes(*(t.with_columns(**described) for t in tables), PARAMS.screen)
    published = pl.read_csv(pinned("paper/screen/regimes.csv")).select(
        *("regime_size_aug", "regime_size_reference", "rescued_positive_count"),
        *(
            "harmed_benign_count",
            "genes_with_rescued_positive",
            "reference_gap",
            "strict_gate_pass",
        ),
    )
    ours = sorted(tuple(vars(regime).values())[1:] for regime in screening.regimes)
    np.testing.assert_allclose(ours, sorted(published.rows()), atol=1e-9)

    pool = pl.read_csv(pinned("paper/screen/pool.csv")).select(
        "gene", pl.concat_str("wt_aa", pl.col("position") + 1, "mut_aa")
    )
    assert set(choose_pool(screening, PARAMS.screen.pool)["gene", "variant"].rows()) == set(
        pool.rows()
    )


@pytest.mark.parametrize("model", ["150M", "650M", "3B"])
def test_the_sweep_rows_whose_scores_were_published(inputs, model):
    authors = Authors(inputs)
    esm1v = authors.augmented().select("gene", "variant", "esm1v")
    table = authors.tp53_rerun(model).join(esm1v, ["gene", "variant"])
    gains = vars(analyse_cell(table, 0.55, PARAMS.statistics).gains)
    quoted = authors.sweep()["TP53", model, 40, "all"]
    assert {name: gains[name] for name in quoted} == pytest.approx(quoted, abs=1e-9)
