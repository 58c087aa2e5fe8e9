"""`segformer serve` on a machine that others use too, and that has other Streamlit apps."""

import socket
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from segformer.annotations.storage.database import Database
from segformer.cli.main import main
from segformer.corpus.home import home_folder
from tests.browser.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    user, work = tmp_path_factory.mktemp("user"), tmp_path_factory.mktemp("work")
    for file, content in {
        user / ".streamlit" / "config.toml": '[server]\nbaseUrlPath = "elsewhere"\n[theme]\nbase = "gone.toml"\n',
        work / ".streamlit" / "config.toml": "[server\nnot TOML",
        work / ".streamlit" / "secrets.toml": "[not TOML either",
    }.items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(content)
    variables = {"STREAMLIT_SERVER_BASE_URL_PATH": "moved", "STREAMLIT_SERVER_PORT": "none", "HOME": str(user)}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(work)
        with Server(user / "data", "--no-worker", **variables) as server:
            yield server


def open_to_others(*paths):
    return [path.name for path in paths if path.stat().st_mode & 0o077]


def test_settings_for_other_streamlit_apps_neither_move_nor_break_it(server):
    assert f"is at {server.url}\n" in server.log
    assert "<title>Streamlit</title>" in httpx.get(f"{server.url}/library").text
    assert len(server.log.splitlines()) == 2, server.log


def test_whoever_comes_through_a_proxy_must_sign_in(server):
    assert httpx.get(f"{server.url}/ui/backup").status_code == 200
    assert httpx.get(f"{server.url}/ui/backup", headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 401
    with socket.create_connection(("127.0.0.1", server.port)) as plain_nginx:
        plain_nginx.sendall(b"GET /ui/backup HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b" 401 " in plain_nginx.recv(20)


def test_the_data_is_its_owners_alone(server):
    files = [server.home / f"studio.db{ending}" for ending in ("", "-wal", "-shm")]
    assert open_to_others(server.home, *files) == []


def test_a_database_from_before_becomes_private_wherever_it_lies_and_its_neighbours_stay(tmp_path):
    url = f"sqlite:///{tmp_path}/[a].db"
    with closing(Database.open(url)):
        for name in ("[a].db.0004.backup", "[a].db.txt"):
            (tmp_path / name).touch()
        for file in tmp_path.glob("*.db*"):
            file.chmod(0o644)
        Database.open(url).close()
        assert open_to_others(*tmp_path.glob("*.db*")) == ["[a].db.txt"]


def test_a_home_that_is_everybodys_like_tmp_is_not_taken_from_them(home):
    home.mkdir()
    home.chmod(0o1777)
    Database.open().close()
    assert open_to_others(home_folder(), home / "studio.db") == [home.name]


def test_the_command_names_the_database_that_visitors_are_not_told_of(home, monkeypatch):
    home.mkdir()
    (home / "studio.db").write_text("Not a database, but long enough to be taken for one.")
    monkeypatch.setattr(sys, "argv", ["segformer", "migrate"])
    with pytest.raises(SystemExit, match=f"is damaged.*{home / 'studio.db'}"):
        main()


@pytest.mark.parametrize("command", ["migrate", "serve --port 0 --demo"])
def test_an_sqlite_that_is_too_old_is_named_at_the_start(command, home):
    old = "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.34.1', (3, 34, 1)"
    code = f"{old}; from segformer.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *command.split()], capture_output=True, text=True, timeout=120)
    assert "Error: SegFormer Studio needs SQLite 3.35 or later, but this Python has SQLite 3.34.1" in done.stderr
    assert (done.returncode, done.stdout, list(home.glob("*"))) == (1, "", [])
