"""Finds a sender's own words in the text of a message.

Existing libraries take everything after "Thanks," for a signature, and so lose what people say.
"""

import re
from collections.abc import Sequence

from kgstore.formats.shared.markup import as_quotation
from kgstore.formats.shared.phrases import any_of
from kgstore.formats.shared.speakers import looks_like_a_name
from kgstore.wordlists import sections

WORDS = {name: any_of(words) for name, words in sections("formats/mail_words").items()}

_WROTE = re.compile(
    rf"(?=.*(?:\d:\d\d|@))(?=.*\d).*(?:{WORDS['wrote']}.*|<\S+@\S+>\)?)\s?[:：]", re.IGNORECASE
)
_WROTE_BARE = re.compile(rf".*{WORDS['wrote']}\s?[:：]", re.IGNORECASE)
_FROM = re.compile(rf"\*?{WORDS['from']}\s?[:：]", re.IGNORECASE)
_FIELD = re.compile(rf"\*?{WORDS['field']}\s?[:：]", re.IGNORECASE)
_ORIGINAL = re.compile(rf"-{{2,}} ?{WORDS['original']} ?-{{2,}}", re.IGNORECASE)
_FORWARDED = re.compile(
    rf"-{{2,}} ?(?:{WORDS['forwarded']}|Forwarded by ).*|{WORDS['forwarded']} ?:", re.IGNORECASE
)
_DEVICE = re.compile(WORDS["device"], re.IGNORECASE)
_CLOSING = re.compile(rf"{WORDS['closing']}[,.!]?", re.IGNORECASE)
_DISCLAIMER = re.compile(WORDS["disclaimer"], re.IGNORECASE)
_POSTSCRIPT = re.compile(r"p\.? ?p?\.?s\b", re.IGNORECASE)
_SENTENCE = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|is|are)\b|(?:\b[a-z]+ ){2}[a-z]|[?:]$")
_DIGIT = re.compile(r"\d")
_RULE = re.compile(r"[-_=]{10,}")
_DATED = re.compile(r"\d:\d\d")
_COLONS = (":", "：")
_DASHES = "-- "
_MAX_MARKER = 400
"""The most characters in a line that a mail program adds, such as "On Monday, Ana wrote:"."""
_SIGNATURE_LINES = 12
_WRAPPED_LENGTHS = range(55, 81)


def own_words(text: str, sender: str, *, is_reply: bool, is_forward: bool) -> str:
    """Removes the signature and the text that a reply quotes. Forwarded text stays, as a quotation."""
    lines = [line if line == _DASHES else line.rstrip() for line in text.split("\n")]
    start, forwards = _find_history(lines, is_forward=is_forward)
    own, history = lines[:start], "\n".join(lines[start:])
    if is_reply and not is_forward:
        own = _without_quotations(own)
    forwarded = as_quotation(re.sub(r"(?m)^> ?", "", history)) if forwards or not is_reply else ""
    result = f"{_unwrap(_without_signature(own, sender))}\n\n{forwarded}"
    return re.sub(r"\n{3,}", "\n\n", result).strip()


def _find_history(lines: Sequence[str], *, is_forward: bool) -> tuple[int, bool]:
    """Returns the line where the appended earlier messages begin, and whether they are forwarded."""
    for index, full_line in enumerate(lines):
        line = full_line[:_MAX_MARKER].strip()
        if _FORWARDED.fullmatch(line.removeprefix("> ")) and (is_forward or not line.startswith(">")):
            return index, True
        under = lines[index + 1 : index + 9] if _FROM.match(line) else ()
        if _ORIGINAL.fullmatch(line) or sum(bool(_FIELD.match(text.strip())) for text in under) > 1:
            return index, is_forward
        attribution = _attribution(lines, index)
        # With no marks on the quotation, nothing tells where it ends.
        end = index + len(attribution)
        if _WROTE.fullmatch(" ".join(attribution).strip()) and not _is_quoted(lines, end):
            return index, is_forward
    return len(lines), False


