import os

import pytest

from topicd.daemon.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in this process and in `tmp_path`. Returns all that it printed."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("TOPICD_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TOPICD_THREADS", "1")

    def run(*arguments):
        main([str(each) for each in arguments])
        captured = capsys.readouterr()
        return captured.out + captured.err

    return run


@pytest.fixture
def refused(cli, capsys):
    """Runs a command that must fail with one line, and returns the line."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            cli(*arguments)
        [line] = capsys.readouterr().err.splitlines()
        assert exit.value.code in (1, 2) and line.startswith("topicd: ")
        return line

    return run
