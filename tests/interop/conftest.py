"""The real Label Studio and doccano, which `make interop` installs. They listen on loopback, with fresh data."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest

TOOLS = os.environ.get("SEGFORMER_INTEROP")
collect_ignore_glob = [] if TOOLS else ["test_*.py"]

SECRET = "only-for-this-test"


def until(answer, seconds=600):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := answer():
                return found
        time.sleep(0.5)
    raise TimeoutError("The tool did not answer: see its log in the test's temporary folder.")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, folder, env):
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def client(port):
    def check(response):
        assert not response.is_error, response.read()

    return httpx.Client(
        base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False, event_hooks={"response": [check]}
    )


@pytest.fixture(scope="module")
def label_studio(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("label-studio"), free_port()
    offline = {"COLLECT_ANALYTICS": "0", "LATEST_VERSION_CHECK": "0", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
    env = {"HOME": str(folder), "PATH": os.defpath, "ALLOW_IMPORT_TASKS_WITH_UNKNOWN_EMAILS": "1", **offline}
    command = [
        *(Path(TOOLS, "label-studio/bin/label-studio"), "start", "--no-browser", "--data-dir", folder),
        *("--internal-host", "127.0.0.1", "--port", str(port), "--username", "importer@example.org"),
        *("--password", SECRET, "--user-token", SECRET, "--enable-legacy-api-token"),
    ]
    with running(command, folder, env), client(port) as api:
        api.headers["Authorization"] = f"Token {SECRET}"
        until(lambda: api.get("/health"))
        yield api


@pytest.fixture(scope="module")
def doccano(tmp_path_factory):
    folder, port, programs = tmp_path_factory.mktemp("doccano"), free_port(), Path(TOOLS, "doccano/bin")
    env = {
        "HOME": str(folder),
        "PATH": os.defpath,
        "DATABASE_URL": f"sqlite:///{folder}/db.sqlite3",
        "MEDIA_ROOT": str(folder / "media"),
        "DJANGO_SETTINGS_MODULE": "config.settings.production",
        "PYTHONPATH": str(next(Path(TOOLS).glob("doccano/lib/*/site-packages/backend"))),
    }
    for words in (["init"], ["createuser", "--username", "importer", "--password", SECRET]):
        subprocess.run([programs / "doccano", *words], cwd=folder, env=env, check=True)
    with ExitStack() as stack:
        # `doccano webserver` would listen on every address.
        stack.enter_context(running([programs / "gunicorn", "-t0", f"-b127.0.0.1:{port}", "config.wsgi"], folder, env))
        stack.enter_context(running([programs / "doccano", "task", "--concurrency", "1"], folder, env))
        api = stack.enter_context(client(port))
        answer = until(lambda: api.post("/v1/auth/login/", json={"username": "importer", "password": SECRET}))
        api.cookies.clear()
        api.headers["Authorization"] = f"Token {answer.json()['key']}"
        yield api
