"""Which of a view's mentions could name a subject, and how each is spelt."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kgstore.graph.read.report_turns import ReadTurn
from kgstore.language.extraction.lexicon import OPINIONS, WORDS
from kgstore.language.terms import terms, words
from kgstore.model import MentionKind
from kgstore.reports.strands import Strand
from kgstore.reports.words import term_set

MAX_MENTIONS = 12
"""Of a turn. Its pairs of things grow with the square of this."""
_LEAST_LETTERS = 3
"""Different ones, in a word that is no sound or scrap, such as "em" or "nnn"."""
_HUB_TURNS, _HUB_STRANDS, _MANY = 1 / 3, 1 / 5, 50
"""A hub is in more than such a share of the turns or of the strands, and in over 50 of them."""
_NEARBY, _FREQUENT, _LEAST_TAKEN_UP = 6, 15, 0.25
"""A frequent noun is a figure of speech unless it is often said again within six turns."""

_CLASSES = ("vague", "times", "quantities", "courtesies", "pointers", "light_verbs", "inalienable")
_NO_TOPIC = term_set("no_topic") | frozenset(
    terms(" ".join(OPINIONS.union(*map(WORDS.__getitem__, _CLASSES))))
)


class Wording(NamedTuple):
    """How a thing is spelt, and where that comes from."""

    text: str
    kind: MentionKind
    conversation: str


@dataclass(frozen=True)
class Mentions:
    """A thing's key is its terms, so "invoices" and "Invoice" are one."""

    wordings: dict[str, Wording]
    by_turn: list[list[str]]
    with_hubs: list[list[str]]
    left_out: frozenset[str]
    """The keys of speakers, hubs and figures of speech."""


def mentions_in(turns: Sequence[ReadTurn], strands: Sequence[Strand]) -> Mentions:
    """What each turn mentions, less speakers and hubs, which would join every subject to every other."""
    speakers = {
        " ".join(terms(name))
        for speaker in {turn.speaker for turn in turns}
        for name in (speaker, speaker.partition(" ")[0])
    }
    bare = bare_conversations(turns)
    spellings: defaultdict[str, list[Wording]] = defaultdict(list)
    within: defaultdict[str, set[str | None]] = defaultdict(set)
    found = []
    for turn in turns:
        keys = []
        for wording, kind in _stand_ins(turn) if turn.conversation in bare else turn.mentions:
            if (key := _key(wording)) and key not in speakers:
                keys.append(key)
                spellings[key].append(Wording(wording, kind, turn.conversation))
        found.append(keys := list(dict.fromkeys(keys)))
        phrases = [key for key in keys if " " in key]
        for key in keys:
            within[key].add(next((each for each in phrases if each != key and key in each.split()), None))
    # What is only ever said as a part of one longer name adds nothing to it.
    wordings = {
        key: _commonest(each)
        for key, each in spellings.items()
        if None in within[key] or len(within[key]) > 1
    }
    hubs, idle = _hubs_and_idle(found, strands)
    idle = {key for key in idle if " " not in key and key in wordings and wordings[key].kind == "topic"}
    for key in idle:
        del wordings[key]
    with_hubs = [[key for key in keys if key in wordings] for keys in found]
    by_turn = [[key for key in keys if key not in hubs][:MAX_MENTIONS] for keys in with_hubs]
    return Mentions(wordings, by_turn, with_hubs, frozenset(speakers | hubs | idle))


def members_in(turn: ReadTurn, members: Container[str], *, is_bare: bool) -> list[str]:
    """Its part of `Mentions.by_turn`, once the things are known."""
    keys = dict.fromkeys(_key(wording) for wording, _ in (_stand_ins(turn) if is_bare else turn.mentions))
    return [key for key in keys if key and key in members][:MAX_MENTIONS]


def bare_conversations(turns: Sequence[ReadTurn]) -> set[str]:
    """Those with no mentions: ones in a script that yields none."""
    return {turn.conversation for turn in turns} - {turn.conversation for turn in turns if turn.mentions}


def _stand_ins(turn: ReadTurn) -> list[tuple[str, MentionKind]]:
    """For the mentions of a turn of a bare conversation."""
    names = [word for word in words(turn.text) if not word.isascii()][:MAX_MENTIONS]
    return [(name, "thing" if name[:1].isupper() else "topic") for name in names]


def specificity(wording: str, kind: MentionKind) -> float:
    """How well it names a subject, beside a common noun. A person seldom does, nor does a keyword of code."""
    if kind in ("person", "version") or (kind == "code" and wording.isalpha() and wording.islower()):
        return 0.6
    return 1.5 if " " in wording or kind != "topic" else 1.0


def is_topical(wording: str) -> bool:
    """A number is not, however it is written."""
    return any(term not in _NO_TOPIC and any(map(str.isalpha, term)) for term in terms(wording))


@lru_cache(maxsize=2**17)
def _key(wording: str) -> str | None:
    is_sound = wording.islower() and wording.isascii() and len(set(wording)) < _LEAST_LETTERS
    if len(wording) < 2 or is_sound or not (is_topical(wording) or wording.startswith("#")):
        return None
    # The stemmer leaves the plural of "DSL" alone.
    return " ".join(
        terms(wording.removesuffix("s") if wording[:-1].isupper() and len(wording) > 2 else wording)
    )


def _commonest(wordings: Sequence[Wording]) -> Wording:
    counts = Counter(each.text.lower() for each in wordings)
    # A subject is "macros" rather than "macro", even where the plural is the rarer.
    text = max(counts, key=lambda text: counts[text] * (5 if text[:-1] in counts and text[-1] == "s" else 1))
    same = Counter(each[:2] for each in wordings if each.text.lower() == text)
    best = max(same, key=lambda each: (same[each], each[0].islower()))
    return next(each for each in wordings if each[:2] == best)


def _hubs_and_idle(found: Sequence[list[str]], strands: Sequence[Strand]) -> tuple[set[str], set[str]]:
    in_turns = Counter(key for keys in found for key in keys)
    in_strands: Counter[str] = Counter()
    taken_up: Counter[str] = Counter()
    for strand in strands:
        last: dict[str, int] = {}
        for place, position in enumerate(strand):
            for key in found[position]:
                taken_up[key] += key in last and place - last[key] <= _NEARBY
                last[key] = place
        in_strands.update(last.keys())
    # Where few things are ever taken up, as in a feed of lone posts, that tells nothing of any.
    least = min(_LEAST_TAKEN_UP, taken_up.total() / max(in_turns.total(), 1))
    hubs = {key for key, count in in_turns.items() if count > max(_HUB_TURNS * len(found), _MANY)}
    hubs |= {key for key, count in in_strands.items() if count > max(_HUB_STRANDS * len(strands), _MANY)}
    return hubs, {
        key for key, count in in_turns.items() if count >= _FREQUENT and taken_up[key] < least * count
    }
