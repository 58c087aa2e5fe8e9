"""A process that writes an output is ended by a signal. Its draft can hold real names, and must not get published."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from segformer.corpus import outputs
from segformer.corpus.errors import MachineError
from segformer.corpus.outputs import check_output, staging_folder

WRITER = """
import signal, sys
from pathlib import Path
from segformer.corpus.outputs import staging_folder

signal.signal(signal.SIGHUP, getattr(signal, sys.argv[2]))
with staging_folder(Path(sys.argv[1]), overwrite=True) as draft:
    (draft / "slow.txt").write_text("real names")
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def published(tmp_path, home):
    home.mkdir()
    (folder := tmp_path / "repository" / "corpus").mkdir(parents=True)
    return folder


def start_writing(folder, on_hangup="SIG_DFL"):
    command = [sys.executable, "-c", WRITER, folder, on_hangup]
    writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2])
    assert writer.stdout.readline() == b"\n"
    return writer


def write(folder):
    with staging_folder(folder, overwrite=True) as draft:
        (draft / "essays.txt").write_text("pseudonyms")


def everything_in(folder):
    return sorted(each.relative_to(folder).as_posix() for each in folder.rglob("*"))


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_nothing_stays_in_or_beside_the_folder(published, home, number):
    with start_writing(published) as writer:
        writer.send_signal(number)
        assert writer.wait() == -number
    assert everything_in(published.parent) == ["corpus"]
    assert bool(everything_in(home)) == (number == signal.SIGKILL)
    write(published)
    assert (everything_in(published), everything_in(home)) == (["essays.txt"], [])


def test_a_writer_under_nohup_survives_a_hangup_and_another_writers_cleaning(published):
    with start_writing(published, on_hangup="SIG_IGN") as writer:
        writer.send_signal(signal.SIGHUP)
        write(published)
    assert (writer.returncode, everything_in(published)) == (0, ["essays.txt", "slow.txt"])


@pytest.mark.parametrize("run", [write, lambda folder: check_output(folder, overwrite=False)])
def test_what_an_earlier_release_left_is_deleted_and_the_users_own_folder_is_not(published, run):
    for name in ("corpus/.unfinished-a1b2_3d4/corpus", ".unfinished-z9y8x7w6/corpus", ".unfinished-chapters/one"):
        (published.parent / name).mkdir(parents=True)
        (published.parent / name / "text").write_text("real names")
    run(published)
    assert [each.name for each in published.parent.rglob(".unfinished-*")] == [".unfinished-chapters"]


@pytest.fixture
def on_another_disk(published, monkeypatch):
    """The folder is a mounted volume: nothing can be renamed into it."""

    def replace(source, target, replace=Path.replace):
        if source.is_relative_to(published) != target.is_relative_to(published):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", replace)


def test_a_folder_on_another_disk_gets_nothing_until_the_output_is_whole(published, home, on_another_disk):
    with staging_folder(published, overwrite=False) as draft:
        (draft / "train").mkdir()
        (draft / "train" / "a.txt").write_text("a")
        assert everything_in(published) == []
    assert (everything_in(published), everything_in(home)) == (["train", "train/a.txt"], [])


def test_the_disk_that_is_full_is_named(published, home, on_another_disk):
    with pytest.raises(MachineError, match=f"{home}, which is full"), staging_folder(published, overwrite=False):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_work_can_be_exported_to_another_disk_when_this_one_is_full(published, on_another_disk, monkeypatch):
    monkeypatch.setattr(outputs, "_private_place", lambda _: None)
    write(published)
    assert everything_in(published) == ["essays.txt"]


def test_files_in_a_teams_folder_belong_to_the_team(published):
    groups = {*os.getgroups(), *[12345] * (os.getuid() == 0)} - {os.getgid()} or pytest.skip("Needs a second group")
    os.chown(published, -1, team := min(groups))
    published.chmod(0o2775)
    write(published)
    assert (published / "essays.txt").stat().st_gid == team
