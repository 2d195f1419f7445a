"""Things: the mentions that could name a subject. They are the members of communities.

A thing's key is its terms, so "invoices" and "Invoice" are one thing.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import regex

from kgstore.graph.read.report_turns import ReportTurn
from kgstore.language.lexicon import OPINIONS, WORDS
from kgstore.language.terms import terms, words
from kgstore.model import MentionKind
from kgstore.reports.communities.discussions import Discussion
from kgstore.wordlists import entries

_MAX_THINGS = 12
"""The most things that count in one turn. The pairs of them grow with the square of this."""
_MIN_LETTERS = 3
"""A word with fewer different letters is a sound or a scrap, such as "em" or "nnn"."""
_HUB_TURN_SHARE, _HUB_DISCUSSION_SHARE, _HUB_MIN_COUNT = 1 / 3, 1 / 5, 50
"""A hub is in more than such a share of the turns or of the discussions, and in over 50 of them."""
_PERSON_SHARE = 1 / 5
_NEARBY_TURNS, _FREQUENT, _MIN_REPEATED_SHARE = 6, 15, 0.25
"""A frequent noun is a figure of speech unless it is often said again within six turns."""

_CLASSES = ("vague", "times", "quantities", "courtesies", "pointers", "light_verbs", "inalienable")
_NO_TOPIC = frozenset(
    term
    for entry in OPINIONS.union(entries("reports/communities/no_topic"), *map(WORDS.__getitem__, _CLASSES))
    for term in terms(entry)
)


class ThingName(NamedTuple):
    """How a thing is spelt, and the key of a conversation that spells it so."""

    text: str
    kind: MentionKind
    conversation: str


@dataclass(frozen=True)
class MentionedThings:
    names: dict[str, ThingName]
    by_turn: list[list[str]]
    """The keys of each turn's things, without hubs."""
    by_turn_with_hubs: list[list[str]]
    left_out: frozenset[str]
    """The keys of speakers, hubs and figures of speech."""


def things_in(turns: Sequence[ReportTurn], discussions: Sequence[Discussion]) -> MentionedThings:
    """What each turn mentions, less speakers and hubs, which would join every subject to every other."""
    speakers = {key for speaker in {turn.speaker for turn in turns} for key in _name_keys(speaker)}
    bare = bare_conversations(turns)
    spellings: defaultdict[str, list[ThingName]] = defaultdict(list)
    part_of: defaultdict[str, set[str | None]] = defaultdict(set)
    mentioned = []
    for turn in turns:
        keys = []
        for wording, kind in _mentions(turn, is_bare=turn.conversation in bare):
            if (key := _key(wording)) and key not in speakers:
                keys.append(key)
                spellings[key].append(ThingName(wording, kind, turn.conversation))
        mentioned.append(keys := list(dict.fromkeys(keys)))
        phrases = [key for key in keys if " " in key]
        for key in keys:
            part_of[key].add(next((phrase for phrase in phrases if key in phrase.split()), None))
    # A word that is only ever said as a part of one longer name adds nothing to that name.
    names = {
        key: _best_spelling(spellings[key])
        for key in spellings
        if None in part_of[key] or len(part_of[key]) > 1
    }
    hubs, seldom_repeated = _hubs_and_seldom_repeated(mentioned, discussions)
    figures_of_speech = {
        key for key in seldom_repeated if " " not in key and key in names and names[key].kind == "topic"
    }
    for key in figures_of_speech:
        del names[key]
    with_hubs = [[key for key in keys if key in names] for keys in mentioned]
    by_turn = [[key for key in keys if key not in hubs][:_MAX_THINGS] for keys in with_hubs]
    return MentionedThings(names, by_turn, with_hubs, frozenset(speakers | hubs | figures_of_speech))


def members_in(turn: ReportTurn, members: Container[str], *, is_bare: bool) -> list[str]:
    """The keys of the `members` that a turn mentions."""
    keys = dict.fromkeys(_key(wording) for wording, _ in _mentions(turn, is_bare=is_bare))
    return [key for key in keys if key and key in members][:_MAX_THINGS]


