"""A long turn is read to its end, and its passages come and go with it."""

import io

import pytest

from kgstore import Settings, Store
from kgstore.language.passages import passages
from tests.chats import chat, graph_of, rambling, without_markers
from tests.inference.tiny import EMBEDDER, save

FACT = "The veterinarian vaccinated our greyhound against rabies."
LONG, SHORTER = rambling(FACT), rambling(FACT, 15)
OTHER = chat("other", f"Cy: {rambling('That is all.', 20)}")


def notes(text):
    return chat("notes", "Ben: Any news?", f"Ana: {text}", "Ben: I like tea.")


def stored_passages(driver, store):
    query = "MATCH (passage:Passage {space: $space}) RETURN passage.text ORDER BY passage.kg_id"
    return [text for (text,) in driver.execute_query(query, space=store.space).records]


@pytest.mark.parametrize("text", ["rabies", "dog immunisation at an animal clinic"], ids=["words", "meaning"])
def test_a_fact_at_the_very_end_is_found_and_cited_by_its_passage(store, text):
    store.ingest(notes(rambling(FACT, 400)), chat("noise", *(f"Cy: Lunch {n} was late." for n in range(150))))
    best, *others = store.owner_view().search(text)
    assert (best.conversation, best.id, best.excerpt) == ("notes", "2", True)
    assert best.text == passages(rambling(FACT, 400))[-1]
    assert best.model_dump()["excerpt"] is True
    assert not any("excerpt" in source.model_dump() for source in others)


def test_a_turn_of_a_few_passages_is_cited_whole(store, driver):
    store.ingest(notes(SHORTER))
    best = store.owner_view().search("rabies")[0]
    assert (best.text, best.excerpt, len(stored_passages(driver, store))) == (SHORTER, False, 2)


@pytest.mark.parametrize(
    ("before", "after"),
    [(LONG, SHORTER), (LONG, FACT), (FACT, LONG), (SHORTER, LONG)],
    ids=["shorter", "short", "long", "longer"],
)
def test_an_edit_leaves_the_graph_of_a_fresh_ingest(store, other_store, driver, before, after):
    store.ingest(notes(before))
    store.owner_view().search("rabies")
    for target in (store, other_store):
        target.ingest(notes(after))
    assert graph_of(driver, store) == graph_of(driver, other_store)
    assert stored_passages(driver, store) == ([] if after == FACT else passages(after))
    assert store.owner_view().search("rabies") == other_store.owner_view().search("rabies")


@pytest.mark.parametrize(
    ("what", "kept"),
    [
        ({"conversation": "notes", "turn": "2"}, "13"),
        ({"conversation": "notes", "turn": "1"}, "23"),
        ({"speaker": "Ana"}, "13"),
        ({"conversation": "notes"}, ""),
    ],
    ids=["turn", "the turn before", "speaker", "conversation"],
)
def test_forgetting_leaves_the_graph_of_a_fresh_ingest(store, other_store, driver, what, kept):
    whole = notes(LONG)
    store.ingest(whole, OTHER)
    store.forget(**what)
    rest = whole.model_copy(update={"turns": tuple(turn for turn in whole.turns if turn.id in kept)})
    other_store.ingest(OTHER, *[rest] * bool(kept))
    assert without_markers(graph_of(driver, store)) == graph_of(driver, other_store)
    assert any(FACT in text for text in stored_passages(driver, store)) == ("2" in kept)


def test_forgetting_everything_leaves_no_passage_but_those_of_other_spaces(store, other_store, driver):
    for target in (store, other_store):
        target.ingest(notes(LONG))
    store.forget(everything=True)
    assert (graph_of(driver, store), stored_passages(driver, other_store)) == ({}, passages(LONG))


def test_reindex_replaces_passages_that_were_cut_otherwise(store, other_store, driver, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("kgstore.ingest.derive.VERSION", "old")
        patch.setattr("kgstore.language.passages.SIZE", 200)
        store.ingest(notes(LONG))
    assert len(stored_passages(driver, store)) > len(passages(LONG))
    assert store.reindex() == 3
    other_store.ingest(notes(LONG))
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_another_embedder_leaves_the_graph_of_a_fresh_ingest(store, new_store, driver, tmp_path):
    save(other := tmp_path / "model", EMBEDDER)
    settings = Settings(embedding_model=str(other))
    store.ingest(notes(LONG))
    driver.execute_query(
        "MATCH (passage:Passage {space: $space}) SET passage.vector = $stale, passage.word_signs = $stale",
        space=store.space,
        stale=b"of the old model",
    )
    changed, fresh = Store.open(store.space, driver=driver, settings=settings), new_store(settings=settings)
    assert changed.reindex() == 3
    fresh.ingest(notes(LONG))
    assert graph_of(driver, changed) == graph_of(driver, fresh)


def test_a_backup_restores_the_passages(store, other_store, driver):
    store.ingest(notes(LONG), OTHER, readers="ben")
    store.owner_view().export(backup := io.StringIO(), format="jsonl")
    other_store.restore(io.BytesIO(backup.getvalue().encode()))
    assert graph_of(driver, other_store) == graph_of(driver, store)
    assert other_store.view("ben").search("rabies")[0].text == passages(LONG)[-1]
