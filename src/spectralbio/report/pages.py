"""Render the packaged templates. Every value is escaped, and a missing one is an error."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from spectralbio.report import figures

_PACKAGED = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class Provenance:
    """What a page's scores were made from."""

    protocol: str
    model: str
    sequences: dict[str, str]
    reference: str

    @property
    def method(self) -> str:
        return f"{self.protocol} protocol, model {Path(self.model).name}"


def render(template: str, folder: Path | None = None, /, **context: object) -> str:
    """The templates in `folder`, if there is one, can build on the packaged ones."""
    return _environment(folder).get_template(template).render(context)


def _number(value: float | None, digits: int = 4, sign: str = "") -> str:
    return "–" if value is None else f"{value:{sign}.{digits}f}".replace("-", "−")


@cache
def _environment(folder: Path | None) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([_PACKAGED, folder] if folder else _PACKAGED),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["figures"] = figures
    environment.filters |= {
        "number": _number,
        "signed": partial(_number, sign="+"),
        "svg_url": lambda svg: f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}",
        "thousands": lambda value: f"{value:,}",
    }
    return environment