def bare_conversations(turns: Sequence[ReportTurn]) -> set[str]:
    """The keys of the conversations with no mentions, such as those in Chinese."""
    return {turn.conversation for turn in turns} - {turn.conversation for turn in turns if turn.mentions}


def is_topical(wording: str) -> bool:
    """Whether it could name a topic. Vague words and numbers cannot."""
    return any(term not in _NO_TOPIC and any(map(str.isalpha, term)) for term in terms(wording))


def _name_keys(speaker: str) -> list[str]:
    """A name, whole and in pieces. The Acme of "Ana Ruiz (Acme)" is not part of it."""
    pieces = terms(regex.split(r"[(|,@]| - ", speaker)[0])
    return [" ".join(terms(speaker)), " ".join(pieces), *pieces]


def _mentions(turn: ReportTurn, *, is_bare: bool) -> list[tuple[str, MentionKind]]:
    """In a bare conversation, a turn's words in other scripts stand in for mentions."""
    if not is_bare:
        return turn.mentions
    return [(word, "topic") for word in words(turn.text) if not word.isascii()][:_MAX_THINGS]


@lru_cache(maxsize=2**17)
def _key(wording: str) -> str | None:
    is_sound = wording.islower() and wording.isascii() and len(set(wording)) < _MIN_LETTERS
    if len(wording) < 2 or is_sound or not (is_topical(wording) or wording.startswith("#")):
        return None
    # The stemmer leaves the plural of "DSL" alone.
    is_acronym = wording[:-1].isupper() and len(wording) > 2
    return " ".join(terms(wording.removesuffix("s") if is_acronym else wording))


def _best_spelling(spellings: Sequence[ThingName]) -> ThingName:
    counts = Counter(name.text.lower() for name in spellings)
    # A subject is "macros" rather than "macro", even where the plural is the rarer.
    text = max(counts, key=lambda text: counts[text] * (5 if text[:-1] in counts and text[-1] == "s" else 1))
    forms = Counter((name.text, name.kind) for name in spellings if name.text.lower() == text)
    best = max(forms, key=lambda form: (forms[form], form[0].islower()))
    name = next(name for name in spellings if (name.text, name.kind) == best)
    # Only some mentions of a person have a cue, such as "thanks", and the rest default to a thing.
    is_person = sum(name.kind == "person" for name in spellings) >= _PERSON_SHARE * len(spellings)
    return name._replace(kind="person") if is_person else name


def _hubs_and_seldom_repeated(
    mentioned: Sequence[list[str]], discussions: Sequence[Discussion]
) -> tuple[set[str], set[str]]:
    """The keys of the hubs, and of the frequent things that nearby turns seldom say again."""
    in_turns = Counter(key for keys in mentioned for key in keys)
    in_discussions: Counter[str] = Counter()
    repeats: Counter[str] = Counter()
    for discussion in discussions:
        last_place: dict[str, int] = {}
        for place, position in enumerate(discussion):
            for key in mentioned[position]:
                repeats[key] += key in last_place and place - last_place[key] <= _NEARBY_TURNS
                last_place[key] = place
        in_discussions.update(last_place.keys())
    turn_limit = max(_HUB_TURN_SHARE * len(mentioned), _HUB_MIN_COUNT)
    discussion_limit = max(_HUB_DISCUSSION_SHARE * len(discussions), _HUB_MIN_COUNT)
    hubs = {key for key in in_turns if in_turns[key] > turn_limit or in_discussions[key] > discussion_limit}
    # Where few things are ever repeated, as in a feed of lone posts, a lack of repeats tells nothing.
    share = min(_MIN_REPEATED_SHARE, repeats.total() / max(in_turns.total(), 1))
    return hubs, {
        key for key, count in in_turns.items() if count >= _FREQUENT and repeats[key] < share * count
    }
