"""Models from a folder or from a hub on the loopback."""

import re

import pytest

from kgstore import Settings
from kgstore.errors import InputError, SetupError
from kgstore.inference.answering import Reranker
from kgstore.inference.checkpoint_files import FILES
from kgstore.inference.checkpoints import EMBEDDING, FINDING_SPANS, RERANKING, WRITING, converted
from kgstore.inference.models import Models
from kgstore.progress import silent
from tests.chats import chat
from tests.inference.tiny import EMBEDDER, RERANKER, SPANS, WRITER, save
from tests.mirror import Mirror, hide_download_settings

ARCHITECTURES = {RERANKING: RERANKER, FINDING_SPANS: SPANS, WRITING: WRITER}


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "model", RERANKER)
    return tmp_path / "model"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    hide_download_settings(monkeypatch, tmp_path / "hub")
    with Mirror() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        yield hub


def publish(hub, name, folder, revision="main"):
    hub.files |= {f"/{name}/resolve/{revision}/{file}": (folder / file).read_bytes() for file in FILES}


def kept(cache):
    return [path for path in cache.glob("models-*/*") if path.is_dir()]


def relevance(ready):
    return Reranker(ready).relevance("where is ana", ["in lisbon"])


def test_a_folder_is_converted_once_and_again_when_its_model_is_replaced(folder, cache):
    first = converted(RERANKING, str(folder), cache, silent)
    assert converted(RERANKING, f"{folder}/../model", cache, progress=None) == first
    assert sorted(path.name for path in folder.iterdir()) == sorted(FILES)
    save(folder, RERANKER, seed=1)
    assert relevance(converted(RERANKING, str(folder), cache, silent)) != relevance(first)


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named_with_the_setting(folder, cache, name):
    (folder / name).unlink()
    with pytest.raises(InputError, match=rf"has no {name}\. Check KGSTORE_RERANKER_MODEL\.$"):
        converted(RERANKING, str(folder), cache, silent)


@pytest.mark.parametrize("task", [FINDING_SPANS, WRITING], ids=lambda task: task.setting)
def test_a_model_for_another_task_is_refused_even_if_it_was_converted_for_its_own(folder, cache, task):
    ready = converted(RERANKING, str(folder), cache, silent)
    with pytest.raises(
        InputError, match=rf"names {RERANKER}, where .*{task.architecture}.*{task.setting}\.$"
    ):
        converted(task, str(folder), cache, silent)
    assert kept(cache) == [ready]


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_named_in_one_line_and_leaves_nothing(folder, cache, name):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(InputError, match=rf"^Cannot use .*its {name} .*Check KGSTORE_RERANKER_MODEL\.$"):
        converted(RERANKING, str(folder), cache, silent)
    assert kept(cache) == []


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[]", "its config.json cannot be read"),
        ('{"architectures": null}', "names no architecture"),
        (f'{{"architectures": ["{RERANKER}"]}}', "its config.json has no 'vocab_size'"),
    ],
)
def test_a_config_that_lacks_something_is_refused(folder, cache, config, cause):
    (folder / "config.json").write_text(config, encoding="utf-8")
    with pytest.raises(InputError, match=rf"{cause}.*Check KGSTORE_RERANKER_MODEL\.$"):
        converted(RERANKING, str(folder), cache, silent)


@pytest.mark.parametrize("name", ["flan", "no/such/folder", "a b/c", "~no-such-user/model", "x" * 5_000])
def test_a_bad_name_is_refused_without_asking_the_hub(hub, cache, name):
    with pytest.raises(InputError, match=r"neither a folder nor a name like .*Check KGSTORE_ANSWER_MODEL\.$"):
        converted(WRITING, name, cache, silent)
    assert hub.paths == []


