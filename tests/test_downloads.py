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

from kgstore import Conversation, Settings, Store, Turn
from kgstore.downloads.cache import Download, fetch_once
from kgstore.downloads.conda import fetch_environment, fetch_package
from kgstore.downloads.hub import fetch_files
from kgstore.errors import InputError, SetupError
from kgstore.inference.models import Models
from kgstore.inference.weights import DEFAULT_MODEL, find_weights
from kgstore.language.extraction.extractor import Extractor
from kgstore.local import jars
from kgstore.progress import silent
from tests.mirror import Mirror, conda_channel, hide_download_settings

MIRRORS = ("KGSTORE_MAVEN_MIRROR", "KGSTORE_CONDA_FORGE_MIRROR", "HF_ENDPOINT")
CHANNEL = conda_channel()
PACKAGE = "noarch/openjdk-21.0-0.tar.bz2"
BEST, LESSER = "onnx/model_quantized.onnx", "onnx/model.onnx"
FILES = CHANNEL | {"/org/x/y/1/y-1.jar": b"jar", "tokenizer.json": b"{}", BEST: b"best", LESSER: b"lesser"}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


# Each takes a folder, and comes with a file that it should put there.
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
    "model": (partial(fetch_files, repository="a/b", revision="main", files=[BEST]), BEST),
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
    assert fetch(kind, tmp_path).read_bytes() in (b"jar", b"21", b"best")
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
    code = "import pickle, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)"
    code += "; pickle.load(sys.stdin.buffer)()"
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


@pytest.mark.parametrize("model", [DEFAULT_MODEL, "a/b"])
def test_a_hub_that_fails_is_not_taken_for_a_missing_file(model, mirror, tmp_path):
    mirror.files[BEST] = 403  # The client reports it as it does a 503, but without half a minute of retries.
    with pytest.raises(SetupError, match="403"):
        find_weights(model, tmp_path, silent)
    mirror.files[BEST] = b"best"
    assert find_weights(model, tmp_path, silent).file.read_bytes() == b"best"


def test_only_a_model_that_is_not_pinned_may_lack_the_best_weights(mirror, tmp_path):
    del mirror.files[BEST]
    assert find_weights("a/b", tmp_path, silent).file.read_bytes() == b"lesser"
    with pytest.raises(SetupError, match=f"has no {BEST}"):
        find_weights(DEFAULT_MODEL, tmp_path, silent)


def test_a_cache_with_lesser_weights_heals_and_each_space_keeps_its_own(
    store, other_store, driver, request, monkeypatch, tmp_path
):
    def opened(space, cache):
        return Store.open(space, driver=driver, settings=Settings(cache=cache))

    def chat(*names):
        turns = [Turn(speaker=name, text="I like tea.", assertions=[(name, "like", "tea")]) for name in names]
        return Conversation(id=names[0], turns=turns)

    store.ingest(chat("Ana"))
    parser = Models(Settings().cache).extractor()  # The mirror has only the embedder.
    monkeypatch.setattr(Models, "extractor", lambda _: parser)
    place = f"embedding/{DEFAULT_MODEL.replace('/', '--')}"
    poisoned = shutil.copytree(Settings().cache / place, tmp_path / "poisoned" / place)
    best = (poisoned / BEST).read_bytes()
    lesser = best + b"\x32\x01x"  # A doc string: another file, and still a model.
    (poisoned / BEST).rename(poisoned / LESSER).write_bytes(lesser)
    mirror = request.getfixturevalue("mirror")
    mirror.files = {"tokenizer.json": (poisoned / "tokenizer.json").read_bytes(), BEST: best, LESSER: lesser}
    with monkeypatch.context() as patch:  # As 0.1.0 filled a space from that cache.
        patch.setattr("kgstore.inference.weights._NAMES", (LESSER,))
        opened(other_store.space, shutil.copytree(tmp_path / "poisoned", tmp_path / "old")).ingest(
            chat("Ana")
        )

    assert opened(other_store.space, tmp_path / "poisoned").owner_view().ask("Who likes tea?").answer == "Ana"
    assert mirror.paths == []
    assert opened(store.space, tmp_path / "poisoned").owner_view().ask("Who likes tea?").answer == "Ana"
    assert find_weights(DEFAULT_MODEL, tmp_path / "poisoned", silent).file.read_bytes() == best
    assert opened(other_store.space, tmp_path / "empty").ingest(chat("Ben")).turns == 1
    assert opened(other_store.space, tmp_path / "poisoned").reindex() == 2
