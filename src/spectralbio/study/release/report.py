"""The study as one page."""

from spectralbio.files import read_json, write_text
from spectralbio.report.pages import render
from spectralbio.study.params import load_params
from spectralbio.study.release.claims import LEDGER
from spectralbio.study.workspace import REPORTS, STUDY_COHORT, TEMPLATES, read_cohort, read_metrics


def report() -> None:
    """Render the study as one page."""
    page = render(
        "index.html",
        TEMPLATES,
        metrics=read_metrics(),
        ledger=read_json(LEDGER),
        params=load_params(),
        facts=read_cohort(STUDY_COHORT).facts,
    )
    write_text(REPORTS / "index.html", page)
