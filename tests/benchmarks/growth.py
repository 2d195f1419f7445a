"""How much longer `ask` and `show` take on ten times the input, along each axis. Linear is 10 or less.

Usage: python -m tests.benchmarks.growth [--axis NAME] [--others]
"""

import io
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from kgstore import Conversation, Store, Turn
from tests.benchmarks.scratch import arguments, scratch_settings

START = datetime(2020, 1, 1, tzinfo=UTC)
METHODS = ("fused", "walk", "pagerank")
RUNS = 3
ONCE = ("ingest", "forget")
HOME, LIKES = "Where does Ana live?", "What does Ana like?"
BERLIN, JAZZ = ("Ana", "live in", "Berlin"), ("Ana", "like", "jazz")


def name(number):
    """A capitalised word that no other number has."""
    syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aou"]
    return "".join(syllables[number // 39**place % 39] for place in range(3)).capitalize() + "k"


def say(speaker, *assertions, text=None, **fields):
    text = text or " ".join(f"{' '.join(each)}." for each in assertions)
    return Turn(speaker=speaker, text=text, assertions=assertions, **fields)


def numbered(turns, timed):
    return [
        turn.model_copy(update={"id": str(number), "at": START + timedelta(hours=number) if timed else None})
        for number, turn in enumerate(turns)
    ]


def together(turns, timed=True):
    return [Conversation(id="chat", turns=numbered(turns, timed))]


def apart(turns, timed=True):
    return [Conversation(id=f"chat {turn.id}", turns=[turn]) for turn in numbered(turns, timed)]


def repeats(count):
    return [say("Ana", BERLIN, JAZZ)] * count


def denials(count):
    denied = say("Ana", ("Ana", "not live in", "Berlin"), ("Ana", "not like", "jazz"))
    return [denied, say("Ana", BERLIN, JAZZ)] * (count // 2)


def moves(count):
    return [say("Ana", ("Ana", "live in", name(number))) for number in range(count)]


def tastes(count):
    return [("Ana", "like", name(number)) for number in range(count)]


def homes(speakers):
    return [say(speaker, (speaker, "live in", "Berlin")) for speaker in speakers]


def names(count, first=""):
    return [f"{first} {name(number)}".strip() for number in range(count)]


def sams(count):
    """Each tells of their own home, and of some Sam's."""
    return [say(sam, (sam, "live in", "Berlin"), ("Sam", "live in", "Rome")) for sam in names(count, "Sam")]


def strangers(count):
    return [say("Sam Lee", (sam, "live in", "Berlin"), ("Sam", "know", sam)) for sam in names(count, "Sam")]


def ids(count):
    return [say("Ana", BERLIN, speaker_id=f"U{number}") for number in range(count)]


def renames(count):
    return [turn.model_copy(update={"speaker_id": "U1"}) for turn in homes(["Ana", *names(count)])]


def nicknames(count):
    return [say("Ana", (each, "live in", "Berlin"), text=f"Call me {each}.") for each in names(count)]


def greetings(count):
    return [say("Anabel", ("Anabel", "live in", "Berlin")), say("Ben", text="Thanks, Ana!")] * (count // 2)


def replies(count):
    return [say("Ana", BERLIN), *[say("Ben", JAZZ, text="Where do you live, Ana?", thread="0")] * count]


class Axis(NamedTuple):
    size: int
    """The smaller of the two."""
    conversations: Callable
    questions: tuple = (HOME, LIKES)
    """Each may be a function of the size."""
    shown: str = "Ana"
    aliases: Callable = lambda size: ()
    widens: bool = False
    """Whether `k` grows too. The `limit` of `show` always does."""
    forgotten: str | None = None
    """Whom to forget, if not the first speaker by name."""


OF_SAM = ("Where does Sam live?", "Does Sam live in Berlin?")
WHO = (HOME, "Who lives in Berlin?")
SHAPES = ("{}", "Ana's{}", "what {} is", "Where does Ana live {}?")
FILLERS = ("a", "'s", "a-", "1", "has ", "Ana ", "Ana's ", "last May ", "东", "\u0301\u0316")
AXES = {
    "repeats of a fact": Axis(300, lambda size: together(repeats(size))),
    "repeats, untimed": Axis(300, lambda size: together(repeats(size), timed=False)),
    "repeats, a conversation each": Axis(100, lambda size: apart(repeats(size))),
    "repeats, a conversation each, untimed": Axis(100, lambda size: apart(repeats(size), timed=False)),
    "stated and denied in turn": Axis(
        200, lambda size: together(denials(size)), (HOME, "Does Ana like jazz?")
    ),
    "moves": Axis(200, lambda size: together(moves(size)), (HOME, f"Where did Ana live before {name(9)}?")),
    "speakers of one first name": Axis(50, lambda size: together(sams(size)), OF_SAM, "Sam"),
    "the same, a conversation each": Axis(50, lambda size: apart(sams(size)), OF_SAM, "Sam"),
    "strangers of one first name": Axis(50, lambda size: together(strangers(size)), OF_SAM, "Sam"),
    "ids of one name": Axis(
        50, lambda size: together(ids(size)), (HOME, "Does Ana live in Berlin?"), forgotten="U0"
    ),
    "names of one id": Axis(50, lambda size: together(renames(size)), WHO),
    "speakers": Axis(100, lambda size: together(homes(["Ana", *names(size)])), WHO, "Berlin"),
    "speakers, a conversation each": Axis(
        50, lambda size: apart(homes(["Ana", *names(size)])), WHO, "Berlin"
    ),
    "nicknames claimed": Axis(50, lambda size: together(nicknames(size))),
    "uses of a nickname": Axis(200, lambda size: together(greetings(size))),
    "aliases of one name": Axis(
        50,
        lambda size: together(homes(["Ana", *names(size)])),
        aliases=lambda size: (("Ana", each) for each in names(size)),
    ),
    "a chain of aliases": Axis(
        100, lambda size: together(repeats(1)), aliases=lambda size: pairwise(["Ana", *names(size)])
    ),
    "replies to a turn": Axis(100, lambda size: together(replies(size))),
    "assertions in a turn": Axis(
        300, lambda size: together([say("Ana", *tastes(size), text="I like it all.")])
    ),
    "characters in a turn": Axis(
        100_000, lambda size: together([say("Ana", BERLIN, text="I live in Berlin. " * (size // 18))])
    ),
    "characters in a question": Axis(
        900,
        lambda size: together(repeats(10)),
        tuple(
            lambda size, shape=shape, filler=filler: shape.format(filler * (size // len(filler)) + "'x")
            for shape in SHAPES
            for filler in FILLERS
        ),
    ),
    "turns and `k`": Axis(
        100, lambda size: together([say("Ana", each) for each in tastes(size)]), widens=True
    ),
}


def actions(store, axis, size, others):
    """What to time, in order."""
    view, conversations = store.owner_view(), axis.conversations(size)
    questions = [each(size) if callable(each) else each for each in axis.questions]

    def ingest():
        store.ingest(*conversations, include_forgotten=True)
        for pair in axis.aliases(size):
            store.alias(*pair)

    def ask(method):
        for question in questions:
            view.ask(question, method=method, k=size if axis.widens else 10)

    if others:
        return {
            "ingest": ingest,
            "reports build": partial(view.build_reports, fresh=True),
            "overview": partial(view.overview, "What do people talk about?"),
            "export": lambda: view.export(io.StringIO(), format="jsonl"),
            "forget": partial(store.forget, speaker=axis.forgotten or conversations[0].turns[0].speaker),
        }
    ingest()
    asks = {method: partial(ask, method) for method in METHODS}
    return asks | {"show": partial(view.show, axis.shown, limit=size)}


def seconds(store, action):
    """By the clock, since the server does part of the work, and with nothing remembered of the view."""
    store._index_cache.clear(store._space.keys.space)
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(settings, title, size, others):
    """Each action's best times at `size` and at ten times that. They take turns, as the machine drifts."""
    with ExitStack() as stack:
        sides = []
        for each in (size, 10 * size):
            store = stack.enter_context(Store.open(f"growth: {title}, {each}", settings=settings))
            store.ingest(Conversation(id="first", turns=[say("Zoe", text="This loads the model.")]))
            sides.append((store, actions(store, AXES[title], each, others)))
        times = {}
        for what in sides[0][1]:
            count = 1 if what in ONCE else RUNS
            runs = [[seconds(store, found[what]) for store, found in sides] for _ in range(count)]
            calls = len(AXES[title].questions) if what in METHODS else 1
            times[what] = [min(side) / calls for side in zip(*runs, strict=True)]
        return times


def main():
    parser = arguments(__doc__, data=False)
    parser.add_argument("--axis", choices=AXES, action="append", metavar="NAME", help="only this one")
    parser.add_argument(
        "--others", action="store_true", help="time ingest, reports, export and forget instead"
    )
    options = parser.parse_args()
    with scratch_settings(options.home) as settings:
        columns = measure(settings, "moves", 100, options.others)  # Warms the server up.
        print(f"| Axis | Larger size | {' | '.join(f'`{each}`' for each in columns)} |")
        print("|---" * (len(columns) + 2) + "|")
        for title in options.axis or AXES:
            size = AXES[title].size
            times = measure(settings, title, size, options.others).values()
            cells = (f"{large / small:.1f} ({large:.2f} s)" for small, large in times)
            print(f"| {title} | {10 * size:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
