"""How far each fast arithmetic is from exact, with real weights. Run it after `make paper`.

Where the CPU lacks a 16-bit product, it is emulated as the hardware does it: rounded operands, a
float32 sum and a rounded result.
"""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import polars as pl
import torch
import typer

from spectralbio.esm import encoder, linear
from spectralbio.esm.arithmetic import Arithmetic
from spectralbio.features import model as models
from spectralbio.scoring.methods import choose_method
from spectralbio.scoring.protocols import Work
from spectralbio.study.beyond.judging import mean_and_pooled
from spectralbio.study.beyond.training.sets import HELD_OUT, ROWS, listed_proteins
from spectralbio.study.scores import labels
from spectralbio.study.workspace import KEY, STUDY_COHORT, read_cohort, read_tsv
from spectralbio.variants import Protein, parse_substitution

app = typer.Typer()


def emulated(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return torch.nn.functional.linear(
        x.float(), weight.float(), bias if bias is None else bias.float()
    ).to(x.dtype)


def emulated_attention(qkv: torch.Tensor, _: None, dtype: torch.dtype) -> torch.Tensor:
    """As a CPU with bfloat16 does it, which rounds the scores and the weights too."""
    q, k, v = qkv.permute(2, 0, 3, 1, 4).to(dtype).float()
    weights = (q @ k.mT).to(dtype).float().softmax(-1).to(dtype).float()
    return (weights @ v).to(dtype).transpose(1, 2)


def scored(work: Work, protocol: str, model: str, arithmetic: Arithmetic) -> pl.DataFrame:
    attention = encoder.attend
    if not torch.cuda.is_available():
        linear.functional = SimpleNamespace(linear=emulated)
        if arithmetic is Arithmetic.BFLOAT16 and not linear.uses_onednn(encoder.CPU):
            attention = emulated_attention
    with (
        patch.object(models, "choose_arithmetic", return_value=arithmetic),
        patch.object(encoder, "attend", attention),
    ):
        method = choose_method(protocol, model, "exact" if arithmetic == "exact" else "fast")
        return method.protocol.score(work, method.model)


@app.command()
def calibrated(
    model: list[str] = ["650M", "150M"],  # noqa: B006
    arithmetic: Arithmetic = Arithmetic.BFLOAT16,
    genes: int = 1000,
) -> None:
    """On the variants of the shortest test GENES, with the installed reference."""
    test = read_tsv(ROWS).filter(set="test")
    listed = [
        (one, edits) for one, _, edits in listed_proteins(HELD_OUT) if one.name in test["gene"]
    ]
    work = dict(sorted(listed, key=lambda pair: len(pair[0].sequence))[:genes])
    keys = pl.DataFrame(
        [(p.name, str(e)) for p, own in work.items() for e in own], KEY, orient="row"
    )
    print(f"{len(work)} genes; targets: within 0.02 at the 99th percentile, mean AUC within 0.001")
    for name in model:
        exact, fast = (
            test.join(
                keys.hstack(scored(work, "calibrated", name, one)), KEY, maintain_order="left"
            )
            for one in (Arithmetic.EXACT, arithmetic)
        )
        median, high, worst = np.percentile((fast["score"] - exact["score"]).abs(), [50, 99, 100])
        ratios = (fast["likelihood"] - exact["likelihood"]).abs().quantile(0.99)
        before, after = (mean_and_pooled(table, "score").mean for table in (exact, fast))
        print(
            f"{name:5}{arithmetic}: score median {median:.4f}, p99 {high:.4f}, worst {worst:.3f}; "
            f"AUC {before:.4f} {after - before:+.4f}; likelihood p99 "
            f"{ratios:.2f}; points differ in "
            f"{(fast['acmg_points'] != exact['acmg_points']).mean():.1%}",
            flush=True,
        )


@app.command()
def covariance(
    model: list[str] = ["8M", "35M", "150M", "650M"],  # noqa: B006
    gene: str = "TP53",
    variants: int = 1000,
) -> None:
    """On a gene of the paper's panel."""
    cohort = read_cohort(STUDY_COHORT)
    rows = cohort.of(gene)
    rows = rows.sample(min(variants, rows.height), seed=0)
    work = {
        Protein(gene, cohort.facts.sequences[gene]): list(map(parse_substitution, rows["variant"]))
    }
    print(f"{gene}, {rows.height} variants; targets: frob_dist p99 within 2%, AUC within 0.002")
    for name in model:
        exact = scored(work, "paper", name, Arithmetic.EXACT)
        for arithmetic in (Arithmetic.FLOAT16_DIFFERENCES, Arithmetic.BFLOAT16_DIFFERENCES):
            fast = scored(work, "paper", name, arithmetic)
            errors = (fast["frob_dist"] / exact["frob_dist"] - 1).abs().to_numpy()
            before, after = (
                labels(rows).value(table["score"].to_numpy()) for table in (exact, fast)
            )
            median, high, worst = np.percentile(errors, [50, 99, 100])
            print(
                f"{name:5}{arithmetic:22}frob_dist median {median:.3%}, p99 {high:.3%}, "
                f"worst {worst:.3%}; AUC {after - before:+.4f}",
                flush=True,
            )


if __name__ == "__main__":
    app()
