"""Finds keys, tokens and passwords in text, offline.

Kingfisher knows the formats of several hundred vendors. The patterns here add what it leaves out: secrets
that are known only by what stands before them, and keys that were pasted in part.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import regex

from kgstore.wordlists import sections

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner


class Span(NamedTuple):
    """In bytes of UTF-8, as the scanner counts."""

    start: int
    end: int
    kind: str


_JUDGED = 200
"""Bytes of a value that decide whether it is a secret."""
_WORDS = sections("ingest/not_secrets")
_PLACEHOLDER = regex.compile(
    r"""[$%@]\(?[A-Za-z_]+\d?[%)]?$ | \$?\{ | \$\( | <.*> | \[.*\] | (.)\1*$ | .*(?:\.\.\.|…|xxxx|\*\*\*)
      | (?:your|my|the|some|new|old)[-_ ]?(?:\w+[-_ ])?(?:pass|pwd|secret|token|key|api)[a-z_-]*$""",
    regex.VERBOSE | regex.IGNORECASE,
)
_CODE = regex.compile(
    r"[A-Za-z_][\w.]*[(\[<] | [A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]+)+$ | [~.]*/ | \w+://", regex.X
)
_IDENTIFIER = regex.compile(r"[A-Za-z_]*(?:pass|pwd|secret)[A-Za-z_]*\d?", regex.IGNORECASE)
_ADJECTIVE = regex.compile(r".*(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|[ae]nt|al|ic|[ao]ry)")

_PASSWORD = r"(?:pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pw)|(?<=[a-z]_)pass|passwort|wachtwoord)"
_KEY = (
    r"(?:secret|token|credentials?|(?:api|access|secret|private|account|auth|app|license|signing|encryption)"
    r"[-_ ]?key(?:_base)?|(?-i:(?<=[A-Z]_)(?<!(?:PUBLIC|PUB|CACHE)_)KEY))"
)
_QUOTED = r"""(?:\\?["'`]|“|‘)(?P<value>(?:(?!”|’|\\["'`])[^\n"'`]){1,200}+)(?:\\?["'`]|”|’)"""
_BARE = r"""(?P<value>[^\s"'`=:>](?:(?![&;]\w{1,40}=)[^\s"'`])*(?<![.,;:)}]))"""
_ASSIGNED = r"""\\?["'`*\]]{0,2}[ \t]{0,4}(?::=|=>|[=:])\*{0,2}[ \t]{0,4}"""
_TOLD = (
    r"(?: (?:for|to|of|on)(?: [\w.@'-]{1,40}){1,4}?)? (?:is|was|(?:(?:changed|set|reset) )?to)"
    r"(?: (?:now|still|just))?:? "
)


def _is_literal(value: str) -> bool:
    return len(value) > 2 and value.lower() not in _WORDS["placeholders"] and not _PLACEHOLDER.match(value)


def _is_quoted_password(value: str) -> bool:
    """With spaces, it is more often a prompt or a label, unless it is all in lower case."""
    is_phrase = regex.fullmatch(r"[a-z0-9]+(?: [a-z0-9]+)+", value) and not _IDENTIFIER.search(value)
    return _is_literal(value) and (" " not in value or bool(is_phrase))


def _is_setting(value: str) -> bool:
    return _is_literal(value) and not (_CODE.match(value) or _IDENTIFIER.fullmatch(value))


def _is_unusual(value: str) -> bool:
    """No word of a sentence, and no name in a program."""
    is_mixed = regex.search(r"\d|\w[!@#$%^&*+]+\w|\p{L}-\p{L}+-\p{L}|\p{Ll}\p{Lu}.*!$", value)
    return len(value) > 3 and _is_setting(value) and bool(is_mixed)


def _is_no_predicate(value: str) -> bool:
    word = value.lower()
    return _is_setting(value) and word not in _WORDS["predicates"] and not _ADJECTIVE.fullmatch(word)


def _is_random(value: str) -> bool:
    """An address on a blockchain is often called a token, and is public."""
    is_generated = regex.search(r"\d\p{L}|\p{L}\d|(?:\p{Ll}\p{Lu}{2}.*){2}", value)
    is_address = regex.fullmatch(r"0x[0-9a-fA-F]{40}", value)
    return (
        len(value) >= 12 and " " not in value and _is_setting(value) and bool(is_generated) and not is_address
    )


_RULES: list[tuple[str, str, Callable[[str], bool]]] = [
    (
        "private-key",
        r"(?P<value>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\s>]|\\n)*+[\w+/=]{20,}+"
        r"(?:(?:[\s>]|\\n)++(?:[\w+/=]{20,}+|[\w+/=]++(?=\s*-----END)))*+(?:\s*-----END[A-Z ]{1,40}-----)?)",
        bool,
    ),
    ("aws-access-key", r"(?-i:\b(?P<value>A[KS]IA[A-Z0-9]{16})\b)", bool),
    (
        "aws-secret-key",
        r"(?-i:\bA[KS]IA[A-Z0-9]{16}\b)[\s\S]{1,100}?(?<![\w/+])(?P<value>[a-z0-9/+]{40})(?![\w/+])",
        lambda value: value != value.lower(),
    ),
    (
        "api-key",
        r"(?-i:(?<![\w-])(?P<value>(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza"
        r"|\d{8,10}:AA)(?=[\w-]{0,100}[^\W_]{16})[\w-]{16,}+))",
        _is_random,
    ),
    ("password", r"://[^\s:/@]{0,100}+:(?P<value>[^\s/]{1,200})@[\w\[]", _is_literal),
    ("token", r"(?:\bbearer|authorization\W{1,4}(?:basic|token)) (?P<value>[\w.~+/-]{12,}+=*)", _is_random),
    ("password", rf"{_PASSWORD}(?:{_ASSIGNED}|{_TOLD}|(?<=--\w+) ){_QUOTED}", _is_quoted_password),
    ("password", rf"(?:{_PASSWORD}|(?-i:SECRET))={_BARE}", _is_setting),
    ("password", rf"{_PASSWORD}(?:{_ASSIGNED}|{_TOLD}|(?<=--\w+) ){_BARE}", _is_unusual),
    ("password", rf"{_PASSWORD}(?: is:?|:) (?P<value>[a-z]{{6,40}}+)(?=[.!]?(?:\n|$)|\. )", _is_no_predicate),
    ("token", rf"{_KEY}(?:{_ASSIGNED}|{_TOLD}|(?<=--[\w-]+) )(?:{_QUOTED}|{_BARE})", _is_random),
]
_HINTS = b"pass", b"pw", b"wachtw", b"secret", b"token", b"key", b"cred", b"://", b"bearer", b"authoriz"
_PREFIXES = regex.compile(rb"A[KS]IA|AIza|:AA|sk-|k_(?:live|test)|gh[pousr]_|_pat_|glpat-|xox")


def secrets_in(text: bytes, cache_folder: Path) -> Iterator[Span]:
    """They may overlap. The scanner's come first, since they name the vendor."""
    # The scanner would take text with many NULs for UTF-16, and then count otherwise.
    for finding in _scanner(cache_folder).scan(text.replace(b"\0", b" ")):
        if finding.visible:  # The others are the user names and hosts that go with a secret.
            yield Span(
                finding.location["start_offset"], finding.location["end_offset"], _kind(finding.rule_id)
            )
    lowered = text.lower()
    if any(hint in lowered for hint in _HINTS) or _PREFIXES.search(text):
        for kind, pattern, is_secret in _patterns():
            for found in pattern.finditer(text):
                if is_secret(found["value"][:_JUDGED].decode(errors="replace")):
                    yield Span(*found.span("value"), kind)


@cache
def _scanner(cache_folder: Path) -> "Scanner":
    """Only its `scan` is ever used. Kingfisher's `Validator` would send a secret to its vendor."""
    from kingfisher_sdk import Rules, Scanner  # Readers have no use for it.

    return Scanner(Rules(cache_dir=cache_folder / "secret-rules"))


@cache
def _patterns() -> list[tuple[str, "regex.Pattern[bytes]", Callable[[str], bool]]]:
    return [(kind, regex.compile(pattern.encode(), regex.I), check) for kind, pattern, check in _RULES]


def _kind(rule: str) -> str:
    """`betterleaks.github-pat.2` is a `github-pat`."""
    name = regex.sub(r"^.*?[./](?:secrets/)?|\.\d+$", "", rule)
    return "password" if name == "generic-credential-uri" else regex.sub(r"[^a-z0-9]+", "-", name.lower())
