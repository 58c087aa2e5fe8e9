"""The app's pages. Add a new one to this list."""

from segformer.webapp.screen import Screen
from segformer.webapp.screens import about, account, essay, people, start
from segformer.webapp.screens.campaign import dashboard, project, queue
from segformer.webapp.screens.findings import findings, segments
from segformer.webapp.screens.library import library
from segformer.webapp.screens.methods import compare, evaluation, judging, models
from segformer.webapp.screens.transfer import backup, export, importing
from segformer.webapp.visitor import Visitor


def _never(_: Visitor) -> bool:
    return False


_LISTED = (
    Screen("", start.show, title="Segment", icon="auto_awesome", right="leader"),
    Screen(
        "queue",
        queue.show,
        title="My work",
        icon="checklist",
        right="person",
        listed=lambda visitor: not visitor.person.is_local,
    ),
    Screen("library", library.show, title="Library", icon="library_books", right="member"),
    # These two are tabs of the library.
    Screen("segments", segments.show, title="Segments", icon="segment", right="member", listed=_never),
    Screen("findings", findings.show, title="Findings", icon="insights", right="member", listed=_never),
    Screen("essay", essay.show, title="Essay", icon="article", right="member", listed=_never),
    Screen(
        "import",
        importing.show,
        title="Import",
        icon="upload",
        right="leader",
        listed=lambda visitor: not visitor.is_demo,
    ),
    Screen("export", export.show, title="Export", icon="download", right="member"),
    Screen("dashboard", dashboard.show, title="Dashboard", icon="monitoring", right="leader", menu="Campaign"),
    Screen("project", project.show, title="Set-up", icon="tune", right="leader", menu="Campaign"),
    Screen("people", people.show, title="People", icon="group", right="admin", menu="Campaign"),
    Screen("backup", backup.show, title="Backup", icon="backup", right="admin", menu="Campaign"),
    Screen("compare", compare.show, title="Compare methods", icon="compare_arrows", right="person", menu="Models"),
    Screen("evaluation", evaluation.show, title="Evaluation", icon="fact_check", right="leader", menu="Models"),
    Screen("judging", judging.show, title="Judging", icon="gavel", right="member", menu="Models"),
    Screen(
        "models",
        models.show,
        title="Fine-tuning",
        icon="school",
        right="leader",
        menu="Models",
        listed=lambda visitor: not visitor.is_demo,
    ),
    Screen("about", about.show, title="About", icon="info", right="person"),
    Screen("account", account.show, title="Account", icon="person", right="person", listed=_never),
)
SCREENS = {screen.path: screen for screen in _LISTED}
"""Every page by its path, in the navigation's order."""
