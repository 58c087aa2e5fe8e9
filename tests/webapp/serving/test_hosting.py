"""The base path, the health route and the log, without a proxy. tests/browser/test_hosting.py has the real one."""

import subprocess
import sys
import threading
from datetime import timedelta
from http.cookiejar import CookieJar

import pytest

from segformer.annotations import jobs
from segformer.annotations.identity.accounts import add_account
from segformer.annotations.identity.people import local_person
from segformer.annotations.library.projects import default_project
from segformer.corpus.errors import UserError
from segformer.webapp.routes import health
from segformer.webapp.serving.proxy import checked_base_path
from segformer.webapp.visitor import shared_database, site
from tests.annotations.examples import CHEAP_HASHER, PASSWORD
from tests.jobs.waiting import eventually
from tests.webapp.client import client_for


@pytest.fixture(autouse=True)
def own_database(monkeypatch):
    monkeypatch.setattr("segformer.annotations.identity.passwords._hasher", CHEAP_HASHER)
    shared_database.cache_clear()
    yield
    shared_database.cache_clear()


def add_leader():
    add_account(shared_database(), local_person(shared_database()), "leader", PASSWORD)


def test_a_base_path_is_tidied_or_refused():
    assert [checked_base_path(each) for each in ("", "/", "studio", "/a/b.c/")] == ["", "", "/studio", "/a/b.c"]
    for wrong in ("https://lab.test/studio", "/a//b", "/a/../b", '/a"b', "/a;b", "/a b"):
        with pytest.raises(UserError, match="not a base path"):
            checked_base_path(wrong)


def test_everything_lies_under_the_base_path(monkeypatch):
    add_leader()
    monkeypatch.setattr(site, "base_path", "/studio")
    client = client_for()
    assert client.get("/studio?project=2").headers["location"] == "/studio/?project=2"
    assert client.get("/studio/essay?id=3", follow_redirects=True).url.path == "/studio/sign-in"
    assert client.get("/studio/ui/assets/app.css").status_code == 200
    assert client.get("/studio/api/v1/projects").status_code == 401
    entered = client.post("/studio/sign-in", data={"name": "leader", "password": PASSWORD}, follow_redirects=True)
    assert (entered.url.path, entered.text) == ("/studio/", "a page")
    assert [(cookie.path, cookie.secure) for cookie in client.cookies.jar] == [("/studio", False)]
    for outside in ("/", "/library", "/studios", "/ui/export"):
        assert (client.get(outside).status_code, "under /studio/" in client.get(outside).text) == (404, True)
    assert client.get("/health").status_code == client.get("/studio/health").status_code == 200
    client.post("/studio/sign-out")
    assert not client.cookies


def test_a_cookie_from_before_the_base_path_does_not_hide_the_new_one(monkeypatch):
    add_leader()
    jar = CookieJar()
    for base_path in ("", "/studio"):
        monkeypatch.setattr(site, "base_path", base_path)
        client = client_for(cookies=jar)
        client.post(f"{base_path}/sign-in", data={"name": "leader", "password": PASSWORD})
        assert client.get(f"{base_path}/library").status_code == 200


def test_health_needs_no_sign_in_and_no_host_name_and_counts_jobs_without_a_worker(database_url, monkeypatch):
    add_leader()
    database, client = shared_database(), client_for(["studio.test"], "http://10.0.0.7")
    me = local_person(database)
    own = (database, me, default_project(database, me).id)
    jobs.add_job(*own, "finetune", {})
    jobs.add_job(*own, "propose", {})
    assert client.get("/library").status_code == 403
    assert client.get("/health").json() == {"status": "ok", "jobs_without_worker": 0}
    later = jobs.now() + timedelta(minutes=1)
    monkeypatch.setattr(jobs, "now", lambda: later)
    assert client.get("/health").json() == {"status": "ok", "jobs_without_worker": 2}
    jobs.claim_job(database)
    assert client.get("/health").json() == {"status": "ok", "jobs_without_worker": 0}


def test_health_and_pages_say_that_the_database_is_gone_and_health_sees_it_back(postgres, postgres_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres_url)
    client = client_for()
    assert client.get("/health").status_code == 200
    postgres.stop()
    try:
        answers = client.get("/health"), client.get("/library")
    finally:
        postgres.start()
    for answer in answers:
        assert answer.status_code == 503 and "The database" in answer.text and postgres.password not in answer.text
    assert answers[1].headers["content-type"].startswith("text/html")
    assert client.get("/health").status_code == 200


def test_health_says_that_a_database_is_read_only(postgres_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres_url)
    name = (database := shared_database()).engine.url.database
    with database.writing() as connection:
        connection.exec_driver_sql(f'ALTER DATABASE "{name}" SET default_transaction_read_only = on')
    database.close()
    answer = client_for().get("/health")
    assert (answer.status_code, answer.json()["error"]) == (503, "The database is read-only.")


def test_health_does_not_wait_for_a_database_that_hangs_or_pile_up_questions(monkeypatch):
    database, answers, questions = shared_database(), threading.Event(), []

    def hanging():
        questions.append(1)
        answers.wait()
        return database

    monkeypatch.setattr(health, "shared_database", hanging)
    monkeypatch.setattr(health, "TIMEOUT_SECONDS", 0.05)
    for _ in range(3):
        answer = client_for().get("/health")
        assert answer.status_code == 503 and "has not answered" in answer.json()["error"]
    assert eventually(lambda: len(questions)) == 1
    answers.set()
    eventually(lambda: client_for().get("/health").status_code == 200)


FAILING_SERVER = """
import logging, sys, threading, warnings
import pydantic
from streamlit import error_util
from segformer.annotations.errors import DatabaseError
from segformer.corpus.errors import InputError
from segformer.jobs.logs import log_fault, start_logging
from segformer.webapp.server import build_app

start_logging()
build_app("127.0.0.1")
text = sys.argv[1]

def fail():
    try:
        pydantic.TypeAdapter(int).validate_python(text)
    except ValueError as error:
        raise ExceptionGroup(text, [KeyError(text)]) from error

try:
    fail()
except Exception as error:
    error_util.handle_user_script_exception(error, lambda _: True)
    logging.getLogger("uvicorn.error").error("Exception in ASGI application\\n", exc_info=error)
    logging.getLogger("asyncio").error(f"Task exception was never retrieved\\nfuture: {error!r}")
    logging.getLogger("library").warning("Cannot use %r at %d", text, 7)
    logging.getLogger("segformer.jobs.background.worker").warning("Job %d failed: %s", 3, InputError(text))
for error in (InputError(text), DatabaseError("The database is locked."), DatabaseError("The database is locked.")):
    log_fault(error)
warnings.warn(text)
thread = threading.Thread(target=fail)
thread.start()
thread.join()
fail()
"""


def test_the_log_says_what_failed_and_where_but_quotes_nothing():
    done = subprocess.run([sys.executable, "-c", FAILING_SERVER, "Xanthocephalus"], capture_output=True, text=True)
    log = done.stdout + done.stderr
    assert "Xanthocephalus" not in log
    assert log.count("\nValidationError\n") == log.count("\nKeyError\n") == 4
    for line in (
        "ERROR streamlit.error_util: Uncaught app execution",
        "WARNING library: Cannot use '…' at 7",
        "WARNING segformer.jobs.background.worker: Job 3 failed: InputError",
        "ERROR segformer.jobs.logs: The database is locked.",
        "WARNING segformer.jobs.logs: UserWarning at",
        "CRITICAL segformer.jobs.logs: The process failed.",
    ):
        assert log.count(line) == 1, line
