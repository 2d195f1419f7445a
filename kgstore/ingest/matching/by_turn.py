"""Single turns of a timed chat that were edited, placed in a zone, or said by somebody since renamed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import product

from kgstore.ingest.matching.match import Match, Pairs, clocks_of, said, swapped, words_of
from kgstore.ingest.matching.traces import Traces
from kgstore.model import Conversation, TextConversation, Turn

_MARKUP = re.compile(r"[*_~>\s]")
_ALIKE = 0.6
_COMPARED = 500
"""Characters of an edited message that are compared."""

_Candidates = Mapping[str | None, Sequence[Turn]]


def retimed_or_edited(held: Sequence[Turn], chat: Conversation) -> Match:
    """Turn by turn, among those of the same clock time."""
    arriving = chat.turns
    stored, given = {turn.id: turn for turn in held}, {turn.id: turn for turn in arriving}
    moved: Pairs = {
        old.id: new
        for old in held
        if (new := given.get(old.id)) and old.at != new.at and old.text == new.text and _at_once(old, new)
    }
    left = [turn for turn in held if turn.at and turn.id not in given]
    if not left and not moved:
        return Match(held, arriving)
    covered = _within(held, arriving)
    same_name, renamed = _candidates(held, covered, arriving)
    pairs = _paired(left, same_name, stored, [_same_words])
    if isinstance(chat, TextConversation):
        loose = _paired(left, renamed, stored, [_same_words, _edit])
        # Two parts of a conversation may have turns at one time too. Two exports agree on most of theirs.
        agreed = sum(turn.id in given or turn.id in loose for turn in covered)
        if agreed > 1 and agreed * 2 > len(covered):
            pairs = loose
    pairs |= moved
    pasted = _pasted(left, pairs, stored)
    held = [turn for turn in held if turn.id not in pasted]
    # An export that ends before the stored conversation does is the older one.
    is_older = _end(arriving) < _end(pairs.get(turn.id, turn) for turn in held)
    kept = [name for name in pairs if _stays(stored[name], pairs[name], is_older)]
    return swapped(held, arriving, pairs, kept)


def _candidates(
    held: Sequence[Turn], covered: Sequence[Turn], arriving: Sequence[Turn]
) -> tuple[_Candidates, _Candidates]:
    """What each stored turn may have become: under its speaker's name, and under their new one, if any."""
    given, clocks = {turn.id for turn in arriving}, {clock for turn in arriving for clock in clocks_of(turn)}
    in_range = {turn.id for turn in covered}
    stored, export = Traces(held), Traces(arriving)
    known = {
        turn.id: stored[position]
        for position, turn in enumerate(held)
        if turn.id not in given and (turn.id in in_range or not clocks.isdisjoint(clocks_of(turn)))
    }
    found = {turn_id: export.at_same_time(trace) for turn_id, trace in known.items()}
    matches = [(trace, found[turn_id]) for turn_id, trace in known.items() if turn_id in in_range]

    def under(names: Mapping[str, str]) -> _Candidates:
        return {
            turn_id: [arriving[position] for position in export.spoken_by(trace, names, found[turn_id])]
            for turn_id, trace in known.items()
        }

    return under({}), under(export.renames(matches, stored.speakers))


def _paired(
    left: Sequence[Turn],
    candidates: _Candidates,
    stored: Mapping[str | None, Turn],
    finders: Sequence[Callable[[Turn, Sequence[Turn], Mapping[str | None, Turn]], Turn | None]],
) -> Pairs:
    pairs: Pairs = {}
    taken: set[str | None] = set()
    for find, old in product(finders, left):
        rivals = [new for new in candidates.get(old.id, ()) if new.id not in taken]
        if old.id not in pairs and (new := find(old, rivals, stored)):
            pairs[old.id] = new
            taken.add(new.id)
    return pairs


def _within(held: Sequence[Turn], arriving: Sequence[Turn]) -> list[Turn]:
    """The stored turns of the time that `arriving` covers, by their instants or by what the clock showed."""
    times = [turn.at for turn in arriving if turn.at]
    if not times:
        return []
    clocks = [time.replace(tzinfo=None) for time in times]
    first, last, first_clock, last_clock = min(times), max(times), min(clocks), max(clocks)
    return [
        turn
        for turn in held
        if turn.at and (first <= turn.at <= last or first_clock <= turn.at.replace(tzinfo=None) <= last_clock)
    ]


def _stays(old: Turn, new: Turn, export_is_older: bool) -> bool:
    """Whether the stored form is the newer one."""
    if bool(old.edited_at) != bool(new.edited_at):
        return bool(old.edited_at)
    return export_is_older and (bool(old.edited_at) or old.speaker != new.speaker) and "\n> " not in new.text


def _same_words(old: Turn, rivals: Sequence[Turn], stored: Mapping[str | None, Turn]) -> Turn | None:
    for new in rivals:
        is_other_form = (old.at, said(old)) != (new.at, said(new))
        if is_other_form and (new.text == old.text or (new.id not in stored and _extends(old, new))):
            return new
    return None


def _extends(old: Turn, new: Turn) -> bool:
    """Whether they differ in markup alone, or by the lines that were pasted into the message."""
    before, after = (_MARKUP.sub("", turn.text) for turn in (old, new))
    return bool(before) and (after == before or ("\n> " in new.text and after.startswith(before)))


def _edit(old: Turn, rivals: Sequence[Turn], stored: Mapping[str | None, Turn]) -> Turn | None:
    """The likeliest of those that are marked as edited. One that is stored beside `old` must resemble it."""

    def likeness(new: Turn) -> float:
        return SequenceMatcher(None, old.text[:_COMPARED], new.text[:_COMPARED]).ratio()

    edits = (new for new in rivals if (new.edited_at or old.edited_at) and new.text != old.text)
    return max(
        (new for new in edits if new.id not in stored or likeness(new) >= _ALIKE), key=likeness, default=None
    )


def _pasted(left: Sequence[Turn], pairs: Pairs, stored: Mapping[str | None, Turn]) -> set[str | None]:
    """The ids of the stored turns that were lines pasted into one of the paired messages."""
    grown = (new for name, new in pairs.items() if len(words_of(new.text)) > len(words_of(stored[name].text)))
    lines = {
        " ".join(words_of(line.partition("] ")[2])) for new in grown for line in new.text.split("\n> ")[1:]
    }
    first_lines = (
        (old, " ".join(words_of(old.speaker, old.text.partition("\n")[0]))) for old in left if lines
    )
    return {old.id for old, line in first_lines if line in lines and old.id not in pairs}


def _at_once(old: Turn, new: Turn) -> bool:
    return not set(clocks_of(old)).isdisjoint(clocks_of(new))


def _end(turns: Iterable[Turn]) -> float:
    return max((turn.at.timestamp() for turn in turns if turn.at), default=0)
