"""Real conversations, repeated with changes, to make a store of any size.

In round N a turn has `~N` after its id and is N weeks later. If it has a rare word, that gets an ending of
the round's own, so the vocabulary and the names grow. The speakers stay the same. Round 0 is the original.
"""

import re
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from functools import cache, lru_cache
from string import ascii_letters, ascii_lowercase

from kgstore.language.terms import terms

_WORD = re.compile(r"\b[A-Za-z]{5,}\b")
_RARE = 2
"""The most turns that a rare word is in."""
_LETTERS = str.maketrans("0123456789", ascii_lowercase[:10])


class Repeats:
    def __init__(self, conversations):
        words = {turn.text: _WORD.findall(turn.text) for each in conversations for turn in each.turns}
        uses = Counter(word for its in words.values() for word in set(map(str.lower, its)))
        self._rare = {
            text: next((word for word in its if uses[word.lower()] <= _RARE and text.count(word) == 1), None)
            for text, its in words.items()
        }

    def of(self, conversation, number):
        """One of the conversations, as it is in that round."""
        if not number:
            return conversation
        turns = tuple(self._turn(turn, number) for turn in conversation.turns)
        return conversation.model_copy(update={"id": f"{conversation.id}~{number}", "turns": turns})

    def _turn(self, turn, number):
        word = self._rare[turn.text]
        changes = {
            "id": f"{turn.id}~{number}",
            "thread": turn.thread and f"{turn.thread}~{number}",
            "at": turn.at and turn.at + timedelta(weeks=number),
            "text": turn.text.replace(word, word + _ending(number)) if word else turn.text,
        }
        return turn.model_copy(update=changes)


@lru_cache(1_000)
def original(turn):
    """`turn` with the text and the time that it has in round 0."""
    if not (number := _round(turn)):
        return turn
    text, at = turn.text.replace(_ending(number), ""), turn.at and turn.at - timedelta(weeks=number)
    return turn.model_copy(update={"text": text, "at": at})


def reworded(turn, derived):
    """What was `derived` of its original, in the words of `turn`. Vectors and dates stay the original's."""
    before, ending, _ = turn.text.partition(_ending(_round(turn)))
    if not ending:
        return derived
    old = before[len(before.rstrip(ascii_letters)) :]
    new = old + ending
    return replace(
        derived,
        assertions=[
            each.model_copy(
                update={end: getattr(each, end).replace(old, new) for end in ("subject", "value")}
            )
            for each in derived.assertions
        ],
        mentions=[each._replace(wording=each.wording.replace(old, new)) for each in derived.mentions],
        passages=[
            each._replace(text=(text := each.text.replace(old, new)), terms=terms(text))
            if old in each.text
            else each
            for each in derived.passages
        ],
    )


def _round(turn):
    _, mark, number = turn.id.rpartition("~")
    return int(number) if mark and number.isdigit() else 0


@cache
def _ending(number):
    return f"qz{str(number).translate(_LETTERS)}xq"
