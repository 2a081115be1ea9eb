import subprocess
import sys

import pytest

from tests.daemon.posts import records, write
from topicd.daemon.cli import COMMANDS
from topicd.daemon.cli.feed import FEEDS

COMMAND_LINES = [[name] for name in COMMANDS if name != "feed"] + [["feed", name] for name in FEEDS]
SLOW = {"numba", "numpy", "kafka", "alembic", "starlette"}


def imported(*arguments, cwd):
    command = [sys.executable, "-X", "importtime", "-m", "topicd.daemon.cli", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.mark.parametrize("command", COMMAND_LINES, ids=" ".join)
def test_every_command_has_examples(cli, command):
    assert f"topicd {' '.join(command)}" in cli(*command, "--help").partition("Example")[2]


def test_help_and_reading_import_nothing_slow(cli, tmp_path):
    modules = imported("--help", cwd=tmp_path)
    assert "click" in modules and not modules & (SLOW | {"sqlalchemy"})
    cli("replay", write(tmp_path / "posts.jsonl", records(50)))
    for command in (["top"], ["search", "comet"]):
        assert not imported(*command, cwd=tmp_path) & SLOW


def test_a_misspelt_command_gets_a_suggestion(refused):
    assert "replay" in refused("repaly")


def test_a_shell_can_complete_commands_and_flags(cli, topicd):
    assert "_TOPICD_COMPLETE" in cli("completion", "zsh")
    typed = {"_TOPICD_COMPLETE": "bash_complete", "COMP_WORDS": "topicd replay --wi", "COMP_CWORD": "2"}
    assert topicd(env=typed).stdout.split() == ["plain,--window"]
