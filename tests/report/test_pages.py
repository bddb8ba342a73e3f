"""The pages, in a browser."""

import re
import struct
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from support import SEQUENCE, made_up_protein, substitutions

from spectralbio import audit, evaluate, scan
from spectralbio.report.scale import PALETTE

pytestmark = pytest.mark.slow

ATTACK = "<img/src=x/onerror=alert(1)></script>&"
LONG = made_up_protein(1863)
PHONE, A4_TEXT_WIDTH = 390, 703
CELLS = "[...document.querySelectorAll('#strips .cells')].map(p => p.getAttribute('d')).join('')"
OUT_OF_SIGHT = """selector => [...document.querySelectorAll(selector)].filter(node => {
  const box = node.getBoundingClientRect();
  const overflows = node instanceof HTMLElement && node.scrollWidth > node.clientWidth + 1;
  return box.left < 0 || box.right > innerWidth || overflows;
}).length"""


def named(position, sequence=LONG):
    wild_type = sequence[position - 1]
    return f"{wild_type}{position}{'G' if wild_type != 'G' else 'P'}"


@pytest.fixture
def long_scan(tmp_path, calibrated):
    """The page and the scores."""
    (tmp_path / "p.fasta").write_text(f">{ATTACK}\n{LONG}\n")
    (tmp_path / "d.csv").write_text(f"name,start,end\n{ATTACK}\x1b,100,900\nother,850,1000\n")
    mine = pl.DataFrame(
        {
            "variant": [named(1850), named(20), named(30), "M1V"],
            "label": ["Pathogenic", "Benign", "VUS", "Benign"],
        }
    )
    options = {"variants": mine, "domains": tmp_path / "d.csv", "out": tmp_path / "out"}
    result = scan(tmp_path / "p.fasta", model=calibrated, **options)
    return tmp_path / "out/report.html", result


def reading_of(result, variant):
    row = result.filter(variant=variant).row(0, named=True)
    return f"{variant}: {row['score']:.3f}, {row['acmg']}"


def find(page, text):
    page.fill("#wanted", text)
    page.press("#wanted", "Enter")
    return page.inner_text("#reading")


