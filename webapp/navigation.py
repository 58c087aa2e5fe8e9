"""The app's pages. Add a new one to this list."""

from segformer.webapp.screen import Screen
from segformer.webapp.visitor import Visitor


def _never(_: Visitor) -> bool:
    return False


_LISTED = (
    Screen("", "start", title="Segment", icon="auto_awesome", right="leader"),
    Screen(
        "queue",
        "campaign.queue",
        title="My work",
        icon="checklist",
        right="person",
        listed=lambda visitor: not visitor.person.is_local,
    ),
    Screen("library", "library.library", title="Library", icon="library_books", right="member"),
    Screen("essay", "essay", title="Essay", icon="article", right="member", listed=_never),
    Screen(
        "import",
        "transfer.importing",
        title="Import",
        icon="upload",
        right="leader",
        listed=lambda visitor: not visitor.is_demo,
    ),
    Screen("export", "transfer.export", title="Export", icon="download", right="member"),
    Screen("dashboard", "campaign.dashboard", title="Dashboard", icon="monitoring", right="leader", menu="Campaign"),
    Screen("project", "campaign.project", title="Set-up", icon="tune", right="leader", menu="Campaign"),
    Screen("people", "people", title="People", icon="group", right="admin", menu="Campaign"),
    Screen("backup", "transfer.backup", title="Backup", icon="backup", right="admin", menu="Campaign"),
    Screen("compare", "methods.compare", title="Compare methods", icon="compare_arrows", right="person", menu="Models"),
    Screen("evaluation", "methods.evaluation", title="Evaluation", icon="fact_check", right="leader", menu="Models"),
    Screen("judging", "methods.judging", title="Judging", icon="gavel", right="member", menu="Models"),
    Screen(
        "models",
        "methods.models",
        title="Fine-tuning",
        icon="school",
        right="leader",
        menu="Models",
        listed=lambda visitor: not visitor.is_demo,
    ),
    Screen("about", "about", title="About", icon="info", right="person"),
    Screen("account", "account", title="Account", icon="person", right="person", listed=_never),
)
SCREENS = {screen.path: screen for screen in _LISTED}
"""Every page by its path, in the navigation's order."""
