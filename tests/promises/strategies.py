"""Random conversations."""

from datetime import timedelta

from hypothesis import strategies as st

from kgstore import Conversation, Turn
from tests.chats import START, rambling

# Few enough that hidden and readable conversations share their names, words and assertions.
SPEAKERS = [("Ana", None), ("ANA", None), ("Melanie Ortiz", None), ("Sam", "U1"), ("Sam", "U2")]
TEXTS = [
    "I live in Berlin.",
    "I moved to Lisbon last week.",
    "We camped at the beach and in the mountains.",
    "I camped at the Beach yesterday. Priya owns the billing service.",
    "The billing service sends invoices to Priya.",
    "She likes jazz.",
    "You like jazz and tea.",
    "I don't like jazz any more.",
    "Thanks, Mel! Where did you camp?",
    "Call me Mel. Mel camped in Oslo.",
]
LONG_TEXTS = [rambling("Priya sent the invoices from the beach.", 20), rambling("I camped in Oslo.", 12)]
"""Both have passages, and only the first is cited by them."""
QUESTIONS = [
    "Where does Ana live?",
    "Where has Mel camped?",
    "When did Sam camp at the beach?",
    "What about Priya and invoices?",
]
NAMES = ["ana", "Mel", "Priya"]


@st.composite
def conversations(draw, name, *, timed=True):
    lines = draw(
        st.lists(
            st.tuples(st.sampled_from(SPEAKERS), st.sampled_from(TEXTS + LONG_TEXTS), st.booleans()),
            min_size=1,
            max_size=8,
        )
    )
    minutes = draw(st.lists(st.integers(0, 20_000), min_size=len(lines), max_size=len(lines), unique=True))
    turns = [
        Turn(
            id=str(number),
            speaker=speaker,
            speaker_id=speaker_id,
            text=text,
            at=START + timedelta(minutes=minute) if timed else None,
            thread="0" if in_thread and number % 2 else None,
        )
        for number, (((speaker, speaker_id), text, in_thread), minute) in enumerate(
            zip(lines, minutes, strict=True)
        )
    ]
    return Conversation(id=name, title=name.title(), turns=turns)


def several(*names):
    return st.tuples(*map(conversations, names))
