"""A whole text that is stored with other times, or cut into other turns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from kgstore.ingest.fingerprints import SEVERAL
from kgstore.ingest.matching.match import DISTINCTIVE, WORD, Match, clocks_of, said, swapped, words_of
from kgstore.ingest.plan import undated
from kgstore.model import UNKNOWN, TextConversation, Turn

_SENTENCE_END = re.compile(r"[\n.!?]")
_MISSED = 0.05
"""The share of a text's sentences that an earlier reading may have lost."""
_WINDOW = 20_000
"""Characters of a stored text within which the next sentence is looked for."""


def redated(held: Sequence[Turn], chat: TextConversation) -> Match | None:
    """The same turns from the start, where one side has no times, or has those of another `--date`."""
    arriving = chat.turns
    timed = [any(turn.at for turn in side) for side in (held, arriving)]
    pairs = {old.id: new for old, new in zip(held, arriving, strict=False) if said(old) == said(new)}
    is_whole = len(pairs) == len(held) == len(arriving)
    opens_alike = is_whole or SEVERAL <= len(pairs) == min(len(held), len(arriving))
    if opens_alike and timed[0] != timed[1]:
        return swapped(held, arriving, pairs, kept=() if timed[1] else pairs)._replace(is_same_text=True)
    if is_whole and chat.dated_by_hand and len(words_of(*(turn.text for turn in held))) >= DISTINCTIVE:
        return swapped(held, arriving, pairs, kept=())._replace(is_same_text=True)
    left = {turn.id for turn in held if turn.at is None}
    if all(timed) and left and not {turn.id for turn in held}.isdisjoint(turn.id for turn in arriving):
        # An ingest that was dating them was cut short.
        dated = {old.id: new for old, new in zip(undated(arriving), arriving, strict=True) if old.id in left}
        if len(dated) == len(left):
            return swapped(held, arriving, dated, kept=())._replace(is_same_text=True)
    return None


def reread(held: Sequence[Turn], chat: TextConversation) -> Match | None:
    """The same text, cut into other turns: the file has every stored word, and those tell all of it."""
    arriving, ids = chat.turns, {turn.id for turn in chat.turns}
    clocks = [{clock for turn in side for clock in clocks_of(turn)} for side in (held, arriving)]
    # A speaker whom the file names, and who does not speak in it, was a misreading, and so may the times be.
    is_misread = not {turn.speaker for turn in held} <= {turn.speaker for turn in arriving}
    is_timed = all(clocks) and not is_misread
    is_shorter = [turn.id for turn in held[: len(arriving)]] == [turn.id for turn in arriving]
    if is_shorter or all(turn.id in ids for turn in held) or (is_timed and clocks[0].isdisjoint(clocks[1])):
        return None
    source, script = chat.source or _script(arriving), _script(held)
    stored = Counter(words_of(script))
    has_all = stored <= Counter(words_of(source)) and all(
        WORD.search(turn.text) or turn.text in source for turn in held
    )
    if not (has_all and _tells(script, arriving, from_the_start=not is_misread)):
        return None
    if clocks[0] and not clocks[1]:
        return Match(held, held, is_same_text=True)
    tells_more = not Counter(words_of(*(turn.text for turn in arriving))) <= stored
    # A later export of a timed chat may have the words of a deleted or edited message in another.
    if is_timed and (tells_more or any(turn.edited_at for turn in held)):
        return None
    return Match(arriving, arriving, is_same_text=True, tells_more=tells_more)


def _tells(stored: str, arriving: Iterable[Turn], *, from_the_start: bool) -> bool:
    """Whether the sentences of `arriving` come in `stored`, in order. A few may have been missed."""
    text = f" {' '.join(words_of(stored))} "
    parts = (words_of(part) for turn in arriving for part in _SENTENCE_END.split(turn.text))
    sentences = [f" {' '.join(words)} " for words in parts if words]
    position, above, missed = 0, 0, 0
    for sentence in sentences:
        if (found := text.find(sentence, position, position + _WINDOW + len(sentence))) >= 0:
            position = found + len(sentence) - 1
        elif position:
            missed += 1
        else:
            above += 1
    return missed <= _MISSED * len(sentences) and above * (3 if from_the_start else 1) < len(sentences)


def _script(turns: Iterable[Turn]) -> str:
    return "\n".join(
        turn.text if turn.speaker == UNKNOWN else f"{turn.speaker}\n{turn.text}" for turn in turns
    )
