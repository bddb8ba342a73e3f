"""The study as one page."""

from collections.abc import Mapping
from typing import Any

from spectralbio.constants import default_score, paper_values
from spectralbio.files import read_json, write_text
from spectralbio.report.pages import render
from spectralbio.study.params import Params, departures, load_params
from spectralbio.study.release.claims import LEDGER
from spectralbio.study.workspace import REPORTS, STUDY_COHORT, TEMPLATES, read_cohort, read_metrics


def parameter_context(params: Params) -> Mapping[str, Any]:
    """What the page needs in order to say which settings each figure was made with."""
    paper = paper_values()
    # The authors' ESM-1v scores keep their window, whatever ours is.
    esm1v = params.model_dump() if params.esm1v.members else paper
    return {
        "params": params,
        "paper": paper,
        "window": 2 * params.features.radius + 1,
        "esm1v_window": 2 * esm1v["features"]["radius"] + 1,
        "esm1v_limit": esm1v["esm1v"]["full_length_limit"],
        # Under other rules, the authors' scores need not select the paper's regime or pool.
        "paper_screen": not departures(params, {name: paper[name] for name in ("screen", "study")}),
        "released_default": params.likelihood == default_score().likelihood,
    }


def report() -> None:
    """Render the study as one page."""
    page = render(
        "index.html",
        TEMPLATES,
        metrics=read_metrics(),
        ledger=read_json(LEDGER),
        facts=read_cohort(STUDY_COHORT).facts,
        **parameter_context(load_params()),
    )
    write_text(REPORTS / "index.html", page)
