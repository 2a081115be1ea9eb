"""The installed `topicd` command, run as a user would run it."""

import os
import subprocess
import sysconfig
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from .process import Server, http_get

TOPICD = Path(sysconfig.get_path("scripts"), "topicd")


class Topicd:
    """Runs commands in `directory`, untouched by the caller's own TOPICD_* settings."""

    def __init__(self, directory):
        self.directory = directory
        self._daemons = []

    def __call__(self, *arguments, check=True, input=None, env=None, timeout=280):
        """Run a command to its end, and return the `CompletedProcess`. With `check`, it must succeed."""
        done = subprocess.run(
            [TOPICD, *map(str, arguments)],
            input=input or "",
            capture_output=True,
            text=True,
            timeout=timeout,
            **self._options(env),
        )
        assert not (check and done.returncode), f"topicd exited with code {done.returncode}:\n{done.stderr}"
        return done

    def start(self, *arguments, env=None, wait=True, wrapper=()):
        """Start a command that takes `--listen`, on a free port. With `wait`, return once it answers HTTP.

        `wrapper` is a command that sets something up and then executes its arguments.
        """
        daemon = Daemon(arguments, self._options(env), wrapper)
        self._daemons.append(daemon)
        return daemon.start(wait)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for daemon in self._daemons:
            daemon.close()

    def _options(self, env):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TOPICD_")}
        return {"cwd": self.directory, "env": inherited | {"TOPICD_THREADS": "1"} | (env or {})}


class Daemon(Server):
    """`topicd run`, `serve` or `demo --live`."""

    def __init__(self, arguments, options, wrapper):
        super().__init__()
        self.arguments = list(arguments)
        self.url = f"http://{self.address}"
        self._options = options
        self._wrapper = wrapper

    def command(self):
        return [*self._wrapper, TOPICD, *map(str, self.arguments), "--listen", self.address]

    def popen_options(self):
        return self._options

    def answers(self):
        return self.get("/healthz")[0] is not None

    def ready(self):
        return self.get("/readyz")[0] == 200

    def get(self, path):
        """The status and the body. The status is None if nothing answers."""
        return http_get(self.url + path)

    def metric(self, name, **labels):
        """The sum of the samples of `topicd_<name>` that have these labels, or 0 if there is none."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
            if sample.name == f"topicd_{name}" and labels.items() <= sample.labels.items()
        )
