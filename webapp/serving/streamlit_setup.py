"""Streamlit's settings. Its config files and environment variables are ignored."""

import os
from collections.abc import Mapping
from typing import Any

from streamlit import config
from streamlit.web.bootstrap import load_config_options

from segformer.jobs import logs
from segformer.webapp.parts.theme import THEME

_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    # Rich tracebacks bypass our log filter, and would print an exception's message.
    "logger.enableRich": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "logger.messageFormat": logs.FORMAT,
    # With torch imported, a garbage collection after every run makes each run ten times slower.
    "runner.postScriptGC": False,
    # Streamlit would copy the values in any secrets.toml into the environment, DATABASE_URL too.
    "secrets.files": [],
    "server.fileWatcherType": "none",
    "server.headless": True,
    **THEME,
}


def set_up_streamlit(options: Mapping[str, Any]) -> None:
    """Applies our options, and ignores the settings of other Streamlit apps on this machine."""
    for name in [name for name in os.environ if name.startswith("STREAMLIT_")]:
        del os.environ[name]
    # This is our only patch of Streamlit, which has no setting for it. A config.toml in the working or home folder
    # could turn off the protection of uploads, or move Streamlit's routes away from the paths that we guard.
    # tests/cli/test_serve.py fails if a new Streamlit finds those files another way.
    config.get_config_files = lambda file_name: []
    load_config_options({**_OPTIONS, **options})
