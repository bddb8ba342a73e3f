"""The regime screen, and scale repair on the pools that it picks."""

from typing import Any

import polars as pl

from spectralbio.analyses.pool import POOL_COLUMNS, choose_pool, contrast_pool, rescale_pool
from spectralbio.analyses.repair import analyse_repair
from spectralbio.analyses.screen import Screening, chance_discoveries, screen_regimes
from spectralbio.params import Screen, load_params
from spectralbio.sources.authors import Authors
from spectralbio.stages import evidence, workspace
from spectralbio.stages.cohorts import PAPER
from spectralbio.stages.evidence import KEY, Evidence
from spectralbio.stages.features import Group, feature_path

# Our features on the pool that the authors' scores pick.
PAPER_POOL = "recomputed_on_paper_pool"
CONTRAST_POOL = "contrast"
_REGIMES_SHOWN = 6


def screen() -> None:
    """Search the regimes and pick the pool."""
    params = load_params()
    rules = params.screen
    inputs = evidence.both(rules.layers)
    screenings = {
        name: _screen(inputs[name], table, rules)
        for name, table in evidence.augmented(inputs).items()
    }
    pools = {name: choose_pool(found, rules.pool) for name, found in screenings.items()}
    if "recomputed" in pools and inputs["recomputed"].facts.source == PAPER:
        pools[PAPER_POOL] = rescale_pool(pools["replayed"], screenings["recomputed"])

    their_regime = screenings["replayed"].regimes[0].name
    if "recomputed" in screenings:
        contrast = contrast_pool(screenings["recomputed"], their_regime, rules.pool)
        pools |= {} if contrast is None else {CONTRAST_POOL: contrast}
    workspace.write_metrics(
        "screen",
        {
            name: {
                "regimes": len(found.regimes),
                "passing": sum(regime.passes for regime in found.regimes),
                "selected": found.regimes[0],
                "paper_regime": next((r for r in found.regimes if r.name == their_regime), None),
                "pool_size": pools[name].height,
                "pool_shared_with_paper": pools[name].join(pools["replayed"], KEY).height,
                "chance": chance_discoveries(found, rules, params.statistics),
                "leading": found.regimes[:_REGIMES_SHOWN],
            }
            for name, found in screenings.items()
        },
    )
    rows = pl.concat(pool.with_columns(pool=pl.lit(name)) for name, pool in pools.items())
    workspace.write_tsv(workspace.POOLS, rows)
    workspace.write_substitutions(workspace.POOL_LIST, rows.filter(pl.col("pool") != "replayed"))


def repair() -> None:
    """Compare each pool's gaps under the two models."""
    params, results = load_params(), dict[str, Any]()
    pools = workspace.read_tsv(workspace.POOLS).filter(pl.col("pool") != CONTRAST_POOL)
    for (name,), rows in pools.group_by("pool", maintain_order=True):
        pool = rows.select(POOL_COLUMNS)
        if name == "replayed":
            folder, large = workspace.PAPER_COHORT, Authors(workspace.INPUTS).pool_650m()
        else:
            folder = workspace.STUDY_COHORT
            large = evidence.scored(
                pool.select(KEY), feature_path(Group.POOL), params.screen.layers
            )
        # With other settings the screen picks variants that the authors never scored at 650M.
        if pool.join(large, KEY, "anti").is_empty():
            sequences = workspace.read_cohort(folder).facts.sequences
            results[name] = analyse_repair(pool, large, sequences, params.screen, params.statistics)
    workspace.write_metrics("repair", results)


def _screen(inputs: Evidence, augmented: pl.DataFrame, rules: Screen) -> Screening:
    facts, gene = inputs.facts, pl.col("gene")
    described = {
        "length": gene.replace_strict(
            {g: len(sequence) for g, sequence in facts.sequences.items()}
        ),
        "rank": gene.replace_strict(facts.ranks),
    }
    reference = inputs.panel.filter((gene != facts.roles.anchor) | (len(facts.ranks) == 1))
    return screen_regimes(
        reference.with_columns(**described), augmented.with_columns(**described), rules
    )
