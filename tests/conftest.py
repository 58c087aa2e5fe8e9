import os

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


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a data folder of its own, and never touches the developer's database."""
    folder = tmp_path / "home"
    monkeypatch.setenv("SEGFORMER_HOME", str(folder))
    monkeypatch.delenv("DATABASE_URL", raising=False)
    return folder
