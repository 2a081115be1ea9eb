"""A throw-away PostgreSQL cluster."""

import itertools
import os
import secrets
import shutil
import signal
import subprocess
from pathlib import Path

import psycopg

from .process import Server, program


class Postgres(Server):
    """Asks for `user` and `password` as a real one would, so that tests can look for leaks of the password."""

    user = "topicd"
    # SIGTERM would wait for every client to leave.
    stop_signal = signal.SIGINT

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
        initdb = program("initdb", *debian, install="apt-get install postgresql, or brew install postgresql")
        super().__init__()
        self.password = secrets.token_hex(12)
        self.programs = Path(initdb).resolve().parent
        self._numbers = itertools.count(1)
        # PostgreSQL refuses to run as root.
        self._account = "nobody" if os.geteuid() == 0 else None
        if self._account:
            shutil.chown(self.directory, self._account)
        (self.directory / "password").write_text(self.password)
        (self.directory / "password").chmod(0o644)
        options = ["--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run(
            [initdb, "--pgdata=data", f"--username={self.user}", *options],
            stdout=subprocess.DEVNULL,
            check=True,
            **self.popen_options(),
        )

    def command(self):
        settings = ["--listen_addresses=127.0.0.1", f"--port={self.port}", "--unix_socket_directories="]
        # A zone other than UTC, so that code which relies on the server's zone fails here.
        return [self.programs / "postgres", "-D", "data", *settings, "--timezone=Asia/Kolkata"]

    def popen_options(self):
        return {"cwd": self.directory, "user": self._account}

    def answers(self):
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def url(self, database="postgres"):
        return f"postgresql+psycopg://{self.user}:{self.password}@{self.address}/{database}"

    def connect(self, database="postgres"):
        """A psycopg connection in autocommit mode."""
        return psycopg.connect(self.url(database).replace("+psycopg", ""), autocommit=True, connect_timeout=10)

    def create_database(self):
        """The SQLAlchemy URL of a new, empty database."""
        name = f"test_{next(self._numbers)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def close(self):
        # The quickest way out that leaves no shared memory behind.
        self.stop_signal = signal.SIGQUIT
        if self.running:
            self.stop()
        super().close()
