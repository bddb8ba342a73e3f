"""The variants of the screen's regime, and their controls, that a larger model scores again."""

from collections.abc import Sequence

import polars as pl

from spectralbio.study import workspace
from spectralbio.study.inputs import evidence
from spectralbio.study.inputs.evidence import Evidence
from spectralbio.study.paper.screen import BOTH, Mask, Screening, chance_discoveries, screen_regimes
from spectralbio.study.params import Pool, Screen, load_params
from spectralbio.study.workspace import KEY, PAPER

CANDIDATE, CONTROL, BENIGN = "candidate", "control", "benign"
POOL_COLUMNS = ("gene", "variant", "position", "role", "frob", "ll", "pair")
# Our features on the pool that the authors' scores pick.
PAPER_POOL = "recomputed_on_paper_pool"
CONTRAST_POOL = "contrast"
_REGIMES_SHOWN = 6


def choose_pool(screening: Screening, sizes: Pool, regime: Sequence[Mask] = ()) -> pl.DataFrame:
    """From the leading regime, unless `regime` marks other rows of the two tables."""
    reference, augmented = (
        table.with_columns(pl.Series("in_regime", rows))
        for table, rows in zip(
            (screening.reference, screening.augmented),
            regime or screening.masks[screening.regimes[0].name],
            strict=True,
        )
    )
    pathogenic, in_regime = pl.col("label") == 1, pl.col("in_regime")

    def top(rows: pl.DataFrame, column: str, size: int, role: str) -> pl.DataFrame:
        best = rows.sort(column, descending=True, maintain_order=True).head(size)
        return best.with_columns(role=pl.lit(role)).select(POOL_COLUMNS)

    without_esm1v = ~pl.col("gene").is_in(augmented["gene"].unique().to_list())
    candidates = pl.concat(
        [
            top(augmented.filter(in_regime, pathogenic), "rescue", sizes.rescued, CANDIDATE),
            top(
                reference.filter(in_regime, pathogenic, without_esm1v),
                "advantage",
                sizes.extension,
                CANDIDATE,
            ),
        ]
    )
    unused = reference.filter(~in_regime, pathogenic).join(
        candidates, ["gene", "variant"], "anti", maintain_order="left"
    )
    controls = []
    for gene, position, ll in candidates.select("gene", "position", "ll").iter_rows():
        distance = (pl.col("position") - position).abs() + sizes.ll_cost * (pl.col("ll") - ll).abs()
        own = unused.filter(pl.col("gene") == gene).with_columns(closeness=-distance)
        controls.append(top(own, "closeness", 1, CONTROL))
        unused = unused.join(controls[-1], ["gene", "variant"], "anti", maintain_order="left")
    benign = top(augmented.filter(in_regime, ~pathogenic), "rescue", sizes.benign, BENIGN)
    return pl.concat([candidates, *controls, benign]).sort("gene", "position", "variant")


def contrast_pool(screening: Screening, regime: str, sizes: Pool) -> pl.DataFrame | None:
    """Selected as hard as a two-part regime's pool, but from outside its first predicate."""
    first, _, second = regime.partition(BOTH)
    if not {first, second} <= screening.masks.keys():
        return None
    sides = zip(screening.masks[first], screening.masks[second], strict=True)
    pool = choose_pool(screening, sizes, [~kind & hard for kind, hard in sides])
    return pool.filter(pl.col("role") != BENIGN)


def rescale_pool(pool: pl.DataFrame, screening: Screening) -> pl.DataFrame:
    """The same members, with another screening's scores."""
    tables = (screening.augmented, screening.reference)
    scores = pl.concat(t.select("gene", "variant", "frob", "ll", "pair") for t in tables)
    scores = scores.unique(["gene", "variant"], keep="first", maintain_order=True)
    members = pool.select("gene", "variant", "position", "role")
    return members.join(scores, ["gene", "variant"], maintain_order="left").select(POOL_COLUMNS)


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
