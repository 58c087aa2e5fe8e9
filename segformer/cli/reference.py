"""Prints the command reference from the commands' own help. `make docs` writes it to docs/commands.md."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

import typer

from segformer.cli.main import app

INTRODUCTION = """# Commands

`make docs` writes this page from the commands' help. Results go to standard output; progress and warnings go to
standard error. A mistake gives one sentence that names its cause, and a status other than 0."""


def reference() -> str:
    explained_under: dict[str, str] = {}
    commands = _commands(typer.main.get_command(app), "")
    sections = (part for name, command in commands for part in _section(name, command, explained_under))
    return "\n\n".join((INTRODUCTION, *sections)) + "\n"


def _commands(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Yields each command with its full name, in the order of `--help`."""
    if not getattr(command, "commands", None):
        yield name, command
        return
    for word, member in command.commands.items():
        yield from _commands(member, f"{name} {word}".strip())


def _section(name: str, command: Any, explained_under: dict[str, str]) -> Iterator[str]:
    """A parameter already documented under an earlier command is only named.

    New ones are added to `explained_under`.
    """
    yield f"## `segformer {name}`"
    yield command.help.strip()
    lines: list[str] = []
    shared: dict[str, list[str]] = {}
    for parameter in command.params:
        if getattr(parameter, "hidden", False):
            continue
        line = _line(parameter)
        if (first := explained_under.setdefault(line, name)) == name:
            lines.append(line)
        else:
            shared.setdefault(first, []).append(f"`{_name(parameter)}`")
    lines += [f"- As in `{first}`: {', '.join(names)}." for first, names in shared.items()]
    if lines:
        yield "\n".join(lines)


def _name(parameter: Any) -> str:
    is_option = parameter.param_type_name == "option"
    return parameter.opts[0] if is_option else parameter.metavar or parameter.name.upper()


def _line(parameter: Any) -> str:
    is_option = parameter.param_type_name == "option"
    value = "|".join(_choices(parameter.type_descriptor.annotation)) or (parameter.metavar if is_option else None)
    usage = " ".join(filter(None, (_name(parameter), value)))
    names = ", ".join(f"`{each}`" for each in (usage, *parameter.secondary_opts))
    has_default = parameter.default is not None and parameter.default is not False and parameter.default != ""
    default = "on" if parameter.default is True else parameter.default
    remarks = [
        "required" if is_option and parameter.required else None,
        f"default {default}" if has_default and not parameter.required else None,
        parameter.envvar and f"or `{parameter.envvar}`",
    ]
    remark = "; ".join(filter(None, remarks))
    return f"- {names}{remark and f' ({remark})'}: {parameter.help}"


def _choices(annotation: Any) -> tuple[str, ...]:
    """The values of a Literal, also when it is inside a list or an Optional."""
    parts = get_args(annotation)
    return parts if get_origin(annotation) is Literal else tuple(word for part in parts for word in _choices(part))


if __name__ == "__main__":
    print(reference(), end="")
