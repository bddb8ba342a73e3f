"""The committed report and headlines, and the report's words under other parameters."""

import re

import pytest
import yaml
from support import PARAMS, ROOT

from spectralbio.files import read_json
from spectralbio.report.pages import render
from spectralbio.study.params import Params
from spectralbio.study.release.claims import build_ledger, paper_claims
from spectralbio.study.release.headlines import headline_figures
from spectralbio.study.release.report import parameter_context
from spectralbio.study.workspace import Facts

REPORT = ROOT / "reports/index.html"
LEDGER = read_json(ROOT / "reports/claims.json")
METRICS = {path.stem: read_json(path) for path in (ROOT / "reports/metrics").glob("*.json")}
A4_TEXT_WIDTH = 703  # pixels between the margins
# Text that leaves its cell or the window, and numbers that are broken over two lines.
CUT_TEXT = """selector => [...document.querySelectorAll(selector)].filter(cell => {
  const range = document.createRange(), walker = document.createTreeWalker(cell, 4);
  for (let node; node = walker.nextNode(); )
    for (const number of node.data.matchAll(/\\d[\\d.]*\\d/g)) {
      range.setStart(node, number.index);
      range.setEnd(node, number.index + number[0].length);
      if (range.getClientRects().length > 1) return true;
    }
  return cell.getBoundingClientRect().right > innerWidth + 1 || cell.scrollWidth > cell.clientWidth;
}).map(cell => cell.textContent)"""


def words(**sections):
    """The committed metrics, rendered as if these parameters had made them."""
    values = PARAMS.model_dump()
    params = Params(**values | {name: values[name] | new for name, new in sections.items()})
    page = render(
        "index.html",
        ROOT / "templates",
        metrics=METRICS,
        ledger=build_ledger(paper_claims(ROOT / "data/claims.yaml"), METRICS, params),
        facts=Facts("paper", {}, params.study, {}, {params.study.candidate: "A" * 3418}),
        **parameter_context(params),
    )
    return " ".join(re.sub(r"<[^>]+>", "", page).replace("&#39;", "'").split())


def test_the_weight_comes_from_the_parameters():
    text = words(score={"alpha": 0.3})
    assert "at a weight of α = 0.3" in text
    assert "score.alpha: 0.55 → 0.3" in text
    assert "α = 0.55" not in text
    assert "paper's weight" not in text


def test_the_authors_esm1v_keeps_its_window_when_ours_changes():
    text = words(features={"radius": 20})
    assert "Window likelihood reads 41 residues, and ESM-1v reads 81" in text
    assert "saw only 81 of" in text
    assert "saw only 41 of" in words(features={"radius": 20}, esm1v={"members": ["one"]})


@pytest.mark.parametrize(
    ("phrase", "sections"),
    [
        ("With our features the paper's regime", {"screen": {"min_rows": 9}}),
        ("ours, on the paper's pool", {"screen": {"alpha": 0.3}}),
        ("chosen on the tune genes alone", {"likelihood": {"peer_weight": 2}}),
    ],
)
def test_a_phrase_goes_when_it_stops_being_true(phrase, sections):
    assert phrase.lower() in words().lower()
    assert phrase.lower() not in words(**sections).lower()


def interval(estimate, digits):
    text = "{value:+.{0}f} ({low:+.{0}f} to {high:+.{0}f})".format(digits, **estimate)
    return text.replace("-", "−")


def test_the_verdict_keeps_covariance_and_its_rivals_apart():
    text, best = words(), METRICS["fair"]["recomputed"]["best_covariance"]["pooled"]
    assert f"did best on the tune genes, by {interval(best['covariance'], 3)}" in text
    assert f"distance, changes it by {interval(best['last_layer_distance'], 3)}" in text
    assert "BLOSUM62, a fixed table that needs no model, does as well as covariance" in text


def test_the_candidates_own_gain_has_its_interval_and_comes_before_the_sensitivity_check():
    gain = interval(METRICS["augmentation"]["recomputed"]["BRCA2"]["auc"]["gain"], 4)
    assert f"a change of {gain}" in words()
    assert f"ESM-1v's AUC: {gain}. As a check of sensitivity" in words()


def test_drift_tells_new_labels_from_changed_sides(open_page):
    table = open_page(REPORT).locator("#cohort table").last
    row = dict(zip(*(table.locator(tag).all_inner_texts() for tag in ("th", "td")), strict=True))
    moves = METRICS["drift"]["recomputed"]["genes"]["BRCA1"]["reclassified"]
    assert all(move.startswith("unlabelled to") for move in moves)
    assert (row["Gained a label"], row["Changed sides"]) == (str(sum(moves.values())), "0")


def test_every_reproduced_row_whose_replay_misses_the_digits_is_marked(open_page):
    rows = open_page(REPORT).locator(".ledger tr:has(.reproduced)")
    cells = rows.evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")
    claims = [claim for claim in LEDGER["claims"] if claim["status"] == "reproduced"]
    missed = [
        isinstance(c["paper"], float)
        and c["replayed"] is not None
        and round(c["replayed"], len(str(c["paper"]).partition(".")[2])) != c["paper"]
        and abs(c["replayed"] - c["paper"]) > 1e-6
        for c in claims
    ]
    assert any(missed)
    assert ["†" in row[4] for row in cells] == missed


@pytest.mark.parametrize("width", [1100, 390])
def test_the_report_shows_the_whole_ledger(open_page, width):
    page = open_page(REPORT, width)
    assert page.locator("h2").first.inner_text() == "Verdict"
    assert page.locator(".tiles b").all_inner_texts() == list(map(str, LEDGER["counts"].values()))
    assert page.locator(".ledger .reproduced").count() == LEDGER["counts"]["reproduced"]
    assert page.locator("#panel circle").count() == 25
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert "None" not in page.inner_text("main")
    assert page.evaluate(CUT_TEXT, ".ledger td") == []


def test_print_unfolds_everything_and_cuts_nothing(open_page):
    page = open_page(REPORT, A4_TEXT_WIDTH)
    folded = page.locator("details:not([open])")
    before = folded.count()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert before > folded.count() == 0
    assert page.evaluate(CUT_TEXT, "td") == []
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert folded.count() == before


def test_the_only_dvc_metric_is_a_short_list_of_headlines():
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].values()
    declared = [path for stage in stages for one in stage.get("metrics", []) for path in one]
    assert declared == ["reports/headlines.json"]
    stored = read_json(ROOT / declared[0])
    figures = [figure for group in stored.values() for figure in group.values()]
    assert 25 <= len(figures) <= 35
    assert all(isinstance(figure, int | float) for figure in figures)
    assert headline_figures(METRICS, PARAMS.study).items() <= stored.items()
