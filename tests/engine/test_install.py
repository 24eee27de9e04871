import hashlib
import io
import socket
import tarfile

import pytest

from plymill.engine import install as official
from plymill.engine.install import Build, install
from plymill.engine.locate import find_engine, installed_path
from plymill.engine.speed import unused_instruction_set
from plymill.model.errors import SetupError, UnavailableError
from plymill.settings import Settings
from tests.engine.mirror import NAME, archive_of, engine_script, serving

MEMBER = f"stockfish/{NAME}"


@pytest.fixture
def path(tmp_path):
    """Where to install, with an older engine in place."""
    path = installed_path(Settings(data_dir=tmp_path))
    path.parent.mkdir()
    path.write_text("the old engine")
    return path


def install_from(archive, path, sha256=None, **how):
    build = Build(NAME, sha256 or hashlib.sha256(archive).hexdigest())
    progress = []
    with serving(archive, **how) as url:
        installed = install(build, url, path, lambda *step: progress.append(step))
    return installed, progress


def assert_untouched(path):
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "the old engine"


def test_the_installed_engine_is_the_one_found_afterwards(path, tmp_path):
    archive = archive_of({MEMBER: engine_script()})

    installed, progress = install_from(archive, path)

    assert installed == find_engine(Settings(data_dir=tmp_path, engine=None))
    assert installed.path == path
    assert installed.identity.name.startswith("Stockfish")
    assert progress[-1] == (len(archive), len(archive))


def test_nothing_but_the_binary_leaves_the_archive(path, tmp_path):
    strays = dict.fromkeys(["../stray", "../../stray", f"{tmp_path}/stray", "stockfish/x"], b"!")

    install_from(archive_of({**strays, MEMBER: engine_script()}), path)

    assert sorted(tmp_path.rglob("*")) == [path.parent, path]
    assert path.stat().st_mode & 0o7777 == 0o755


def test_a_wrong_sum_installs_nothing(path):
    with pytest.raises(SetupError, match=r"its SHA-256 is \w{64}, not 0{64}"):
        install_from(archive_of({MEMBER: engine_script()}), path, sha256="0" * 64)

    assert_untouched(path)


def link_in_place_of_the_binary():
    link = tarfile.TarInfo(MEMBER)
    link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        tar.addfile(link)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("archive", "complaint"),
    [
        pytest.param(b"<html>", "cannot be unpacked", id="no archive"),
        pytest.param(archive_of({"README": b"!"}), "holds no file", id="no binary"),
        pytest.param(link_in_place_of_the_binary(), "holds no file", id="a link"),
        pytest.param(archive_of({MEMBER: b"\0\1\2"}), "does not run", id="not runnable"),
    ],
)
def test_an_unusable_archive_installs_nothing(path, archive, complaint):
    with pytest.raises(SetupError, match=complaint):
        install_from(archive, path)

    assert_untouched(path)


@pytest.mark.parametrize(
    ("how", "complaint"),
    [({"status": 404}, "answered 404 Not Found"), ({"missing_bytes": 10}, "Cannot download")],
)
def test_a_failed_download_installs_nothing(path, how, complaint):
    with pytest.raises(UnavailableError, match=complaint):
        install_from(archive_of({MEMBER: engine_script()}), path, **how)

    assert_untouched(path)


def test_a_server_that_is_down_is_named(path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(UnavailableError, match=f"Cannot download {url}/"):
            install(Build(NAME, ""), url, path)


def test_an_endless_download_is_stopped(path, monkeypatch):
    monkeypatch.setattr(official, "MAX_ARCHIVE_BYTES", 1000)

    with pytest.raises(SetupError, match="too big"):
        install_from(bytes(5000), path)

    assert_untouched(path)


def test_a_folder_that_cannot_be_made_is_named(path):
    with pytest.raises(SetupError, match=f"Cannot install to {path}"):
        install_from(b"", path / "stockfish")


@pytest.mark.parametrize(
    ("flags", "built_for", "unused"),
    [
        ("sse2 ssse3 avx2", "64bit SSE2", "AVX2"),
        ("sse2 ssse3 avx2", "64bit BMI2 AVX2 SSE41 SSSE3 SSE2 POPCNT", None),
        ("sse2 ssse3", "64bit SSE2", "SSSE3"),
        ("fp asimd", "64bit NEON", None),
        ("sse2 ssse3 avx2", "", None),
    ],
)
def test_a_build_is_slow_if_it_ignores_the_cpus_best_vectors(tmp_path, flags, built_for, unused):
    cpu_info = tmp_path / "cpuinfo"
    cpu_info.write_text(f"processor\t: 0\nflags\t\t: {flags}\n")

    assert unused_instruction_set(tuple(built_for.split()), cpu_info) == unused
