"""The files that the paper's authors published. Only here are positions counted from 0."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from spectralbio.reference.fasta import Fasta

_FEATURES = ("frob_dist", "trace_ratio", "sps_log", "ll_proper")
_LAYER_NAMES = {"all_layers": "all"}
RERUN_MODELS = ("35M", "150M", "650M", "3B")


class Authors:
    def __init__(self, inputs: Path) -> None:
        self._inputs, self._folder = inputs, inputs / "paper"
        self._manifest = json.loads((self._folder / "panel_manifest.json").read_bytes())
        self.ranks: dict[str, int] = {
            gene: self._manifest["genes"][gene]["support_rank"]
            for gene in self._manifest["selected_genes"]
        }

    def panel(self) -> pl.DataFrame:
        """Every cohort with its ESM2-150M scores, in the published row order."""
        tables = []
        for gene in self.ranks:
            if (frozen := self._folder / f"panel/{gene}.json").exists():
                table = pl.read_json(frozen).with_columns(gene=pl.lit(gene))
                tables.append(_ours(table, *_FEATURES, "ll_crude"))
            else:
                tables.append(self._scores(f"panel/{gene}.csv"))
        return pl.concat(tables, how="diagonal")

    def augmented(self) -> pl.DataFrame:
        """The ESM-1v ensemble, beside a second float16 run of ESM2-150M."""
        return pl.concat(
            _ours(
                pl.read_csv(path),
                frob_dist="reference_frob_dist",
                ll_proper="reference_ll_proper",
                esm1v="esm1v_ll_mean",
            )
            for path in sorted(self._folder.glob("esm1v/*.csv"))
            if path.stem in self.ranks
        )

    def tp53_rerun(self, model: str) -> pl.DataFrame:
        return self._scores(f"tp53_radius40/{model}.csv")

    def pool_650m(self) -> pl.DataFrame:
        return self._scores("screen/pool_650M.csv")

    def sequences(self) -> dict[str, str]:
        found = (Fasta(self._inputs / f"uniprot/{gene}.fasta").find(gene) for gene in self.ranks)
        return {protein.name: protein.sequence for protein in found if protein}

    def support(self) -> pl.DataFrame:
        table = pl.read_csv(self._folder / "gene_support.csv")
        return table.select("gene", pathogenic="n_positive", benign="n_negative")

    def usable_counts(self) -> dict[str, tuple[int, int]]:
        """Pathogenic and benign variants of each gene they tried, once mapped to its sequence."""
        tried = self._manifest["candidate_stats"] | self._manifest["genes"]
        return {gene: (log["n_positive"], log["n_negative"]) for gene, log in tried.items()}

    def sweep(self) -> dict[tuple[str, str, int, str], dict[str, Any]]:
        """Their aggregate rows, by gene, model size, radius and layer set."""
        rows = json.loads((self._folder / "sweep.json").read_bytes(), parse_constant=lambda _: None)
        return {
            (
                row["gene"],
                row["model_name"].split("_")[2],
                row["window_radius"],
                _LAYER_NAMES.get(row["layer_protocol"], row["layer_protocol"]),
            ): {
                "fixed": row["delta_pair_fixed_055_vs_ll"],
                "whole_table": row["delta_pair_best_alpha_vs_ll"],
                "esm1v_augmented": row["delta_pair_esm1v_augmented_vs_ll"],
            }
            for row in rows["rows"]
        }

    def _scores(self, name: str) -> pl.DataFrame:
        return _ours(pl.read_csv(self._folder / name), *_FEATURES)


def _ours(table: pl.DataFrame, *kept: str, **renamed: str) -> pl.DataFrame:
    position = pl.col("position") + 1
    return table.select(
        "gene",
        pl.concat_str("wt_aa", position, "mut_aa").alias("variant"),
        pl.col("wt_aa").alias("wild_type"),
        position,
        pl.col("mut_aa").alias("mutant"),
        "label",
        *kept,
        **renamed,
    )