def middle(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_every_cell_is_drawn_without_scrolling_and_fits_on_paper(long_scan, open_page):
    page = open_page(long_scan[0], A4_TEXT_WIDTH)
    assert page.evaluate(CELLS).count("M") == 20 * len(LONG)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#strips svg").count() == 24
    assert page.evaluate(CELLS).count("M") == 20 * len(LONG)
    assert page.evaluate(OUT_OF_SIGHT, "#strips .cells, td, .scale") == 0
    # Without this a browser leaves out the backgrounds, of which the key is made.
    swatch = page.locator(".colours i").first
    assert swatch.evaluate("i => getComputedStyle(i).printColorAdjust") == "exact"
    assert swatch.is_visible()


def test_a_score_is_read_by_name_keyboard_and_tap(long_scan, open_page):
    path, result = long_scan
    page, variant = open_page(path, PHONE, has_touch=True), named(1234)
    assert find(page, variant.lower()).startswith(reading_of(result, variant))
    place = middle(page, "#cursor")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#reading").startswith(f"{LONG[1234]}1235{variant[-1]}: ")
    page.touchscreen.tap(*place)
    assert page.inner_text("#reading").startswith(reading_of(result, variant))
    assert 0 <= middle(page, "#reading")[1] < place[1] < 900

    assert find(page, "p.Met1Val").startswith("M1V: not scored")
    assert find(page, "W1A") == "Position 1 is M, not W."
    assert "not on this map" in find(page, "1864")


def test_the_hover_value_stays_in_the_window(long_scan, open_page):
    path, result = long_scan
    page = open_page(path)
    find(page, named(1040))
    page.evaluate("y => scrollBy(0, y - innerHeight + 8)", middle(page, "#cursor")[1])
    page.mouse.move(*middle(page, "#cursor"))
    assert page.inner_text("#tip").startswith(reading_of(result, named(1040)))
    box = page.locator("#tip").bounding_box()
    assert box["y"] + box["height"] <= 900
    assert box["x"] + box["width"] <= 1100


def test_on_a_phone_the_letters_stay_and_a_jump_lands_on_its_site(long_scan, open_page):
    page = open_page(long_scan[0], PHONE)
    assert page.evaluate(OUT_OF_SIGHT, "#strips, #strips .cells, #strips .rows, td") == 0
    overview = page.locator("#overview svg")
    overview.click(position={"x": overview.bounding_box()["width"] * 0.75, "y": 30})
    site = int(re.match(r"\D(\d+)", page.inner_text("#reading"))[1])
    assert site == pytest.approx(0.75 * len(LONG), abs=40)
    x, y = middle(page, "#cursor")
    assert 0 < x < PHONE
    page.mouse.click(x, y + 3)
    assert re.match(rf"\D{site}\D:", page.inner_text("#reading"))


def test_the_table_and_the_map_lead_to_each_other_and_marks_differ(long_scan, open_page):
    page, variant = open_page(long_scan[0]), named(1850)
    assert middle(page, "#yours")[1] < middle(page, "#map")[1]
    assert "start-loss" in page.inner_text("main")
    page.click(f"a[data-variant={variant}]")
    assert page.inner_text("#reading").endswith("yours: pathogenic")
    assert middle(page, "#cursor") == pytest.approx(middle(page, ".mark.pathogenic"), abs=1)
    assert 0 < middle(page, "#cursor")[1] < 900
    page.click("#to-row")
    assert 0 < middle(page, f"#row-{variant}")[1] < 900
    for look in ("d", "fill"):
        assert len({mark.get_attribute(look) for mark in page.locator(".mark").all()}) == 3


def test_the_figure_keeps_text_as_text_and_saves_as_png(long_scan, open_page):
    path = long_scan[0]
    svg = ElementTree.parse(path.with_name("protein.svg")).getroot()
    words = [text.text for text in svg.findall("{*}text")]
    assert {f"{ATTACK}: every substitution", f"{ATTACK}\\x1b", "benign", "PP3"} <= set(words)
    page = open_page(path)
    assert page.locator("img").count() == 1
    with page.expect_download() as download:
        page.click("text=Save as PNG")
    png = download.value.path().read_bytes()
    assert download.value.suggested_filename == "protein.png"
    assert struct.unpack(">II", png[16:24]) == (
        2 * int(svg.get("width")),
        2 * int(svg.get("height")),
    )


@pytest.mark.parametrize(("protocol", "top"), [("calibrated", 1), ("likelihood", 30)])
def test_a_colour_depends_on_the_score_alone(fasta, calibrated, tmp_path, open_page, protocol, top):
    for region in (None, (10, 12)):
        result = scan(fasta, model=calibrated, protocol=protocol, region=region, out=tmp_path / "o")
        page = open_page(tmp_path / "o/report.html")
        row = result.filter(position=10).sort("score").row(-1, named=True)
        find(page, row["variant"])
        page.evaluate("document.getElementById('cursor').style.pointerEvents = 'none'")
        fill = "([x, y]) => document.elementFromPoint(x, y).getAttribute('fill')"
        expected = PALETTE[round(40 * max(0, row["score"]) / top)]
        assert page.evaluate(fill, middle(page, "#cursor")) == expected
        ends = page.locator(".ticks span").all_inner_texts()[::2]
        assert ends == (["0", "1"] if top == 1 else ["≤ 0", "≥ 30"])
        widths = page.locator(".bands i").evaluate_all("all => all.map(i => i.style.width)")
        assert widths == (["10%", "15%", "45%", "25%", "5%"] if top == 1 else [])


@pytest.mark.parametrize("beside", [{}, {"label": ["Benign", "Benign", None]}])
def test_a_scan_shows_measurements(fasta, tiny, tmp_path, open_page, beside):
    assay = pl.DataFrame({"variant": ["K2A", "K2A", "T3P"], ATTACK: [0.25, 0.75, -1.5]} | beside)
    scan(fasta, model=tiny, variants=assay, out=tmp_path)
    page = open_page(tmp_path / "report.html")
    assert find(page, "K2A").endswith("benign, measured 0.5" if beside else "yours: measured 0.5")
    assert "-1.5" in page.inner_text("#row-T3P")
    assert ATTACK in page.inner_text("thead")
    assert "Measured" in (tmp_path / "protein.svg").read_text()


@pytest.mark.parametrize(
    ("protocol", "binary"),
    [("calibrated", True), ("calibrated", False), ("masked", False), ("paper", True)],
)
def test_an_evaluation_fits_a_phone_and_paper(
    fasta, calibrated, tmp_path, open_page, protocol, binary
):
    noise = np.random.default_rng(0).normal(size=(2, 90))
    outcome = [*(1.0 * (noise[0] > 0) if binary else noise[0])[:70], *[None] * 20]
    rows = pl.DataFrame({"variant": substitutions(SEQUENCE, 90), "y": outcome, ATTACK: noise[1]})
    options = {"outcome_column": "y", "higher_is": "damaging", "compare": ATTACK, "out": tmp_path}
    result = evaluate(rows, fasta=fasta, model=calibrated, protocol=protocol, **options)
    for width, media in ((PHONE, "screen"), (A4_TEXT_WIDTH, "print")):
        page = open_page(tmp_path / "report.html", width)
        page.emulate_media(media=media)
        assert page.inner_text("main > p") == result.proteins["DEMO"].verdict
        assert page.evaluate(OUT_OF_SIGHT, "td, img") == 0
    assert ATTACK in page.inner_text(".compared")
    assert page.locator(".shortlist tbody tr").count() == 20
    assert ("ESM2" in page.inner_text(".shortlist")) == (protocol == "calibrated")
    assert page.locator("svg").count() == (2 if binary else 1)
    assert "None" not in page.inner_text("main")
    assert "DEMO" in page.inner_text("#sources")


def test_an_audit_says_which_figure_is_which_score(fasta, calibrated, tmp_path, open_page):
    rows = pl.DataFrame({"variant": substitutions(SEQUENCE, 40), "label": [0, 1] * 20})
    audit(rows, fasta=fasta, model=calibrated, out=tmp_path)
    page = open_page(tmp_path / "report.html")
    for protocol, words in ((None, "gives by default"), ("likelihood", "likelihood gives")):
        judged = evaluate(rows, fasta=fasta, model=calibrated, protocol=protocol)
        auc = judged.proteins["DEMO"].findings.score.value
        assert f"{auc:.3f} (" in page.locator("tr", has_text=words).inner_text()
    assert {"AUC, fixed α", "AUC, tuned α"} <= set(page.locator("th").all_inner_texts())