@pytest.mark.parametrize(("name", "revision"), [("a/b", "main"), (None, RERANKING.revision)])
def test_a_hubs_model_is_fetched_once_and_only_its_conversion_is_kept(hub, folder, cache, name, revision):
    publish(hub, name or RERANKING.default, folder, revision)
    ready = converted(RERANKING, name, cache, silent)
    assert relevance(ready) == relevance(converted(RERANKING, str(folder), cache, silent))
    assert not list(cache.rglob("*.safetensors"))
    hub.paths.clear()
    assert (converted(RERANKING, name, cache, silent), hub.paths) == (ready, [])


def test_a_hubs_model_that_is_missing_or_unsuitable_is_named_with_the_setting(hub, folder, cache):
    with pytest.raises(SetupError, match=r"a/b has no config\.json.*KGSTORE_SPAN_MODEL"):
        converted(FINDING_SPANS, "a/b", cache, silent)
    publish(hub, "a/b", folder)
    with pytest.raises(InputError, match=r"^Cannot use a/b: .*Check KGSTORE_SPAN_MODEL\.$"):
        converted(FINDING_SPANS, "a/b", cache, silent)
    assert kept(cache) == []


def test_a_conversion_by_an_earlier_release_is_neither_used_nor_removed(hub, folder, cache):
    earlier = cache / "answering" / f"{RERANKING.default.replace('/', '--')}@{RERANKING.revision}"
    earlier.mkdir(parents=True)
    publish(hub, RERANKING.default, folder, RERANKING.revision)
    assert kept(cache) == []
    assert [converted(RERANKING, None, cache, silent)] == kept(cache) != [earlier]
    assert earlier.is_dir()


def test_a_hub_that_fails_is_not_taken_for_a_missing_file(hub, folder, cache):
    save(folder, EMBEDDER)
    publish(hub, "a/b", folder)
    # The client reports a 403 as it does a 503, but without half a minute of retries.
    hub.files["1_Pooling/config.json"] = 403
    with pytest.raises(SetupError, match="403"):
        Models(cache).embedder("a/b")
    hub.files["1_Pooling/config.json"] = pooling = b'{"pooling_mode": "cls"}'
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_bytes(pooling)
    assert Models(cache).embedder("a/b").digest == Models(cache).embedder(str(folder)).digest


def test_an_onnx_export_is_refused_with_the_way_out(hub, folder, cache):
    publish(hub, "a/b", folder)
    del hub.files["/a/b/resolve/main/model.safetensors"]
    (folder / "model.safetensors").rename(folder / "model.onnx")
    way_out = r"has no model\.safetensors.*KGSTORE_EMBEDDING_MODEL.*ONNX.*`kgstore reindex`"
    for model, error in (("a/b", SetupError), (str(folder), InputError)):
        with pytest.raises(error, match=way_out):
            Models(cache).embedder(model)


def test_the_first_question_that_needs_the_models_tells_of_fetching_each(
    store, run, hub, cache, tmp_path, monkeypatch
):
    store.ingest(chat("c", "Ana: I like tea.", "Ben: The build broke because the disk was full."))
    embedder = converted(EMBEDDING, None, Settings().cache, silent)
    (cache / embedder.parent.name).mkdir(parents=True)
    for path in {*Settings().cache.iterdir(), embedder} - {embedder.parent}:
        (cache / path.relative_to(Settings().cache)).symlink_to(path)
    monkeypatch.setenv("KGSTORE_CACHE", str(cache))
    for task, architecture in ARCHITECTURES.items():
        save(tmp_path / architecture, architecture)
        publish(hub, task.default, tmp_path / architecture, task.revision)

    def told(*arguments):
        code, _, messages = run(*arguments, "--space", store.space)
        assert code == 0, messages
        return re.findall(r"Fetching (.*)…", messages)

    assert told("ask", "What does Ana like?") == told("search", "Why did the build break?") == []
    assert told("ask", "Why did the build break?") == [task.default for task in ARCHITECTURES]
    assert told("ask", "Why did the build break?") == []
