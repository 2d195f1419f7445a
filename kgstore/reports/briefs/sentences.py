"""Cuts a turn into sentences that can be quoted on their own, without fillers, stammers or code."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from kgstore.language.english import englishness
from kgstore.language.extraction.cleanup.markup import blocks
from kgstore.language.extraction.cleanup.speech import fluent
from kgstore.language.lexicon import one_of
from kgstore.language.sentences import sentences
from kgstore.language.terms import STOP_WORDS
from kgstore.wordlists import sections, word_set

MAX_WORDS, _MAX_SPOKEN_WORDS = 40, 28
"""A longer sentence is cut between its clauses. In speech, full stops are a transcriber's guess."""
MAX_CHARACTERS = 320
"""A longer quotation is cut short."""

_WORDS = sections("reports/briefs/speech")
_HESITATIONS = word_set("reports/hesitations")
_NOT_PROSE = regex.compile(r" {4}(?! *[-*•] )|\t|\s*+(?:[>|$;(){}]|#|//|\[?[0-9][-0-9/:]{7})")
_MARKUP = regex.compile(
    r"""
      `[^`]{1,2000}+`(*SKIP)(*FAIL)
    | ^\s*+(?:[-*•+]|[0-9]{1,2}[.)])\ (?:\[[ xX]\]\ )?
    | \[(?P<kept>[^\[\]]{1,200}+)\]\([^()\s]{1,2000}+\)
    | (?<![\w*])(?P<mark>\*{1,3}+|_{1,2}+)(?=\w)(?P<kept>[^*_]{1,300}+)(?P=mark)(?!\w)
    | (?<!\S)(?:(?::[a-z_+-][a-z0-9_+-]{0,40}+:)++|[:;]-?[()DPp])(?!\w)
    """,
    regex.VERBOSE,
)
_HESITATION = regex.compile(rf"(?<!\S)(?!\p{{Lu}}{{2}}|(?<=[0-9] )mm){one_of(_HESITATIONS)}")
_ASIDE = regex.compile(rf"(?:^|(?<=[,.?!] )){one_of(_WORDS['asides'])}, ?")
_SPOKEN_ASIDE = regex.compile(
    rf"(?<!\b(?i:do|did|don't|if|what|as|let|that) ){one_of(_WORDS['spoken_asides'])}"
    r"(?! (?:what|how|that|if|whether|where|who|why|about)\b),? ?"
    rf"|(?<!{one_of(_WORDS['determiners'])} (?:\w+ )?){one_of(_WORDS['softeners'])},? "
)
_OPENER = regex.compile(
    rf"(?:[-–—,.… ]|{one_of(_WORDS['openers'])}(?= |[,.!])(?<!(?i:so)(?= (?:far|that|much|many|long)\b))"
    rf"|{one_of(_WORDS['openers_with_comma'])}[,.!]|(?i:well|right)(?= (?:I|we|you|it|they|so)\b)"
    r"|(?:@[\w.-]++[ ,:]++)++(?=\p{Lu}|(?:i|we|it|you|the|that|this|there|yes|no)\b))++"
)
_CLAUSE = regex.compile(r"(?<=[,;]) (?=(?:and|but|so)\b)|(?<=;) | (?=(?:and then|but|and so|so)\b)")
_TRAILING = regex.compile(
    rf"(?:[ ,;—-]|(?<=[ ,]){one_of(_WORDS['closers'])}|, (?:so|right))*+", regex.REVERSE
)
_FALSE_START_LETTERS = 3
"""A longer prefix of the next word is too often a word itself: "the test tester"."""
_WORD = regex.compile(r"[\w']+")
_EASY_WORDS = 24
"""A sentence of more words is harder to read."""


class CleanSentence(NamedTuple):
    text: str
    is_whole: bool
    """The sentence does not break off, start over, or lead on to a list or to code."""
    stumbles: int
    """How many hesitations and stammers were removed. What is left after many is seldom clear."""


def is_speech(text: str, *, amid_speech: bool = False) -> bool:
    """Whether this turn or nearby ones hesitate. "Um" and "er" are words in other languages."""
    return (amid_speech or bool(_HESITATION.search(text))) and "`" not in text and englishness(text) >= 0


