"""The app's pages. Add a new one to this list, and to `lazy_screens.py`."""

from segformer.webapp.lazy_screens import lazy_screen
from segformer.webapp.visitor import Visitor


def _never(_: Visitor) -> bool:
    return False


_LISTED = (
    lazy_screen("", title="Segment", icon="auto_awesome", right="leader"),
    lazy_screen(
        "queue", title="My work", icon="checklist", right="person", listed=lambda each: not each.person.is_local
    ),
    lazy_screen("library", title="Library", icon="library_books", right="member"),
    # These two are tabs of the library.
    lazy_screen("segments", title="Segments", icon="segment", right="member", listed=_never),
    lazy_screen("findings", title="Findings", icon="insights", right="member", listed=_never),
    lazy_screen("essay", title="Essay", icon="article", right="member", listed=_never),
    lazy_screen("import", title="Import", icon="upload", right="leader", listed=lambda visitor: not visitor.is_demo),
    lazy_screen("export", title="Export", icon="download", right="member"),
    lazy_screen("dashboard", title="Dashboard", icon="monitoring", right="leader", menu="Campaign"),
    lazy_screen("project", title="Set-up", icon="tune", right="leader", menu="Campaign"),
    lazy_screen("people", title="People", icon="group", right="admin", menu="Campaign"),
    lazy_screen("backup", title="Backup", icon="backup", right="admin", menu="Campaign"),
    lazy_screen("compare", title="Compare methods", icon="compare_arrows", right="person", menu="Models"),
    lazy_screen("evaluation", title="Evaluation", icon="fact_check", right="leader", menu="Models"),
    lazy_screen("judging", title="Judging", icon="gavel", right="member", menu="Models"),
    lazy_screen(
        "models",
        title="Fine-tuning",
        icon="school",
        right="leader",
        menu="Models",
        listed=lambda visitor: not visitor.is_demo,
    ),
    lazy_screen("about", title="About", icon="info", right="person"),
    lazy_screen("account", title="Account", icon="person", right="person", listed=_never),
)
SCREENS = {screen.path: screen for screen in _LISTED}
"""Every page by its path, in the navigation's order."""
