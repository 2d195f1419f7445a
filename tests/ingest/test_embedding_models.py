"""A space whose vectors came from an ONNX model, as releases up to 0.2.0 made them."""

import pytest

from kgstore import Settings, Store
from kgstore.errors import InputError
from kgstore.graph.rows import EmbeddingModel
from kgstore.inference.models import DEFAULT_MODEL, FORMER_DEFAULT_MODEL
from tests.chats import chat, graph_of
from tests.inference.tiny import EMBEDDER, save

FORMER = EmbeddingModel(FORMER_DEFAULT_MODEL, "afdb6f1a0e45b715d0bb9b11")
OLD = chat("old", "Ana: The veterinarian vaccinated our greyhound.", "Ben: I like tea.")
NEW = chat("new", "Cy: I took up kickboxing.")


@pytest.mark.parametrize("setting", [None, FORMER_DEFAULT_MODEL, DEFAULT_MODEL])
def test_the_former_defaults_space_goes_on_until_reindex_moves_it(store, other_store, driver, setting):
    store._space.record_model(FORMER)
    store.ingest(OLD)
    store = Store.open(store.space, driver=driver, settings=Settings(embedding_model=setting))
    summary = store.ingest(OLD, NEW)
    assert (summary.turns, summary.unchanged, store._space.embedding_model()) == (1, 2, FORMER)
    for question, conversation in (("dog shots", OLD), ("martial arts", NEW)):
        assert store.owner_view().search(question)[0].text == conversation.turns[0].text

    assert (store.reindex(), store.reindex()) == (3, 0)
    other_store.ingest(OLD, NEW)
    assert store._space.embedding_model().name == DEFAULT_MODEL
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_the_former_defaults_space_refuses_another_model(store, driver, tmp_path):
    store._space.record_model(FORMER)
    save(tmp_path, EMBEDDER)
    with pytest.raises(InputError, match="a different model"):
        Store.open(store.space, driver=driver, settings=Settings(embedding_model=str(tmp_path))).ingest(NEW)


def test_another_onnx_models_space_says_what_to_do_and_that_works(store, driver, tmp_path):
    store.ingest(OLD)
    (export := tmp_path / "export").mkdir()
    (export / "model.onnx").touch()
    store._space.record_model(EmbeddingModel(str(export), "0" * 24))
    for attempt in (lambda: store.ingest(NEW), lambda: store.owner_view().search("tea"), store.reindex):
        with pytest.raises(InputError, match=r"KGSTORE_EMBEDDING_MODEL.*ONNX.*kgstore reindex"):
            attempt()
    save(original := tmp_path / "original", EMBEDDER)
    settings = Settings(embedding_model=str(original))
    assert Store.open(store.space, driver=driver, settings=settings).reindex() == 2
    assert store.owner_view().search("tea")[0].text == "I like tea."


def test_a_model_that_has_safetensors_beside_its_onnx_file_needs_only_a_reindex(store, tmp_path):
    store.ingest(OLD)
    save(tmp_path, EMBEDDER)
    store._space.record_model(EmbeddingModel(str(tmp_path), "0" * 24))
    with pytest.raises(InputError, match=r"other weights of .* Run `kgstore reindex`"):
        store.ingest(NEW)
    assert (store.reindex(), store.ingest(NEW).turns) == (2, 1)
