"""Streamlit's settings, which are ours alone."""

import os
from collections.abc import Mapping
from typing import Any

from streamlit import config, env_util
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.web.bootstrap import load_config_options

from segformer.jobs import logs
from segformer.webapp.parts.theme import THEME

_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    # Its rich tracebacks go past the log, and would print an exception's message.
    "logger.enableRich": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "logger.messageFormat": logs.FORMAT,
    # With torch imported, a collection after every run makes each one ten times slower.
    "runner.postScriptGC": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    **THEME,
}


def set_up_streamlit(options: Mapping[str, Any]) -> None:
    """What this machine has set for other Streamlit apps could move or break ours, and is not read."""
    for name in [name for name in os.environ if name.startswith("STREAMLIT_")]:
        del os.environ[name]
    # Streamlit has a setting for none of these. It would read config.toml and secrets.toml (into the environment)
    # from the working and home folders, spend half a second searching every installed package for components, and
    # a tenth in the first page on finding out whether it runs in a terminal's prompt.
    env_util.is_repl = lambda: False
    config.get_config_files = lambda file_name: []
    BidiComponentManager.discover_and_register_components = lambda *_, **__: None  # type: ignore[method-assign]
    load_config_options({**_OPTIONS, **options})
