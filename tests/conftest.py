import shutil
import threading

import pytest
from hypothesis import settings
from services import Services
from support import ROOT, SEQUENCE, tiny_model, unavailable

from spectralbio.errors import SpectralBioError
from spectralbio.esm.checkpoints import resolve
from spectralbio.study.inputs.pinned import obtain, read_pins
from spectralbio.study.params import load_params

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

MIRRORS = [(ROOT / mirror).resolve() for mirror in load_params(ROOT / "params.yaml").mirrors]


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def services(tmp_path_factory, monkeypatch):
    """Every test has its own cache, no reference, and a UniProt that is on this machine."""
    server = Services()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("SPECTRALBIO_UNIPROT_URL", server.url)
    monkeypatch.setenv("SPECTRALBIO_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("SPECTRALBIO_REFERENCE", str(tmp_path_factory.mktemp("reference")))
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "tiny.pt"
    tiny_model("esm2", path)
    return str(path)


@pytest.fixture
def fasta(tmp_path):
    path = tmp_path / "demo.fasta"
    path.write_text(f">sp|P12345|DEMO_HUMAN A protein GN=DEMO\n{SEQUENCE}\n")
    return path


@pytest.fixture(scope="session")
def weights():
    def fetch(model):
        try:
            return resolve(model).fetch()
        except SpectralBioError as error:
            unavailable(str(error))

    return fetch


@pytest.fixture(scope="session")
def pinned():
    folders = ("data", "tests", "tests/report")
    pins = {p.name: p for name in folders for p in read_pins(ROOT / name / "pins.tsv")}

    def get(name):
        try:
            return obtain(pins[name], MIRRORS)
        except SpectralBioError as error:
            unavailable(str(error))

    return get


@pytest.fixture(scope="session")
def inputs(pinned, tmp_path_factory):
    """The pipeline's pinned inputs in one folder, which also serves as a mirror."""
    folder = tmp_path_factory.mktemp("inputs")
    for pin in read_pins(ROOT / "data/pins.tsv"):
        (folder / pin.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(pinned(pin.name), folder / pin.name)
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        unavailable("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def open_page(browser):
    """Open a report, and fail if it errs, asks for anything or is wider than its window."""
    problems = []

    def open_(path, width=1100, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda r: r.url == path.as_uri() or problems.append(r.url))
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_
    assert not problems
