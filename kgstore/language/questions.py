"""The sentence of a question that asks, apart from what leads up to it and from its polite frame."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from kgstore.language.lexicon import VERBS
from kgstore.language.sentences import is_question, sentences
from kgstore.language.terms import STOP_WORDS, fold, words
from kgstore.wordlists import rows

_WH = r"(?:what|which|who|whom|whose|when|where|why|how)\b"
_AUXILIARY = (
    r"(?:(?:is|are|was|were|do|does|did|has|have|had|could|would|should)(?:n['’]t)?|am|can|will)\b"
    r"(?!['’]t| not\b)"  # "Could not connect" is an error.
)
_EMBEDDED = rf"(?=[,:]? (?:{_WH}|(?:if|whether)\b))"
_PLEASE = (
    r"(?:(?:(?:can|could|would|will) (?:you|(?:some|any)(?:one|body))|if you (?:could|can)) )?(?:please )?"
)
_FRAMES = (
    rf"{_PLEASE}(?:(?:tell|remind|show) (?:me|us)(?: again)?(?: of| about)?|let (?:me|us) know)",
    rf"{_PLEASE}(?:explain|confirm|check|recall|remember){_EMBEDDED}",
    r"(?:do|if) you (?:happen to )?(?:know|knew|remember(?:ed)?|recall)",
    rf"(?:does any(?:one|body) (?:know|remember|recall)|any ideas?){_EMBEDDED}",
    rf"i(?:(?: was| am|['’]m) (?:just )?(?:wondering|curious)| wonder| forget| forgot){_EMBEDDED}",
    rf"i(?:['’]d like| would like| want| wanted| need) to (?:know|confirm|check|ask){_EMBEDDED}",
    rf"i (?:can['’]?t|cannot|don['’]?t|do not) (?:remember|recall|know){_EMBEDDED}",
)
_FRAME = rf"(?:{'|'.join(_FRAMES)})[,:]? "
_FILLER = r"(?:(?:and|but|so|also|ok|okay|hey|hi|sorry|btw|anyway|please),? ){0,3}"
_FRAMED = regex.compile(rf"{_FILLER}(?:{_FRAME}){{0,3}}", regex.IGNORECASE)
# "When I run it" asks nothing.
_OPENS = regex.compile(
    rf"{_FILLER}(?:{_FRAME}|(?!when (?!{_AUXILIARY})\w){_WH}|{_AUXILIARY})", regex.IGNORECASE
)
_INVERTED = rf"{_WH}(?:['’]s|(?: \w+){{0,4}} {_AUXILIARY})"
_TURNS_TO_ASK = regex.compile(
    rf"""(?:[:;`)"”]| [-–—]|(?P<comma>,)) (?={_FILLER}(?:{_FRAME}|{_INVERTED}|wh(?:o|at) [^,]{{1,200}}$))"""
    rf"| (?=(?:and|but|so) {_FRAME})"
    rf"| (?=(?-i:\p{{Lu}}\p{{Ll}}))(?={_FRAME}|{_WH} {_AUXILIARY})",
    regex.IGNORECASE,
)
_SETS_THE_SCENE = regex.compile(
    r"(?:in|on|at|of|for|from|before|after|since|until|during|between|according|among|as|if|when|while)\b",
    regex.IGNORECASE,
)
"""What opens so belongs to the question that follows: "Before she moved to Lisbon, where did Ana live?"."""
_FEW_WORDS = 3
_NOW = regex.compile(r"\b(?:now|currently|still)\b")
_TENSED_AUXILIARY = regex.compile(
    r"\b(?:(?:do|does|is|are|am|(?:what|who|where|when|how)'(?:s|re))|(?P<past>did|was|were|has|have|had))(?:n't)?\b"
)
_WORD = regex.compile(r"\w+(?:[-'’]\w+)*")
_IRREGULAR = frozenset(form for _, *forms in rows("language/irregular_forms") for form in forms) - {"goes"}
_REGULAR = regex.compile(r"[\w-]+[^e]ed|(?:dis)?agreed|freed|guaranteed")
_STATES = VERBS["stative"] | VERBS["biographical"] | VERBS["lasting"]
_SUBJECTS = frozenset({"who", "what", "i", "we", "you", "he", "she", "it", "they", "someone", "anyone"})


class Asking(NamedTuple):
    """A text in four pieces, with single spaces."""

    before: str
    frame: str
    """"Can you remind me "."""
    core: str
    """"what year it began?"."""
    after: str

    @property
    def sentence(self) -> str:
        return self.frame + self.core


def asking(text: str) -> Asking:
    """Of several sentences that ask, the last. If none plainly does, all of the text."""
    found = _sentences(text)
    grades = [_grade(sentence) for sentence in found]
    if any(map(any, grades)):
        best = max(range(len(found)), key=lambda index: (grades[index], index))
        before, sentence, after = found[:best], found[best], found[best + 1 :]
    else:
        before, sentence, after = [], " ".join(found), []
    start = _start(sentence)
    framed = _FRAMED.match(sentence, start)
    end = framed.end() if framed else start
    lead_in = " ".join([*before, sentence[:start]]).strip()
    return Asking(lead_in, sentence[start:end], sentence[end:], " ".join(after))


def _sentences(text: str) -> list[str]:
    """A question goes on over a line break, or the full stop of "Acme Inc.", to its question mark."""
    found: list[str] = []
    for sentence in (" ".join(each.split()) for each in sentences(text)):
        if found and _OPENS.match(found[-1]) and not is_question(found[-1]) and not _OPENS.match(sentence):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def _grade(sentence: str) -> tuple[bool, ...]:
    """Higher for one that more surely asks. "And why?" yields to the question that it follows."""
    is_whole, has_mark = len(words(sentence)) >= _FEW_WORDS, is_question(sentence)
    opens = bool(_OPENS.match(sentence, _start(sentence)))
    return is_whole and has_mark and opens, is_whole and has_mark, is_whole and opens, has_mark


def _start(sentence: str) -> int:
    """Where the question begins in a sentence that runs on from a remark or a pasted error."""
    if _OPENS.match(sentence):
        return 0
    sets_the_scene = _SETS_THE_SCENE.match(sentence)
    for turn in _TURNS_TO_ASK.finditer(sentence):
        if not turn["comma"] or not (sets_the_scene or sentence.count(" ", 0, turn.start()) < _FEW_WORDS):
            return turn.end()
    return 0


def is_past(question: str) -> bool:
    """A name or an adjective in -ed is no verb: "Who works at United?", "Who uses managed Postgres?"."""
    folded = fold(question)
    if _NOW.search(folded):
        return False
    auxiliary = _TENSED_AUXILIARY.search(folded)
    verbs = _verbs(_WORD.findall(question), after_who=bool(auxiliary))
    return next(chain(verbs, [bool(auxiliary and auxiliary["past"])]))


def _verbs(typed: list[str], *, after_who: bool) -> Iterator[bool]:
    """Whether each word that is plainly a verb is in the past. Only one `after_who` outranks an auxiliary."""
    for before, word in pairwise(typed[:2] if after_who else typed):
        before = before.lower()
        if not word.islower() or word in STOP_WORDS or (after_who and before != "who"):
            continue
        if before in STOP_WORDS - _SUBJECTS or before.endswith(("'s", "’s")):
            continue
        if word in _IRREGULAR or _REGULAR.fullmatch(word):
            yield True
        elif _is_present(word, before):
            yield False


def _is_present(word: str, before: str) -> bool:
    if word.endswith("s"):
        return before == "who" or word[:-1] in _STATES
    return word in _STATES and before.endswith("s")
