"""Every download, by its real client, against a mirror on the loopback."""

import asyncio
import hashlib
import pickle
import shutil
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
import trustme

from kgstore.downloads.cache import Download, fetch_once
from kgstore.downloads.conda import fetch_environment, fetch_package
from kgstore.downloads.hub import HubFiles, fetch_files
from kgstore.errors import InputError, SetupError
from kgstore.language.extraction.extractor import Extractor
from kgstore.local import jars
from kgstore.progress import silent
from tests.mirror import Mirror, conda_channel, hide_download_settings

MIRRORS = ("KGSTORE_MAVEN_MIRROR", "KGSTORE_CONDA_FORGE_MIRROR", "HF_ENDPOINT")
CHANNEL = conda_channel()
PACKAGE = "noarch/openjdk-21.0-0.tar.bz2"
FILES = CHANNEL | {"/org/x/y/1/y-1.jar": b"jar", "model.safetensors": b"model"}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


# For each kind of download, a function that fills a folder, and a file that it should put there.
DOWNLOADS = {
    "jars": (
        partial(fetch_once, download=Download("jars", partial(jars._fill, {"org.x:y:1": sha256(b"jar")}))),
        "org.x.y-1.jar",
    ),
    "java": (partial(fetch_environment, what="Java", spec="openjdk 21.*"), "release"),
    "parser": (
        partial(
            fetch_package, what="it", package=PACKAGE, sha256=sha256(CHANNEL[f"/{PACKAGE}"]), megabytes=1
        ),
        "release",
    ),
    "model": (
        partial(
            fetch_files,
            files=HubFiles("a/b", "main", ["model.safetensors"]),
            megabytes=1,
            finish=partial(shutil.copytree, dirs_exist_ok=True),
        ),
        "model.safetensors",
    ),
}
every_download = pytest.mark.parametrize("kind", DOWNLOADS)


def fetch(kind, cache):
    download, file = DOWNLOADS[kind]
    return download(cache / kind, progress=silent) / file


def folders(cache):
    return sorted(path.name for path in cache.iterdir() if path.is_dir())


@pytest.fixture
def serve(monkeypatch, tmp_path_factory):
    """Points every download at a mirror, and hides this machine's own settings."""
    hide_download_settings(monkeypatch, tmp_path_factory.mktemp("hub"))

    def serve(mirror):
        mirror.files = dict(FILES)
        for name in MIRRORS:
            monkeypatch.setenv(name, mirror.url)
        return mirror

    return serve


@pytest.fixture
def mirror(serve):
    with serve(Mirror()) as mirror:
        yield mirror


@pytest.fixture
def authority(serve, tmp_path_factory):
    """The certificate of the authority that signed the mirror's."""
    authority, path = trustme.CA(), tmp_path_factory.mktemp("authority") / "authority.pem"
    authority.cert_pem.write_to_path(path)
    with serve(Mirror(authority.issue_cert("127.0.0.1"))):
        yield path


@every_download
def test_a_download_uses_its_mirror_and_trusts_ssl_cert_file(kind, authority, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    assert fetch(kind, tmp_path).read_bytes() in (b"jar", b"21", b"model")
    assert folders(tmp_path) == [kind]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system's store is no folder.")
@every_download
def test_the_systems_certificates_are_trusted_beside_ssl_cert_file(kind, authority, monkeypatch, tmp_path):
    subprocess.run(["openssl", "rehash", authority.parent], check=True)
    monkeypatch.setenv("SSL_CERT_DIR", str(authority.parent))
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "other.pem"))
    assert fetch(kind, tmp_path).is_file()


@pytest.mark.slow
@every_download
def test_an_unknown_authority_is_refused(kind, authority, tmp_path):
    with pytest.raises(SetupError, match="SSL_CERT_FILE"):
        fetch(kind, tmp_path)


@pytest.mark.slow
@every_download
def test_a_download_that_stalls_is_timed_out(kind, mirror, monkeypatch, tmp_path):
    mirror.stalls = True
    monkeypatch.setenv("KGSTORE_DOWNLOAD_TIMEOUT", "2")
    with pytest.raises(SetupError, match="nothing arrived for 2 seconds"):
        fetch(kind, tmp_path)
    assert folders(tmp_path) == []


@pytest.mark.slow
@every_download
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_download_ends_with_its_caller(kind, stop, mirror, tmp_path):
    mirror.stalls = True
    code = "import pickle, sys; pickle.load(sys.stdin.buffer)()"
    with psutil.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE) as caller:
        pickle.dump(partial(DOWNLOADS[kind][0], tmp_path / kind, progress=silent), caller.stdin)
        caller.stdin.close()
        assert mirror.stalled.wait(60)
        (child,) = caller.children()
        caller.send_signal(stop)
        assert caller.wait(30) == -stop
    child.wait(30)
    assert kind not in folders(tmp_path)


@pytest.mark.parametrize("kind", ["parser", "model"])
def test_a_mirror_on_the_loopback_is_not_proxied(kind, mirror, monkeypatch, tmp_path):
    with Mirror() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert (fetch(kind, tmp_path).is_file(), proxy.paths) == (True, [])


@pytest.mark.parametrize("kind", ["jars", "java", "parser"])
def test_a_mirrors_password_is_sent_and_never_shown(kind, mirror, monkeypatch, tmp_path):
    mirror.files = {"": 403}
    for name in MIRRORS:
        monkeypatch.setenv(name, mirror.url.replace("//", "//me:hunter2@"))
    with pytest.raises(SetupError, match="Cannot fetch") as raised:
        fetch(kind, tmp_path)
    assert "hunter2" not in str(raised.value)
    assert mirror.logins == {"Basic bWU6aHVudGVyMg=="}


@pytest.mark.parametrize("name", ["KGSTORE_CONDA_FORGE_MIRROR", "KGSTORE_DOWNLOAD_TIMEOUT", "SSL_CERT_FILE"])
def test_an_unusable_setting_is_named(name, mirror, monkeypatch, tmp_path):
    monkeypatch.setenv(name, "nonsense")
    with pytest.raises(InputError, match=f"^{name} is not"):
        fetch("parser", tmp_path)


def test_a_parser_with_another_checksum_is_refused_even_inside_an_event_loop(mirror, monkeypatch, tmp_path):
    async def start():
        Extractor(tmp_path)

    monkeypatch.setattr("kgstore.language.extraction.parsing.parser._PACKAGE", PACKAGE)
    with pytest.raises(SetupError, match="does not match its checksum"):
        asyncio.run(start())
    assert folders(tmp_path) == []
