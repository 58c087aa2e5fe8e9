import pytest

from benchmarks.harness.timing import run_python


@pytest.mark.slow
def test_the_peak_memory_of_a_process_is_its_own_and_not_the_benchmarks(tmp_path):
    held = b"x" * 200_000_000
    assert 50 < run_python(tmp_path, "-c", "b'x' * 50_000_000").peak_mb < 100
    del held


@pytest.mark.slow
def test_a_process_that_fails_ends_the_benchmark(tmp_path):
    with pytest.raises(SystemExit, match="failed"):
        run_python(tmp_path, "-c", "raise SystemExit(3)")
