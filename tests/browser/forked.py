"""The same server, forked from a process that has imported the large libraries, which saves ten seconds a start.

Our own code is imported afresh each time. The tests of hosting, faults and the wheel start the command from nothing.
"""

import multiprocessing
import os
import sys
from types import ModuleType

import pytest

from tests.browser.server import Server

_LIBRARIES = ["alembic.command", "pandas", "peft", "spacy", "streamlit", "transformers.models.bert.modeling_bert"]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(_LIBRARIES)


class ForkedServer(Server):
    def launch(self, *arguments):
        process = _Process(target=_run, args=(arguments, self.environment, self.log_path))
        # The child would run the main module again, and Streamlit's AppTest leaves a page's script in that place.
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "__main__", ModuleType("__main__"))
            process.start()
        return process


class _Process(_FORKS.Process):
    """Answers like `subprocess.Popen`."""

    wait = _FORKS.Process.join

    def poll(self):
        return self.exitcode


def _run(arguments, environment, log_path):
    with log_path.open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["segformer", *arguments]

    from segformer.cli.main import main

    main()