def _attribution(lines: Sequence[str], index: int) -> Sequence[str]:
    """The one or two lines at `index` if they are like "On Monday, Ana wrote:", or else none."""
    span = lines[index : index + 1 + (not lines[index].endswith(_COLONS))]
    if not span[-1].endswith(_COLONS):
        return ()
    line = " ".join(span).strip()
    if len(line) > _MAX_MARKER or line.startswith(">"):
        return ()
    is_whole = len(span) == 1 or (_DATED.search(span[0]) and not _DATED.search(span[1]) and len(span[0]) > 40)
    return span if is_whole and (_WROTE_BARE.fullmatch(line) or _WROTE.fullmatch(line)) else ()


def _is_quoted(lines: Sequence[str], index: int) -> bool:
    """Whether the next line with words, if there is one, is marked as a quotation."""
    return next((line for line in lines[index : index + 9] if line.strip()), ">").lstrip().startswith(">")


def _without_quotations(lines: Sequence[str]) -> list[str]:
    """Removes quoted lines and the lines that introduce them. Answers between them stay."""
    kept, index = [], 0
    while index < len(lines):
        length = len(_attribution(lines, index))
        if length and _is_quoted(lines, index + length):
            index += length
        else:
            kept.append("" if lines[index].lstrip().startswith(">") else lines[index])
            index += 1
    return kept


def _without_signature(lines: Sequence[str], sender: str) -> list[str]:
    """Removes the signature, but not a postscript under it."""
    lines = [
        line for line in lines if not (len(line) < 100 and _DEVICE.fullmatch(line) and len(line.split()) < 9)
    ]
    written = [index for index, line in enumerate(lines) if line.strip()]
    end = next((index for index in written if _starts_footer(lines, index)), len(lines))
    written = [index for index in written if index < end and not _POSTSCRIPT.match(lines[index])]
    postscript = next((index for index, line in enumerate(lines) if _POSTSCRIPT.match(line)), len(lines))
    block = [index for index in written[1:] if index < postscript][-_SIGNATURE_LINES:]
    end = next(
        (index for place, index in enumerate(block) if _is_signature(lines, block[place:], sender)), end
    )
    kept = lines[:end]
    while kept and (not kept[-1].strip() or _RULE.fullmatch(kept[-1])):
        kept.pop()
    if end <= postscript < len(lines):
        kept += ["", *"\n".join(lines[postscript:]).partition("\n\n")[0].split("\n")]
    return kept


def _is_signature(lines: Sequence[str], block: Sequence[int], sender: str) -> bool:
    """Whether these last lines are a closing or the sender's name, with no sentence under it."""
    first, *under = (lines[index].strip() for index in block)
    if any(len(line) > 100 or _SENTENCE.search(line) for line in under):
        return False
    names = {sender.casefold(), *sender.casefold().replace(",", "").split()}
    if _CLOSING.fullmatch(first):
        return bool(under) and (
            under[0].casefold() in names or (looks_like_a_name(under[0]) and not _DIGIT.search(under[0]))
        )
    above = lines[max(block[0] - 2, 0) : block[0]]
    stands_apart = not above[-1].strip() and not above[0].endswith(":")
    return first == "--" or (stands_apart and first.lstrip("-–— ").casefold() in names)


def _starts_footer(lines: Sequence[str], index: int) -> bool:
    line = lines[index][:_MAX_MARKER]
    is_list_footer = _RULE.fullmatch(line) and "mailing list" in "".join(lines[index + 1 : index + 2])
    return line == _DASHES or bool(is_list_footer or (index and _DISCLAIMER.match(line)))


def _unwrap(lines: Sequence[str]) -> str:
    """Joins hard-wrapped lines, because sentence splitting ends a sentence at a line break."""
    pieces: list[str] = []
    for before, line in zip(["", *lines], lines, strict=False):
        is_prose = before[:1] not in ("", " ", "\t", ">", "|") and not before.endswith((":", ";", "{", "}"))
        continues = line[:1].isalpha() or line[:1] in ("(", '"')
        fits = len(before) + len(line.partition(" ")[0]) < 70
        is_broken = is_prose and continues and len(before) in _WRAPPED_LENGTHS and not fits
        pieces += [" " if is_broken else "\n", line]
    return "".join(pieces)
