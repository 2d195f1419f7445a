"""What ingest writes, and what a second export changes."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from kgstore import Conversation, Settings, Store, Turn
from kgstore.errors import IngestError, InputError
from kgstore.graph.write.space import Space
from kgstore.ingest import pipeline
from kgstore.ingest.derive import derive
from tests.chats import START, chat, graph_of
from tests.inference.tiny import EMBEDDER, save

STANDUP = chat(
    "standup", "Ana: I own the billing service.", "Ben: I like tea.", "Ana: I own the billing service."
)


def texts(store, conversation):
    return [stored.turn.text for stored in store._space.turns(store._space.keys.conversation(conversation))]


def whatsapp(*lines):
    """A chat with no ids, from (minute, speaker, text)."""
    turns = [
        Turn(speaker=speaker, text=text, at=START + timedelta(minutes=minute))
        for minute, speaker, text in lines
    ]
    return Conversation(turns=turns)


def transcript(*lines):
    return io.BytesIO("\n".join(lines).encode())


@pytest.fixture
def derived(monkeypatch):
    """The texts that get parsed and embedded."""
    seen = []
    monkeypatch.setattr(
        "kgstore.ingest.derive.derive",
        lambda *arguments: seen.extend(turn.text for turn, _ in arguments[2]) or derive(*arguments),
    )
    return seen


def test_one_edge_carries_every_turn_that_says_so(store, driver):
    summary = store.ingest(STANDUP)
    assert (summary.conversations, summary.turns, summary.unchanged, summary.assertions) == (1, 3, 0, 2)
    (record,) = driver.execute_query(
        """MATCH (subject:Node:Named {space: $space, name: 'ana'})-[edge:ASSERTS]->(value:Value:Named)
           RETURN edge.relation, properties(value) AS value, COLLECT {
             UNWIND edge.docs AS doc
             MATCH (turn:Turn {kg_id: doc})-[:IN]->(c:Conversation) RETURN [c.id, turn.id]
           }""",
        space=store.space,
    ).records
    relation, value, turns = record
    assert (relation, value["name"], turns) == (
        "own",
        "billing service",
        [["standup", "1"], ["standup", "3"]],
    )
    assert sorted(value) == ["kg_id", "name", "space"]


def test_twice_equals_once_and_derives_nothing(store, driver, derived):
    store.ingest(STANDUP)
    once = graph_of(driver, store)
    summary = store.ingest(STANDUP)
    assert (summary.turns, summary.unchanged, summary.assertions, len(derived)) == (0, 3, 0, 3)
    assert graph_of(driver, store) == once


def test_nothing_crosses_spaces(store, other_store):
    store.ingest(STANDUP)
    assert other_store.owner_view().stats().turns == 0
    assert other_store.owner_view().ask("Who owns the billing service?").evidence == ()


def test_given_assertions_replace_extraction(store):
    turn = Turn(speaker="Ana", text="I like tea.", assertions=[("Ana", "Drinks", "Earl Grey")])
    store.ingest(Conversation(id="c", turns=[turn]))
    (relation,) = store.owner_view().show("Ana").relations
    assert (relation.relation, relation.values[0].value) == ("drinks", "Earl Grey")


def test_an_edit_replaces_its_turn_and_an_older_export_does_not_undo_it(store, other_store, driver):
    old = chat("c", "Ana: I like tea.")
    edit = old.turns[0].model_copy(update={"text": "I like cocoa.", "edited_at": START + timedelta(hours=1)})
    new = Conversation(id="c", turns=[edit])
    assert [store.ingest(export).turns for export in (old, new, old)] == [1, 1, 0]
    other_store.ingest(new)
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_only_the_turns_that_depend_on_an_edit_are_derived_again(store, derived):
    lines = [f"Ana: Note {number}." for number in range(12)]
    store.ingest(chat("c", *lines))
    derived.clear()
    store.ingest(chat("c", *lines[:2], "Ana: Changed.", *lines[3:]))
    assert derived == ["Changed.", "Note 3.", "Note 4.", "Note 5.", "Note 6."]


def test_an_export_never_deletes(store):
    store.ingest(STANDUP)
    store.ingest(chat("standup", "Ana: I own the billing service."))
    assert store.owner_view().stats().turns == 3


def test_a_reply_follows_its_thread_not_the_channel(store):
    said = [
        ("1", None, "Who has the key?"),
        ("2", None, "Lunch?"),
        ("3", "1", "Me."),
        ("4", None, "Yes."),
        ("5", "1", "Thanks."),
    ]
    store.ingest(
        Conversation(
            id="c",
            turns=[Turn(id=id_, thread=thread, speaker="Ana", text=text) for id_, thread, text in said],
        )
    )
    held = store._space.turns(store._space.keys.conversation("c"))
    ids = {stored.key: stored.turn.id for stored in held}
    assert [ids.get(stored.placement.follows) for stored in held] == [None, "1", "1", "2", "3"]


class TestConversationsWithNoId:
    CHAT = (
        (0, "Ana", "Hi"),
        (1, "Ben", "ok"),
        (1, "Ben", "ok"),
        (2, "Ana", "Lunch?"),
        (3, "Ben", "Yes"),
        (4, "Ana", "Good"),
    )

    @pytest.mark.parametrize("order", [1, -1])
    def test_overlapping_exports_are_one_chat(self, store, order):
        for export in (self.CHAT[:4], self.CHAT[1:])[::order]:
            store.ingest(whatsapp(*export))
        (listing,) = store.owner_view().conversations()
        assert texts(store, listing.id) == ["Hi", "ok", "ok", "Lunch?", "Yes", "Good"]

    def test_overlapping_exports_in_one_run_are_one_chat(self, store):
        summary = store.ingest(whatsapp(*self.CHAT[:4]), whatsapp(*self.CHAT[1:]))
        assert (summary.conversations, summary.turns, summary.unchanged) == (1, 6, 3)

    def test_messages_forwarded_to_two_chats_do_not_join_them(self, store):
        news = [(5, "Ana", f"News {number}") for number in range(4)]
        store.ingest(whatsapp((0, "Ben", "Hi"), *news), whatsapp(*news, (9, "Cy", "Wow")))
        assert [conversation.turns for conversation in store.owner_view().conversations()] == [5, 5]

    def test_a_transcript_that_has_grown_continues_the_stored_one(self, store):
        lines = ["Ana: One.", "Ben: Two.", "Ana: Three.", "Ben: Four.", "Ana: Five."]
        assert [store.ingest(transcript(*lines[:count])).turns for count in (3, 4, 5, 4)] == [3, 1, 1, 0]
        assert store.owner_view().stats().conversations == 1

    def test_chats_that_share_only_an_opening_stay_apart(self, store):
        opening = ["Ana: Hi.", "Ben: Hello.", "Ana: How are you?"]
        for ending in (["Ben: Fine."], ["Ben: Ill."]):
            store.ingest(transcript(*opening, *ending))
        store.ingest(transcript(*opening[:2]))
        assert sorted(conversation.turns for conversation in store.owner_view().conversations()) == [2, 4, 4]

    def test_a_files_name_is_no_identity(self, store, driver, tmp_path):
        first, copy = tmp_path / "a.txt", tmp_path / "b.txt"
        for path in (first, copy):
            path.write_text("Ana: I like tea.\nBen: I like rum.\n")
        store.ingest(first)
        once = graph_of(driver, store)
        store.ingest(copy)
        assert graph_of(driver, store) == once
        first.write_text("Cy: I like gin.\nDee: I like milk.\n")
        store.ingest(first)
        assert store.owner_view().stats().conversations == 2


def test_a_broken_file_is_named_and_the_others_are_stored(store, tmp_path):
    (tmp_path / "good.jsonl").write_text('{"speaker": "Ana", "text": "I like tea."}\n')
    (tmp_path / "bad.jsonl").write_text('{"speaker": "Ben", "text": "I like rum."}\n{"speaker": "Ben"}\n')
    with pytest.raises(IngestError, match=r"bad\.jsonl.*2") as caught:
        store.ingest(tmp_path)
    assert caught.value.summary.turns == 1
    assert [conversation.speakers for conversation in store.owner_view().conversations()] == [("Ana",)]


def test_conversation_names_one_conversation_and_never_merges_two(store):
    store.ingest(transcript("Ana: I like tea.", "Ben: Me too."), conversation="tea")
    both = transcript(*(f'{{"conversation": "{name}", "speaker": "Ana", "text": "Hi"}}' for name in "ab"))
    with pytest.raises(IngestError, match="holds 2"):
        store.ingest(both, conversation="tea")
    assert [(conversation.id, conversation.turns) for conversation in store.owner_view().conversations()] == [
        ("tea", 2)
    ]


def test_a_second_account_of_a_service_needs_its_own_name(store):
    store.ingest(chat("one", "me: I like tea.", account="chatgpt:1"))
    store.ingest(chat("other service", "me: I like gin.", account="claude:2"))
    with pytest.raises(IngestError, match=r"another chatgpt account.*--me"):
        store.ingest(chat("two", "me: I like rum.", account="chatgpt:2"))
    assert store.ingest(chat("two", "Ben: I like rum.", account="chatgpt:2")).turns == 1


def test_odd_text_stays_text(store, driver):
    odd = "a\x00b \x1b[2J [red]x[/red] '}) DETACH DELETE n // \ud800 " + "log line 17\n" * 90_000
    store = Store.open(odd[:58] + store.space, driver=driver)
    store.add(odd[:40], speaker=odd[:50], text=odd, readers=[odd[:60]])
    (source,) = store.view(odd[:60]).ask("log line").evidence
    (whole,) = store.view(odd[:60]).read(odd[:40])
    assert whole.text == odd.replace("\ud800", "\ufffd").strip()
    assert (source.excerpt, source.text in whole.text) == (True, True)


def test_adding_turns_one_by_one_equals_ingesting_them(store, other_store, driver):
    long = chat(
        "c", *(f"{'Ana' if number % 2 else 'Ben'}: I like tea number {number}." for number in range(60))
    )
    store.ingest(long)
    late = long.turns[-1].at
    added = [
        store.add("c", speaker="Ana", text=text, at=at)
        for text, at in [("You like rum.", late), ("I like gin.", None), ("Early.", START)]
    ]
    other_store.ingest(Conversation(id="c", turns=[*long.turns, *added]))
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_a_live_turn_that_comes_a_little_late_reads_only_the_last_few(
    store, other_store, driver, monkeypatch
):
    long = chat("c", *(f"Ana: I like tea number {number}." for number in range(60)))
    store.ingest(long)
    turns, asked = Space.turns, []
    monkeypatch.setattr(Space, "turns", lambda *arguments: asked.append(arguments[2:]) or turns(*arguments))
    added = [
        store.add("c", speaker="Ben", text="You like rum.", at=long.turns[-back].at) for back in (2, 9, 9)
    ]
    assert asked == [(50,)] * 3
    other_store.ingest(Conversation(id="c", turns=[*long.turns, *added]))
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_threads_that_add_to_one_conversation_lose_nothing(store, other_store, driver):
    with ThreadPoolExecutor(4) as threads:
        added = list(
            threads.map(
                lambda number: store.add(
                    "c", speaker="Ana", text=f"I like song {number}.", at=START + timedelta(seconds=number)
                ),
                range(12),
            )
        )
    other_store.ingest(Conversation(id="c", turns=added))
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_worker_processes_and_small_batches_give_the_same_graph(store, other_store, driver, monkeypatch):
    long = chat("c", *(f"Ana: I visited Rome and bought {number} hats." for number in range(30)))
    store.ingest(long)
    monkeypatch.setattr(pipeline, "BATCH", 4)
    monkeypatch.setattr("kgstore.ingest.derivers._WORKERS_PAY_OFF", 0)
    other_store.ingest(long)
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_add_names_what_is_wrong(store):
    with pytest.raises(InputError, match="text is not usable"):
        store.add("c", speaker="Ana", text="  ")


def test_vectors_of_two_models_are_never_compared(store, driver, tmp_path):
    store.ingest(STANDUP)
    save(other := tmp_path / "model", EMBEDDER)
    changed = Store.open(store.space, driver=driver, settings=Settings(embedding_model=str(other)))
    for attempt in (lambda: changed.ingest(STANDUP), lambda: changed.owner_view().ask("Who likes tea?")):
        with pytest.raises(InputError, match="kgstore reindex"):
            attempt()
    assert (changed.reindex(), changed.reindex()) == (3, 0)
    assert store.owner_view().ask("Who likes tea?").answer == "Ben"


def test_reindex_follows_a_new_extractor(store, other_store, driver, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("kgstore.language.extraction.VERSION", "old")
        patch.setattr("kgstore.inference.models.Models.extract", lambda _, turns: [([], []) for _ in turns])
        store.ingest(STANDUP)
    assert store.reindex() == 3
    other_store.ingest(STANDUP)
    assert graph_of(driver, store) == graph_of(driver, other_store)


def test_parts_of_a_transcript_keep_their_repeats_and_their_order(store):
    parts = [("Ana: ok", "Ben: First."), ("Ben: Second.", "Ana: ok")]
    for _ in range(2):
        store.ingest(*(transcript(*part) for part in parts), conversation="m")
        assert texts(store, "m") == ["ok", "First.", "Second.", "ok"]
