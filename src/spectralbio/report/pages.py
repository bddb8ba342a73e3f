"""Render the packaged templates. Every value is escaped, and a missing one is an error."""

from functools import cache, partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from spectralbio.report import figures


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def _number(value: float | None, digits: int = 4, sign: str = "") -> str:
    return "–" if value is None else f"{value:{sign}.{digits}f}".replace("-", "−")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("spectralbio"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["figures"] = figures
    environment.filters |= {
        "number": _number,
        "signed": partial(_number, sign="+"),
        "thousands": lambda value: f"{value:,}",
    }
    return environment
