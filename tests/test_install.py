"""topicd as a user installs it: not editable, and away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.servers import program

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("daemon", "models", "storage")
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
# With the test environment's own setuptools and libraries, so that no test needs the network.
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TOPICD_", "GIT_"))}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {path.relative_to(folder).as_posix() for path in paths if path.is_file() and "__pycache__" not in path.parts}


def lend_kernels(installed):
    """Saves compiling again what other tests have compiled. numba checks that the source is the same."""
    for path in (ROOT / "models").rglob("*.nb[ci]"):
        shutil.copy(path, installed / path.relative_to(ROOT))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The source as it is now, committed to a repository of its own."""
    git = program("git", install="apt-get install git")
    folder = tmp_path_factory.mktemp("repository")
    for name in [*files(ROOT), "pyproject.toml", "README.md", "LICENSE", ".gitignore"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--message=source"]):
        run(git, *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", *OFFLINE, repository, cwd=folder)
    return next(folder.glob("topicd-*.whl"))


def test_the_wheel_has_every_module_and_data_file_and_nothing_outside_topicd(wheel, repository):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {f"topicd/{name}" for name in files(repository)}


def test_the_demo_runs_when_installed_from_a_wheel_or_a_git_url(wheel, repository, tmp_path):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    libraries = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    # A plain path brings the libraries, but not the hook by which the editable install finds the checkout.
    (libraries / "libraries.pth").write_text("\n".join(path for path in sys.path if path.endswith("-packages")))
    for source in (wheel, f"git+{repository.as_uri()}"):
        shutil.rmtree(libraries / "topicd", ignore_errors=True)
        run(*PIP, "--python", venv, "install", "--ignore-installed", *OFFLINE, source, cwd=tmp_path)
        where = run(venv / "bin" / "python", "-c", "import topicd.daemon as it; print(it.__file__)", cwd=tmp_path)
        assert Path(where.strip()).is_relative_to(libraries)
        lend_kernels(libraries / "topicd")
        assert "coffee" in run(venv / "bin" / "topicd", "demo", "--threads", "1", cwd=tmp_path).lower()
