"""The HTML templates in `webapp/templates/`. Values are escaped, and an undefined name is an error."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_ENVIRONMENT = Environment(
    loader=PackageLoader("segformer.webapp"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)


def macros(template: str, /, **values: Any) -> Any:
    """The macros of a template, as functions that see `values`."""
    return _ENVIRONMENT.get_template(template).make_module(values)
