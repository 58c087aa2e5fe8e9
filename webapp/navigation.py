"""The app's pages. Add a new one to this list, and to `screens/loading.py`."""

from segformer.webapp.screen import Screen
from segformer.webapp.visitor import Visitor


def _never(_: Visitor) -> bool:
    return False


_LISTED = (
    Screen("", title="Segment", icon="auto_awesome", right="leader"),
    Screen("queue", title="My work", icon="checklist", right="person", listed=lambda each: not each.person.is_local),
    Screen("library", title="Library", icon="library_books", right="member"),
    # These two are tabs of the library.
    Screen("segments", title="Segments", icon="segment", right="member", listed=_never),
    Screen("findings", title="Findings", icon="insights", right="member", listed=_never),
    Screen("essay", title="Essay", icon="article", right="member", listed=_never),
    Screen("import", title="Import", icon="upload", right="leader", listed=lambda visitor: not visitor.is_demo),
    Screen("export", title="Export", icon="download", right="member"),
    Screen("dashboard", title="Dashboard", icon="monitoring", right="leader", menu="Campaign"),
    Screen("project", title="Set-up", icon="tune", right="leader", menu="Campaign"),
    Screen("people", title="People", icon="group", right="admin", menu="Campaign"),
    Screen("backup", title="Backup", icon="backup", right="admin", menu="Campaign"),
    Screen("compare", title="Compare methods", icon="compare_arrows", right="person", menu="Models"),
    Screen("evaluation", title="Evaluation", icon="fact_check", right="leader", menu="Models"),
    Screen("judging", title="Judging", icon="gavel", right="member", menu="Models"),
    Screen(
        "models",
        title="Fine-tuning",
        icon="school",
        right="leader",
        menu="Models",
        listed=lambda visitor: not visitor.is_demo,
    ),
    Screen("about", title="About", icon="info", right="person"),
    Screen("account", title="Account", icon="person", right="person", listed=_never),
)
SCREENS = {screen.path: screen for screen in _LISTED}
"""Every page by its path, in the navigation's order."""
