"""How far each fast strategy is from exact, with real weights, on a gene of the paper's panel.

Run it after `make paper`. On a CPU the 16-bit products are emulated as the hardware does them:
rounded operands, a float32 sum and a rounded result.
"""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import polars as pl
import torch
import typer

from spectralbio.esm import encoder, linear
from spectralbio.features.model import Model
from spectralbio.scoring.protocols import zero_shot_protocols
from spectralbio.study.scores import labels
from spectralbio.study.workspace import STUDY_COHORT, read_cohort
from spectralbio.variants import Protein, parse_substitution

TARGETS = "frob_dist within 2% at the 99th percentile, AUC within 0.002, likelihood within 0.05"


def emulated(
    x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    return torch.nn.functional.linear(x.float(), weight.float(), bias).to(x.dtype)


def main(
    model: list[str] = ["8M", "35M", "150M", "650M"],  # noqa: B006
    gene: str = "TP53",
    variants: int = 1000,
) -> None:
    if not torch.cuda.is_available():
        linear.functional = SimpleNamespace(linear=emulated)
    cohort = read_cohort(STUDY_COHORT)
    rows = cohort.of(gene)
    rows = rows.sample(min(variants, rows.height), seed=0)
    changes = list(map(parse_substitution, rows["variant"]))
    work = {Protein(gene, cohort.facts.sequences[gene]): changes}
    protocols = [zero_shot_protocols()[name] for name in ("paper", "likelihood")]

    def scores(loaded: Model) -> list[pl.DataFrame]:
        return [protocol.score(work, loaded) for protocol in protocols]

    print(f"{gene}, {rows.height} variants; targets: {TARGETS}")
    for name in model:
        pair, likelihood = scores(Model(name))
        for strategy in (linear.float16_differences, linear.bfloat16_differences):
            with patch.object(encoder, "choose_strategy", return_value=strategy):
                fast_pair, fast_likelihood = scores(Model(name, "fast", cached=False))
            errors = (fast_pair["frob_dist"] / pair["frob_dist"] - 1).abs().to_numpy()
            auc = [labels(rows).value(table["score"].to_numpy()) for table in (pair, fast_pair)]
            moved = (fast_likelihood["score"] - likelihood["score"]).abs().max()
            median, high, worst = np.percentile(errors, [50, 99, 100])
            print(
                f"{name:5}{strategy.__name__:22}frob_dist median {median:.3%}, p99 {high:.3%}, "
                f"worst {worst:.3%}; AUC {auc[1] - auc[0]:+.4f}; likelihood {moved:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
