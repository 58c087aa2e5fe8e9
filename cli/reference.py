"""Prints the command reference from the commands' own help. `make docs` writes it to docs/commands.md."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

import typer

from cli.main import app

INTRODUCTION = """# Commands

`make docs` writes this page from the commands' help. Results go to standard output; progress and warnings go to
standard error. A mistake gives one sentence that names its cause, and a status other than 0."""


def reference() -> str:
    return "\n\n".join((INTRODUCTION, *_sections(typer.main.get_command(app), "segformer"))) + "\n"


def _sections(command: Any, name: str) -> Iterator[str]:
    if getattr(command, "commands", None):
        for word, member in sorted(command.commands.items()):
            yield from _sections(member, f"{name} {word}")
        return
    yield f"## `{name}`"
    yield command.help.strip()
    rows = [_row(parameter) for parameter in command.params if not getattr(parameter, "hidden", False)]
    if rows:
        yield "\n".join(("| argument | meaning | default |", "| --- | --- | --- |", *rows))


def _row(parameter: Any) -> str:
    is_option = parameter.param_type_name == "option"
    names = (
        (*parameter.opts, *parameter.secondary_opts) if is_option else (parameter.metavar or parameter.name.upper(),)
    )
    value = f" {parameter.metavar}" if is_option and parameter.metavar else ""
    choices = ", ".join(f"`{choice}`" for choice in _choices(parameter.type_descriptor.annotation))
    variable = parameter.envvar and f"Also read from `{parameter.envvar}`."
    meaning = " ".join(filter(None, (parameter.help, choices and f"One of {choices}.", variable)))
    unset = parameter.default is None or parameter.default is False
    default = "required" if parameter.required else "" if unset else f"`{parameter.default}`"
    cells = (", ".join(f"`{each}{value}`" for each in names), meaning, default)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _choices(annotation: Any) -> tuple[str, ...]:
    """The words of a Literal, also of one inside a list or beside None."""
    parts = get_args(annotation)
    return parts if get_origin(annotation) is Literal else tuple(word for part in parts for word in _choices(part))


if __name__ == "__main__":
    print(reference(), end="")
