import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.postgres", "tests.llm_server"]

# The default model is several times slower, so tests ask for it by name. Processes that tests start inherit this.
os.environ["SEGFORMER_ENGLISH_MODEL"] = "english-fast"
# Otherwise a probability's last digits would depend on the processor.
os.environ["SEGFORMER_PRECISION"] = "float32"
# No test may call the developer's own language model.
for name in [name for name in os.environ if name.startswith("SEGFORMER_LLM_")]:
    del os.environ[name]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=50, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SLOW = [
    Path(__file__).parent / name
    for name in (
        "annotations/backup/test_backups.py",
        "annotations/editor/test_life_of_an_essay.py",
        "annotations/storage/test_races.py",
        "browser",
        "cli/test_finetune.py",
        "cli/test_outputs.py",
        "cli/test_serve.py",
        "faults",
        "interface/test_package.py",
        "jobs/test_models.py",
        "model/checkpoints/test_shipped.py",
        "model/training",
        "releases",
        "rights/test_pages.py",
        "test_installing.py",
        "webapp/api/test_exporting.py",
    )
]
"""`make quick` leaves these out, and every test on PostgreSQL. Elsewhere, a slow test carries the mark itself."""
assert all(path.exists() for path in SLOW)


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by mark.
def pytest_collection_modifyitems(items):
    for item in items:
        is_on_postgresql = "postgres" in item.fixturenames or "postgresql" in item.name.partition("[")[2]
        if is_on_postgresql or any(map(item.path.is_relative_to, SLOW)):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a data folder of its own, and never touches the developer's database."""
    folder = tmp_path / "home"
    monkeypatch.setenv("SEGFORMER_HOME", str(folder))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    return folder