def clean_sentences(text: str, *, amid_speech: bool = False) -> list[CleanSentence]:
    is_spoken = is_speech(text, amid_speech=amid_speech)
    cleaned = []
    for line in _prose(text):
        for written in sentences(line):
            tidy = _tidied(written, is_spoken)
            clauses = _clauses(tidy, _MAX_SPOKEN_WORDS if is_spoken else MAX_WORDS)
            parts = list(filter(None, map(_trimmed, clauses)))
            stumbles = (written.count(" ") - tidy.count(" ")) // max(len(parts), 1)
            for part in parts:
                cleaned.append(CleanSentence(part, _is_whole(part, is_spoken), stumbles))
    return cleaned


def opening(text: str) -> str:
    """The first sentence of a reply, as it was written."""
    return next(iter(sentences(text[:MAX_CHARACTERS])), "")


def stands_alone(sentence: str) -> bool:
    return sentence.partition(" ")[0].lower().replace("’", "'").rstrip(",") not in _WORDS["back_references"]


def roughness(sentence: CleanSentence) -> float:
    """How hard a sentence is to read: it restarts, stumbles, depends on the one before, or is long."""
    words = _WORD.findall(sentence.text.lower())
    pairs = list(pairwise(words))
    is_restarted = bool(sentence.stumbles) and len(set(pairs)) < len(pairs)
    stumbling = min(sentence.stumbles / max(len(words), 1), 0.5)
    extra_words = max(len(words) - _EASY_WORDS, 0)
    return is_restarted + 2 * stumbling + 0.5 * (not stands_alone(sentence.text)) + 0.1 * extra_words


def _prose(text: str) -> Iterator[str]:
    for _, block, is_code in blocks(text):
        for line in () if is_code else block.splitlines():
            if not _NOT_PROSE.match(line):
                yield " ".join(_MARKUP.sub(lambda match: match["kept"] or "", line).split())


def _tidied(sentence: str, is_spoken: bool) -> str:
    """Only speech loses its repeats and false starts, since what is typed twice may be meant."""
    if not is_spoken:
        return _ASIDE.sub("", sentence)
    kept: list[str] = []
    for word in _SPOKEN_ASIDE.sub("", _ASIDE.sub("", fluent(sentence).text)).split():
        while kept and _is_false_start(kept[-1], word):
            kept.pop()
        kept.append(word)
    return fluent(" ".join(kept)).text


def _is_false_start(word: str, following: str) -> bool:
    """As in "th the" and "we we're"."""
    start, whole = word.lower(), following.lower()
    if not start.isalpha() or (word.isupper() and word != "I"):
        return False
    if start in STOP_WORDS:
        return whole.startswith(f"{start}'") or word == "i"
    return len(start) <= _FALSE_START_LETTERS and whole.startswith(start)


def _clauses(sentence: str, max_words: int) -> Iterator[str]:
    """`sentence` itself if it is short enough, else the longest runs of its clauses that are."""
    if sentence.count(" ") < max_words:
        yield sentence
        return
    run = ""
    for clause in _CLAUSE.split(sentence):
        if run and run.count(" ") + clause.count(" ") + 1 >= max_words:
            yield run
            run = ""
        run = f"{run} {clause}".lstrip()
    yield run


def _trimmed(sentence: str) -> str:
    """Drops the fillers at both ends, and capitalises what is left."""
    opener = _OPENER.match(sentence)
    sentence = sentence[opener.end() if opener else 0 :]
    body = sentence.rstrip(".")
    trailing = _TRAILING.match(body)
    kept = body[: trailing.start()] if trailing else body
    if not any(map(str.isalnum, kept)):
        return ""
    is_word = kept.partition(" ")[0].replace("'", "").replace("’", "").rstrip(",").isalpha()
    is_capitalised = is_word and kept.partition(" ")[0].islower()
    return (kept[0].upper() + kept[1:] if is_capitalised else kept) + sentence[len(body) :]


def _is_whole(sentence: str, is_spoken: bool) -> bool:
    last = sentence.rstrip(".").rpartition(" ")[2].lower()
    is_unstopped = sentence[-1].isalpha() and (
        last in _WORDS["seldom_last"] or (is_spoken and last in STOP_WORDS)
    )
    breaks_off = last in _WORDS["never_last"] or is_unstopped
    is_open = (
        sentence.startswith('" ')
        or any(sentence.count(pair[0]) != sentence.count(pair[1]) for pair in ("()", "[]"))
        or any(sentence.count(mark) % 2 for mark in '`"')
    )
    breaks_off = breaks_off or (is_spoken and fluent(sentence).is_broken)
    return not (breaks_off or is_open or sentence.endswith((":", "...", "…", "—.")))
