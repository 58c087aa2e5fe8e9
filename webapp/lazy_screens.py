"""Imports a page when it is first opened. Importing all of them would delay the first page."""

from collections.abc import Callable
from typing import Any

from segformer.webapp.screen import Screen
from segformer.webapp.serving.lazy import import_lock
from segformer.webapp.visitor import Visitor


def lazy_screen(path: str, **details: Any) -> Screen:
    def show(visitor: Visitor) -> None:
        with import_lock:
            imported = show_of(path)
        imported(visitor)

    return Screen(path, show, **details)


def show_of(path: str) -> Callable[[Visitor], None]:
    """The function that draws the page at this address."""
    match path:
        case "":
            from segformer.webapp.screens.start import show
        case "queue":
            from segformer.webapp.screens.campaign.queue import show
        case "library":
            from segformer.webapp.screens.library.library import show
        case "segments":
            from segformer.webapp.screens.findings.segments import show
        case "findings":
            from segformer.webapp.screens.findings.findings import show
        case "essay":
            from segformer.webapp.screens.essay import show
        case "import":
            from segformer.webapp.screens.transfer.importing import show
        case "export":
            from segformer.webapp.screens.transfer.export import show
        case "dashboard":
            from segformer.webapp.screens.campaign.dashboard import show
        case "project":
            from segformer.webapp.screens.campaign.project import show
        case "people":
            from segformer.webapp.screens.people import show
        case "backup":
            from segformer.webapp.screens.transfer.backup import show
        case "compare":
            from segformer.webapp.screens.methods.compare import show
        case "evaluation":
            from segformer.webapp.screens.methods.evaluation import show
        case "judging":
            from segformer.webapp.screens.methods.judging import show
        case "models":
            from segformer.webapp.screens.methods.models import show
        case "about":
            from segformer.webapp.screens.about import show
        case "account":
            from segformer.webapp.screens.account import show
        case _:
            raise ValueError(f"There is no page at {path!r}.")
    return show
