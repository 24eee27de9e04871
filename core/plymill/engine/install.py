"""Installing the official Stockfish. Only `plymill engine install` runs this."""

import hashlib
import platform
import shutil
import tarfile
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import httpx

from plymill.engine.locate import Installation
from plymill.engine.process import Engine
from plymill.model.errors import EngineError, SetupError, UnavailableError
from plymill.planning.unit import EngineId

RELEASE = 19
RELEASE_URL = f"https://github.com/official-stockfish/Stockfish/releases/download/sf_{RELEASE}"
# Several times any archive's size. It stops a wrong address from filling the disk.
MAX_ARCHIVE_BYTES = 500 << 20
SILENCE_SECONDS = 30.0

#: Takes the bytes received so far, and the whole size if the server gave it.
OnProgress = Callable[[int, int | None], None]


@dataclass(frozen=True, slots=True)
class Build:
    """One platform's binary. It picks its instruction set when it starts."""

    name: str
    sha256: str

    @property
    def archive(self) -> str:
        return f"{self.name}.tar.gz"

    @property
    def member(self) -> str:
        return f"stockfish/{self.name}"


_MACOS = Build(
    "stockfish-macos-universal",
    "a1f0e3bcc5a6927a11fe6fc8e54a779754645f3c2bae2cf13420fd1957adaa77",
)
BUILDS = {
    ("Linux", "x86_64"): Build(
        "stockfish-linux-x86-64-universal",
        "9defc0d4e55d49c65a6d042f3e571a39fcea499ade6dbe741b53b8c65e03611f",
    ),
    ("Linux", "aarch64"): Build(
        "stockfish-linux-arm64-universal",
        "fe26cfd1d9db4c8af3d21e24d9ff34cacb31c1f940085a7583da11796f2bac01",
    ),
    ("Darwin", "x86_64"): _MACOS,
    ("Darwin", "arm64"): _MACOS,
}


def official_build() -> Build | None:
    """Return the release's build for this machine, if it has one."""
    return BUILDS.get((platform.system(), platform.machine()))


def install(
    build: Build,
    source: str,
    path: Path,
    on_progress: OnProgress = lambda _done, _total: None,
    *,
    answer_seconds: float = SILENCE_SECONDS,
) -> Installation:
    """Fetch *build* from the folder at the URL *source*, and put its binary at *path*.

    What was at *path* stays there until the new engine has been verified and has started.
    """
    try:
        # The first is the data folder, which is private.
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        # Beside the target, so that the last step is a rename.
        with tempfile.TemporaryDirectory(prefix=".install-", dir=path.parent) as folder:
            archive, binary = Path(folder, build.archive), Path(folder, path.name)
            _download(f"{source.rstrip('/')}/{build.archive}", archive, on_progress, answer_seconds)
            _verify(archive, build.sha256)
            _unpack(archive, build.member, binary)
            identity = _try_out(binary)
            binary.replace(path)
    except OSError as error:
        raise SetupError(f"Cannot install to {path}: {error.strerror}.") from error
    return Installation(path, identity)


def _download(url: str, target: Path, on_progress: OnProgress, answer_seconds: float) -> None:
    try:
        with (
            httpx.Client(
                follow_redirects=True, timeout=max(SILENCE_SECONDS, answer_seconds)
            ) as http,
            closing(_ask(http, url, answer_seconds)) as response,
            target.open("wb") as file,
        ):
            if not response.is_success:
                raise UnavailableError(
                    f"{url} answered {response.status_code} {response.reason_phrase}."
                )
            size = response.headers.get("Content-Length", "")
            # Raw, because some servers label a .gz file as a compressed transfer.
            for chunk in response.iter_raw():
                file.write(chunk)
                if file.tell() > MAX_ARCHIVE_BYTES:
                    raise SetupError(f"{url} is far too big to be Stockfish.")
                on_progress(file.tell(), int(size) if size.isdecimal() else None)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise UnavailableError(f"Cannot download {url}: {str(error).rstrip('.')}.") from error


def _ask(http: httpx.Client, url: str, seconds: float) -> httpx.Response:
    """httpx's time-outs apply to each address and redirect anew, and not to looking up a name."""
    answer: Future[httpx.Response] = Future()

    def ask() -> None:
        try:
            answer.set_result(http.send(http.build_request("GET", url), stream=True))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(seconds)
    except TimeoutError:
        raise httpx.TimeoutException(f"no answer in {seconds:g} seconds") from None


def _verify(archive: Path, expected: str) -> None:
    with archive.open("rb") as file:
        actual = hashlib.file_digest(file, "sha256").hexdigest()
    if actual != expected:
        raise SetupError(
            f"The download is not the official {archive.name}: its SHA-256 is {actual}, "
            f"not {expected}. Nothing was installed."
        )


def _unpack(archive: Path, name: str, target: Path) -> None:
    """Copy out one regular file. The archive chooses no path, mode or link."""
    try:
        with tarfile.open(archive, "r:gz") as tar:
            member = next((each for each in tar if each.name == name and each.isreg()), None)
            content = member and tar.extractfile(member)
            if not content:
                raise SetupError(f"{archive.name} holds no file {name}.")
            with target.open("wb") as file:
                shutil.copyfileobj(content, file)
    except (tarfile.TarError, EOFError) as error:
        raise SetupError(f"{archive.name} cannot be unpacked: {error}.") from error
    target.chmod(0o755)


def _try_out(binary: Path) -> EngineId:
    try:
        with closing(Engine(binary)) as engine:
            return engine.identity
    except EngineError as error:
        raise SetupError(
            f"The official Stockfish does not run on this machine: {error}. Nothing was installed."
        ) from error
