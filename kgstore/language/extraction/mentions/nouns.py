"""The names and topics in prose: runs of nouns, told by their capitals, their tags and the dictionary."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal, NamedTuple, Self

import regex

from kgstore.language.english import englishness
from kgstore.language.extraction.mentions.patterns import MAX_NAME, Use, code_name, parts_of
from kgstore.language.extraction.parsing.dictionary import Dictionary
from kgstore.language.extraction.parsing.syntax import Sentence
from kgstore.language.lexicon import NAMES, OPINIONS, ROLES, TITLES, WORDS
from kgstore.language.terms import STOP_WORDS
from kgstore.model import MentionKind
from kgstore.wordlists import word_set

_MAX_WORDS = 8
_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]]"
_TOKEN = regex.compile(
    rf"""(?P<at>(?<!\w)@)?
    (?P<word>
        [a-z]++(?=[\ ,])                                             # Most words, quickly.
      | (?:\p{{Lu}}\.){{2,}}+                                          # U.S.
      | \p{{Lu}}\.(?=\ \p{{Lu}}\p{{Ll}})(?<=\p{{Ll}}\ ..|\.\ ..)         # John F. Kennedy
      | (?:Mrs?|Ms|Dr|Prof|St|Mt)\. | \.NET\b | &
      | (?:(?<!\w)\#(?=\p{{L}}))? {_LETTER}++ (?:(?:[-./]|_++|::|->|['’](?![sS]\b)){_LETTER}++)*+ (?:\+\+|\#)?
    ) (?P<owns>['’][sS]\b)?""",
    regex.VERBOSE | regex.VERSION1,
)
_RELEASE = regex.compile(r"[0-9]{1,2}(?:\.[0-9]{1,2})?")
_BREAK = regex.compile(r"[.!?:…\"“(\[*•>—–|]|^[-\s#]*$|\s-\s")
HEADING = regex.compile(r"(?m)^ *+\#++\ .*|\*\*[^*\n]{1,200}+\*\*")
"""Its capitals tell nothing."""
_NO_TOPICS = NAMES["no_topic"].union(OPINIONS, *(WORDS[name] for name in ("vague", "times", "quantities")))
_IN_TITLES = (STOP_WORDS | NAMES["small"]) - {"i"}
_NO_NAMES = WORDS["times"] | TITLES

_NOUN = "<noun>"
"""Stands for the word before, where that is the first noun of a phrase."""

Sort = Literal["name", "noun", "other"]
_FIRST_NAMES = word_set("language/short_forms")
_WORD = regex.compile(r"\p{L}++")
_BEFORE_PEOPLE = ROLES | NAMES["before_people"]
_REACH = 24


@dataclass(frozen=True)
class Hints:
    """What is known of a turn's words beyond their own line. All are in lower case."""

    nouns: Set[str]
    others: Set[str]
    """Those that the parser saw, and took for something else."""
    compounds: Set[tuple[str, str]]
    names: Set[str]
    """Those that this turn, or one just before it, writes as a name."""
    people: Set[str]
    """The names and first names of those who have just spoken."""

    @classmethod
    def of(cls, parsed: Iterable[Sentence], names: Set[str], people: Set[str]) -> Self:
        nouns, others, compounds = set[str](), set[str](), set()
        for sentence in parsed:
            for word in sentence.words:
                (nouns if word.pos in ("NOUN", "PROPN") else others).add(word.lower)
            for word, following in pairwise(sentence.words):
                if word.dep in ("compound", "nmod"):
                    compounds.add((word.lower, following.lower))
        return cls(nouns, others, compounds, names, people)


class _Token(NamedTuple):
    text: str
    start: int
    end: int
    sort: Sort
    is_handle: bool
    """It follows an "@"."""
    is_code: bool

    @property
    def is_common(self) -> bool:
        return self.sort == "noun" and self.text[0].islower()


class NounFinder:
    """Reads one turn."""

    def __init__(self, dictionary: Dictionary, hints: Hints) -> None:
        self._classes, self._spelling, self._hints = dictionary.classes, dictionary.spelling, hints

    def uses(self, line: str, offset: int) -> Iterator[Use]:
        tokens = list(self._tokens(line))
        for token in tokens:
            if token.sort == "other" and token.is_code:
                yield from code_name(token.text, offset + token.start)
        for run in self._runs(line, tokens):
            yield from self._in_run(line, run, offset)

    def _tokens(self, line: str) -> Iterator[_Token]:
        before, end = "", 0
        is_english = englishness(line[:500]) >= 0
        headings = {at for match in HEADING.finditer(line) for at in range(*match.span())}
        for match in _TOKEN.finditer(line):
            at, text, owns = match.groups()
            start, spelling = match.start(), self._spelling(text)
            gap = line[end:start]
            opens = not end or (gap != " " and bool(_BREAK.search(gap)))
            is_handle = bool(at) and (spelling.lower in self._hints.people or not spelling.is_small)
            is_blind = opens or start in headings
            sort = "name" if is_handle else self._sort(text, "" if opens else before, is_blind, is_english)
            yield _Token(text, *match.span("word"), sort, is_handle, spelling.is_code)
            is_headed = sort == "noun" and before in NAMES["before_nouns"]
            before = "the" if owns else _NOUN if is_headed else spelling.plain
            end = match.end()

    def _sort(self, text: str, before: str, opens: bool, is_english: bool) -> Sort:
        """`opens`: it would have a capital whatever it was."""
        lower, _, is_small, is_code, is_known = self._spelling(text)
        if is_code or text[0].isdigit():
            return "other"
        if is_small:
            is_name = text in ("US", "IT", "WHO") or (text.istitle() and lower in self._hints.people)
            return "name" if is_name and not opens else "other"
        if text != lower:
            is_shaped = text[1:] != lower[1:] and not (text.isupper() and is_known and len(text) > 4)
            if is_shaped or not (opens or text.isupper()) or lower in self._hints.people:
                return "name"
            if lower in self._hints.names or not (is_known or self._is_inflected(lower)):
                return "name"
        if not is_english or not text.isascii() or len(text) == 1:
            return "other"
        return "noun" if self._is_noun(lower, before, is_known) else "other"

    def _is_noun(self, word: str, before: str, is_known: bool) -> bool:
        hints, classes = self._hints, self._classes(word)
        if word in hints.nouns or not (is_known or self._is_inflected(word)):
            return True
        if word in hints.names:
            return before not in NAMES["before_verbs"] - {"to"} or word in hints.people
        if "noun" not in classes:
            return False
        if word not in hints.others and before in ("the", "a", "an", "our", "my", "your"):
            return "adj" not in classes
        if before in NAMES["before_nouns"]:
            return not classes & {"adj", "adv"} and not (self._is_inflected(word) and "verb" in classes)
        # Where the parser has not been, the second noun of a compound may as well be a verb.
        return word not in hints.others and (len(classes) == 1 or (before == _NOUN and "adj" not in classes))

    def _is_inflected(self, word: str) -> bool:
        """Whether it looks like a verb, an adjective or an adverb."""
        return word.endswith(("ed", "ing", "ly", "able", "ish")) and word not in self._hints.nouns

    def _runs(self, line: str, tokens: Sequence[_Token]) -> Iterator[list[_Token]]:
        run: list[_Token] = []
        for index, token in enumerate(tokens):
            if run and line[run[-1].end : token.start] == " " and self._goes_on(line, run, tokens, index):
                run.append(token)
                continue
            if run:
                yield run
            run = [token] if token.sort != "other" else []
        yield from [run] if run else []

    def _goes_on(self, line: str, run: list[_Token], tokens: Sequence[_Token], index: int) -> bool:
        last, token = run[-1], tokens[index]
        pair = last.text.lower(), token.text.lower()
        if last.is_handle:  # "@Ben Racket is slow" names two things, and "@Ben Okafor" one.
            is_surname = token.sort == "name" and not self._classes(pair[1])
            return is_surname or " ".join(pair) in self._hints.people
        if not _NO_NAMES.isdisjoint(pair) or _RELEASE.fullmatch(last.text):
            return pair[0].rstrip(".") in TITLES and token.sort == "name"
        if token.sort == "other":
            is_release = last.sort == "name" and bool(_RELEASE.fullmatch(token.text))
            return (is_release and pair[0] not in self._hints.people) or _joins(
                line, last, tokens[index : index + 3]
            )
        if token.sort == "name" and not last.is_common:
            return last.sort != "noun" or pair in self._hints.compounds or pair[0] not in self._hints.nouns
        is_parsed = pair[0] in self._hints.nouns and pair[1] in self._hints.nouns
        return token.sort == "noun" and (pair in self._hints.compounds or not is_parsed)

    def _in_run(self, line: str, run: list[_Token], offset: int) -> Iterator[Use]:
        for piece, is_part in self._pieces(run):
            start, end = piece[0].start, piece[-1].end
            if len(piece) <= _MAX_WORDS and end - start <= MAX_NAME and _names_something(piece):
                is_name = any(token.sort == "name" for token in piece) and not piece[-1].is_common
                kind = kind_of(line, start, end, self._hints.people) if is_name else "topic"
                yield Use(offset + start, line[start:end], kind, is_part)
        for token in run:
            if not token.text.isalpha():
                yield from parts_of(token.text, offset + token.start)

    def _pieces(self, run: list[_Token]) -> Iterable[tuple[list[_Token], bool]]:
        """The whole and the names in it, as Ledger in "the Ledger pod". Then its parts: pairs and words."""
        while len(run) > 1 and run[-1].is_common and _is_idle(run[-1].text, WORDS["vague"]):
            run = run[:-1]
        if len(run) == 1:
            return [(run, False)]
        stretches = (list(stretch) for _, stretch in groupby(run, lambda token: token.is_common))
        names = [stretch for stretch in stretches if any(token.sort == "name" for token in stretch)]
        pairs = [[one, other] for one, other in pairwise(run) if one.sort == other.sort != "other"]
        words = [[token] for token in run if token.sort != "other"]
        pieces: dict[tuple[int, int], tuple[list[_Token], bool]] = {}
        for group, is_part in (([run, *names], False), ([*pairs, *words], True)):
            for piece in group:
                pieces.setdefault((piece[0].start, piece[-1].end), (piece, is_part))
        return pieces.values()


def _joins(line: str, last: _Token, tokens: Sequence[_Token]) -> bool:
    """Whether the first of `tokens` is inside a name: "Isle of the Dead", "New Seven Wonders"."""
    name = next((token for token in tokens if not _is_inner(token.text)), None)
    if name is None or name is tokens[0] or name.sort != "name" or name.is_handle or last.is_common:
        return False
    is_unbroken = line[tokens[0].start : name.start].split(" ")[:-1] == [
        each.text for each in tokens[: tokens.index(name)]
    ]
    return is_unbroken and (tokens[0].text != "the" or last.sort == "other")


def _is_inner(word: str) -> bool:
    return word in NAMES["in_names"] or (word.istitle() and word.lower() in _IN_TITLES)


def _names_something(part: Sequence[_Token]) -> bool:
    if len(part) > 1:
        return not all(token.sort == "noun" and _is_idle(token.text.lower(), _NO_TOPICS) for token in part)
    word = part[0].text.lower().rstrip(".")
    return not _is_idle(word, _NO_NAMES if part[0].sort == "name" else _NO_TOPICS) and (
        len(word) > 1 or part[0].text in ("C", "R")
    )


def _is_idle(word: str, idle: Set[str]) -> bool:
    return word in idle or word.removesuffix("s") in idle or word.removesuffix("es") in idle


def kind_of(line: str, start: int, end: int, people: Set[str]) -> MentionKind:
    """Of the name at that span. Where nothing tells, it is a thing. `people` have just spoken."""
    name, lead = line[start:end].lower(), line[max(start - _REACH, 0) : start].lower()
    own, before = _WORD.findall(name) or [name], _WORD.findall(lead)[-3:] if lead.endswith(" ") else []
    cues = {" ".join(before[at:]) for at in range(len(before))}
    after = line[end : end + _REACH].split()[:1] if line[end : end + 1] == " " else []
    if lead.endswith("@") or name in people:
        return "person"
    if len(own) > 1 and not NAMES["organisation_ends"].isdisjoint({own[0], own[-1]}):
        return "organisation"
    if name in NAMES["places"] or (len(own) > 1 and not NAMES["place_ends"].isdisjoint({own[0], own[-1]})):
        return "place"
    if own[0] in _FIRST_NAMES or (len(own) > 1 and own[0] in TITLES) or cues & _BEFORE_PEOPLE:
        return "person"
    if cues & NAMES["before_organisations"]:
        return "organisation"
    if cues & NAMES["before_places"]:
        return "place"
    return "person" if NAMES["after_people"].intersection(after) and "the" not in cues else "thing"
