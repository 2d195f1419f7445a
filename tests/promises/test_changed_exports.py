"""Promise 2, where each export of a chat has it in another form."""

import io
from typing import NamedTuple

from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.chats import graph_of, without_markers

SPEAKERS = ["Ana", "Ben", "Cy"]
THINGS = "kayak violin tent piano ladder scooter camera drone sofa kettle lamp bicycle".split()  # noqa: SIM905


class Export(NamedTuple):
    first: int
    renamed: frozenset[str]
    changed: frozenset[int]
    """Edited in a timed chat, and heard otherwise in a transcript."""
    timezone: str | None = None
    keep_secrets: bool = False


def line(number, export, is_timed):
    speaker = SPEAKERS[number % 3]
    text = f"I bought a {THINGS[number]} on the way home" + " with password=hunter22" * (number % 5 == 1)
    if number in export.changed:
        edited = f"I sold my {THINGS[number]} to a neighbour <This message was edited>"
        text = edited if is_timed else text.replace("home", "back")
    said = f"{speaker}{' Work' * (speaker in export.renamed)}: {text}\n"
    return f"14/03/2024, 10:{number // 2:02} - {said}" if is_timed else said


def ingest(store, export, numbers, is_timed=True, **options):
    written = "".join(line(number, export, is_timed) for number in numbers if number >= export.first)
    store.ingest(
        io.BytesIO(written.encode()), timezone=export.timezone, keep_secrets=export.keep_secrets, **options
    )


def stored(store):
    """Each turn with the number of its message."""
    view = store.owner_view()
    turns = (turn for listing in view.conversations() for turn in view.read(listing.id))
    return [(next(n for n, thing in enumerate(THINGS) if thing in turn.text), turn) for turn in turns]


def forget(store, number, *, whole_speaker):
    """Returns the numbers of the messages that are to stay out."""
    turns = [turn for each, turn in stored(store) if each == number]
    if turns and whole_speaker:
        for name in {turn.speaker for each, turn in stored(store) if each % 3 == number % 3}:
            store.forget(speaker=name)
        return set(range(number % 3, len(THINGS), 3))
    for turn in turns:
        store.forget(conversation=turn.conversation, turn=turn.id)
    return {number} if turns else set()


NUMBERS = range(len(THINGS))
ORIGINAL = Export(0, frozenset(), frozenset())
FORGET = st.tuples(st.integers(0, 8), st.booleans())
EXPORTS = st.builds(
    Export,
    st.integers(0, 2),
    st.frozensets(st.sampled_from(SPEAKERS), max_size=1),
    st.frozensets(st.sampled_from(NUMBERS), max_size=2),
    st.sampled_from([None, "+02:00"]),
    st.booleans(),
)


@settings(max_examples=12)
@given(st.lists(st.tuples(FORGET, EXPORTS), min_size=1, max_size=2), st.booleans())
@example([((1, False), Export(0, frozenset(["Ben"]), frozenset([1]), "+02:00"))], True)
def test_later_exports_of_a_chat_give_what_they_would_without_the_forgotten_turns(
    new_store, driver, rounds, has_id
):
    forgetful, innocent, gone = new_store(), new_store(), set()
    options = {"conversation": "family"} if has_id else {}
    ingest(forgetful, ORIGINAL, NUMBERS[:9], **options)
    for (number, whole_speaker), export in rounds:
        gone |= forget(forgetful, number, whole_speaker=whole_speaker)
        ingest(forgetful, export, NUMBERS, **options)
    kept = [number for number in NUMBERS if number not in gone]
    assert {number for number, _ in stored(forgetful)} == set(kept)
    if has_id:
        ingest(innocent, ORIGINAL, [number for number in kept if number < 9], **options)
        for _, export in rounds:
            ingest(innocent, export, kept, **options)
        assert without_markers(graph_of(driver, forgetful)) == without_markers(graph_of(driver, innocent))


@settings(max_examples=12)
@given(
    st.lists(FORGET, min_size=1, max_size=2),
    EXPORTS,
    st.sampled_from([{}, {"conversation": "weekly"}, {"date": "2024-03-14"}]),
)
def test_another_hearing_of_a_call_brings_back_nothing_forgotten_and_loses_nothing_else(
    new_store, forgets, export, options
):
    store, gone = new_store(), set()
    ingest(store, ORIGINAL, NUMBERS, is_timed=False)
    for number, whole_speaker in forgets:
        gone |= forget(store, number, whole_speaker=whole_speaker)
    # A turn that has changed is known by its speaker's name too.
    changed = [number for number in sorted(export.changed) if SPEAKERS[number % 3] not in export.renamed]
    export = export._replace(first=0, changed=frozenset(changed[:1]))
    ingest(store, export, NUMBERS, is_timed=False, readers="dee", **options)
    (listing,) = store.view("dee").conversations()
    assert {number for number, turn in stored(store) if turn.conversation == listing.id} == set(
        NUMBERS
    ) - gone
