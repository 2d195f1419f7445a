"""Groups turns into discussions, and describes a turn's place in its discussion.

A discussion is a thread or, outside threads, a sitting.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from kgstore.graph.read.report_turns import ReportTurn
from kgstore.graph.rows import moment_from
from kgstore.language.terms import terms
from kgstore.wordlists import word_set

Discussion = list[int]
"""The positions of a discussion's turns in a list of turns, in order."""

_HESITATIONS = word_set("reports/hesitations")
_MAX_PLACE, _MAX_TALK = 120, 2_000
_AFTER_STEPS = 0, 8, 32, 128
"""They are few, because each new turn moves one earlier turn over each, and so rebuilds its report."""
_LIVE_TERMS_A_MINUTE = 25
_MIN_HESITANT_TURNS = 2
_RECENT_TURNS, _NEARBY_TURNS, _LATE_REPLY_TURNS, _VOICE_TURNS = 4, 10, 5, 5


class TurnContext(NamedTuple):
    """What a turn's `Setting` is made from. Reports' keys hash every field, so a change rebuilds them all."""

    place: int
    talk: int
    before: int
    novel: int
    echoes: int
    after: int
    voices: int
    is_live: bool
    amid_speech: bool
    reply: ReportTurn | None


def discussions_in(turns: Sequence[ReportTurn]) -> list[Discussion]:
    threads = {(turn.conversation, turn.thread) for turn in turns}
    discussions: defaultdict[object, Discussion] = defaultdict(list)
    for position, turn in enumerate(turns):
        thread = turn.conversation, turn.thread or turn.id
        discussions[thread if thread in threads else turn.sitting].append(position)
    return list(discussions.values())


def turn_contexts(
    turns: Sequence[ReportTurn], discussion: Discussion, wanted: Container[int]
) -> Iterator[tuple[int, TurnContext]]:
    """The position and context of each `wanted` turn. A new turn changes only a few earlier contexts."""
    if not any(position in wanted for position in discussion):
        return
    term_sets = [frozenset(turns[position].terms.split()) for position in discussion]
    seen: set[str] = set()
    talk = 0
    for place, (position, turn_terms) in enumerate(zip(discussion, term_sets, strict=True)):
        if position in wanted:
            earlier = term_sets[max(place - _NEARBY_TURNS, 0) : place]
            later, speaker = slice(place + 1, place + 1 + _NEARBY_TURNS), turns[position].speaker
            replies = (turns[other] for other in discussion[later] if turns[other].speaker != speaker)
            hesitant = sum(not other_terms.isdisjoint(_HESITATIONS) for other_terms in earlier)
            around = discussion[max(place - _VOICE_TURNS, 0) : place + 1 + _VOICE_TURNS]
            nearby = slice(place - len(earlier), later.stop)
            context = TurnContext(
                place=min(place, _MAX_PLACE),
                talk=min(round(talk, -2), _MAX_TALK),
                before=sum(map(len, earlier[-_RECENT_TURNS:])),
                novel=len(turn_terms - seen),
                echoes=len(turn_terms.difference(*earlier) & frozenset().union(*term_sets[later])),
                after=max(step for step in _AFTER_STEPS if place + step < len(discussion)),
                voices=len({turns[other].speaker for other in around}),
                is_live=_is_live([turns[other] for other in discussion[nearby]], term_sets[nearby]),
                amid_speech=hesitant >= _MIN_HESITANT_TURNS,
                reply=next(replies, None) or _late_reply(turns, position, turn_terms),
            )
            yield position, context
        seen |= turn_terms
        talk += len(turn_terms)


def _is_live(turns: Sequence[ReportTurn], term_sets: Sequence[frozenset[str]]) -> bool:
    """Whether the turns came faster than people type. Those with no times may have."""
    start, end = moment_from(turns[0].at), moment_from(turns[-1].at)
    minutes = (end - start).total_seconds() / 60 if start and end else 0.0
    return sum(map(len, term_sets[:-1])) >= _LIVE_TERMS_A_MINUTE * minutes


def _late_reply(turns: Sequence[ReportTurn], position: int, turn_terms: frozenset[str]) -> ReportTurn | None:
    """A reply after a pause or outside the thread, which is known by a shared word or the speaker's name."""
    turn = turns[position]
    clues = turn_terms.union(terms(turn.speaker))
    for later in turns[position + 1 : position + 1 + _LATE_REPLY_TURNS]:
        could_reply = later.conversation == turn.conversation and later.speaker != turn.speaker
        if could_reply and not clues.isdisjoint(later.terms.split()):
            return later
    return None
