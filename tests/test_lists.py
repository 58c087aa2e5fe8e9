"""No command, page, route or reader is missing from its list."""

import ast
import importlib
import pkgutil
from pathlib import Path

import typer
from typer.testing import CliRunner

from segformer import webapp
from segformer.cli import commands
from segformer.cli.main import app
from segformer.corpus.reading import readers
from segformer.corpus.reading.containers import sources_of_bytes
from segformer.corpus.source import ReadOptions
from segformer.webapp import routes, screens
from segformer.webapp.api.mount import API
from segformer.webapp.lazy_screens import show_of
from segformer.webapp.navigation import SCREENS
from segformer.webapp.server import own_routes


def declared(package, name):
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(each.name) for each in found]
    return [vars(module)[name] for module in modules if name in vars(module)]


def test_every_command_is_listed():
    assert set(declared(commands, "commands")) == {group.typer_instance for group in app.registered_groups}


def test_every_page_is_listed():
    assert set(declared(screens, "show")) == set(map(show_of, SCREENS))


def test_every_route_is_listed():
    found = [API, *(route for some in declared(routes, "ROUTES") for route in some)]
    assert set(map(id, found)) == set(map(id, own_routes()))


def test_every_readable_format_has_a_reader():
    (source,) = sources_of_bytes("essay", b"Bees make honey.", ReadOptions())
    assert all(callable(readers._reader_for(name, source)) for name in readers.FORMATS)


def test_links_lead_to_pages():
    targets = {
        ast.literal_eval(node.args[0])
        for file in Path(webapp.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("go_to", "link_to")
        if isinstance(node.args[0], ast.Constant)
    }
    assert "essay" in targets and targets <= SCREENS.keys()


def test_no_help_shows_a_flag_as_if_it_took_a_value():
    def helps(command, *words):
        yield CliRunner().invoke(app, [*words, "--help"]).output
        for word, member in getattr(command, "commands", {}).items():
            yield from helps(member, *words, word)

    shown = "".join(helps(typer.main.get_command(app)))
    assert "--no-worker" in shown and "--admin " in shown and "<bool>" not in shown
