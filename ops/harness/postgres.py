"""A PostgreSQL server of our own, in a temporary folder."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from ops.harness.ports import spare_port
from plymill.cluster.listening import LOOPBACK

# Debian and Homebrew keep the server's programs off the PATH.
_HOMES = (
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_program(name: str) -> str:
    folders = [str(folder) for home in _HOMES for folder in sorted(Path("/").glob(home))]
    if found := shutil.which(name, path=os.pathsep.join([*reversed(folders), *os.get_exec_path()])):
        return found
    raise FileNotFoundError(f"PostgreSQL's {name} is not installed. `make test` installs it.")


class Postgres:
    def __init__(
        self,
        *,
        syncs: bool = False,
        address: str = LOOPBACK,
        disk: Path | None = None,
        connections: int = 100,
    ) -> None:
        """Only a crash of the whole machine could tell whether it *syncs*, and tests have none."""
        self._settings = f"-c fsync={syncs} -c max_connections={connections}"
        self._address = address
        self._folder = Path(tempfile.mkdtemp(prefix="plymill-postgres-", dir=disk))
        self._port = spare_port()
        self._password = secrets.token_hex(8)
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (self._folder / "password").write_text(self._password)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb",
            "-U",
            "plymill",
            "-A",
            "password",
            "--pwfile=password",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )
        (self._folder / "data/pg_hba.conf").write_text("host all all samenet password\n")
        self.start()

    def new_database(self, like: str = "/template1") -> str:
        """Return the URL of a new database: an empty one, or a copy of that at the URL *like*."""
        name = f"ledger_{secrets.token_hex(4)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self._url(name)

    def drop_database(self, url: str) -> None:
        """Files that have not reached the disk yet are deleted far more quickly."""
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def start(self) -> None:
        options = f"-p {self._port} -h {self._address} -k '' {self._settings}"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "-o", options)

    def processes(self) -> list[psutil.Process]:
        """Return the server and its children, or none if it is down."""
        with suppress(FileNotFoundError, IndexError, psutil.NoSuchProcess):
            pid = (self._folder / "data/postmaster.pid").read_text().split()[0]
            server = psutil.Process(int(pid))
            return [server, *server.children()]
        return []

    def crash(self) -> None:
        if self.processes():
            self._run("pg_ctl", "stop", "--mode", "immediate")

    def close(self) -> None:
        self.crash()
        shutil.rmtree(self._folder)

    def _execute(self, statement: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _url(self, database: str) -> str:
        return f"postgresql://plymill:{self._password}@{self._address}:{self._port}/{database}"

    def _run(self, program: str, *arguments: str) -> None:
        subprocess.run(
            [find_program(program), "-D", "data", *arguments],
            cwd=self._folder,
            user=self._user,
            # On macOS the server does not start without a valid locale.
            env=os.environ | {"LC_ALL": "C"},
            stdout=subprocess.DEVNULL,
            check=True,
        )
