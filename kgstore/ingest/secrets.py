"""Finds keys, tokens and passwords in text, offline.

Kingfisher knows the formats of several hundred vendors. The patterns here add what it leaves out: secrets
that are known only by what stands before them, and keys that were pasted in part.
"""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import regex

from kgstore.model import MASK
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
_WORDS = sections("ingest/secret_words")
_PLACEHOLDER = regex.compile(
    r"""[$%@]\(?(?-i:[A-Z_]+\d?|[A-Za-z_]+)[%)]?$ | \$?\{ | \$\( | <.*> | \[.*\]
      | (.)\1*$ | .*(?:\.\.\.|…|xxxx|\*\*\*)
      | (?:your|my|the|some|new|old)[-_ ]?(?:\w+[-_ ])?(?:pass|pwd|secret|token|key|api)[a-z_-]*$""",
    regex.VERBOSE | regex.IGNORECASE,
)
_CODE = regex.compile(
    r"""[A-Za-z_.]+[(\[<] | [a-z_][a-z\d_.]*[(\[] | [A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]+)+$
      | [~.]*/[a-z]+(?:/|$) | \w+://""",
    regex.VERBOSE,
)
_PUBLIC = regex.compile(
    r"0x[0-9a-fA-F]{40} | (?:\w{1,4}?[-_/.])* (?:\p{L}\p{Ll}{2,11}\d*[-_/.]|\d+/) .*(?<!\w{13})",
    regex.VERBOSE,
)
"""An address on a blockchain, and words joined by punctuation, which name a secret and are none."""
_IDENTIFIER = regex.compile(r"[A-Za-z_]*(?:pass|pwd|secret|hash)[A-Za-z_]*|\w+_hash", regex.IGNORECASE)
_DATUM = regex.compile(r"[\d-]{10}|(?:19|20)\d\d|[A-Z]+-\d+|\S+@\S+\.[a-z]+|[\d-]+\+?(?:ms|s)|\d+-\d+|#\d+")
"""A date, a ticket, an address or a quantity, as in "the deadline for the password is 2024-06-01"."""
_ADJECTIVE = regex.compile(r".*(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|[ae]nt|al|ic|[ao]ry)")


def _any_of(heading: str) -> str:
    return f"(?:{'|'.join(map(regex.escape, sorted(_WORDS[heading])))})"


_PREFIXES = (
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AIza",
    "whsec_",
    "GOCSPX-",
    "ya29.",
    "tskey-",
    ":AA",
)
"""Of keys that the scanner finds only at their full length, or not at all."""
_SUFFIX = rf"(?:\d|_(?!{_any_of('about')}s?\b)[a-z0-9]{{1,20}}\b)?"
_PASSWORD = rf"(?:{_any_of('password')}|(?<![a-z])pwd?|(?-i:(?<![A-Z])PASS|DBPASS)){_SUFFIX}"
_KEY = (
    rf"(?:secret|token|credentials?|{_any_of('keys')}[-_ ]?key|key-data|sessionid|(?<=[?&])(?:key|sig)"
    rf"|(?-i:(?<=[A-Z]_)KEY)(?<!{_any_of('other_keys')}_key)){_SUFFIX}"
)
_QUOTED = (
    r"""(?P<quote>\\?["']|`++)(?P<value>(?:(?!(?P=quote))[^\n]){1,200}+)(?P=quote)"""
    r"|“(?P<value>[^\n ]{1,200}?)”"
)
_BARE = r"""(?P<value>[^\s"'`=:>](?:(?![&;,]\w{1,40}=|\\n|</)[^\s"'`])*(?<![.,;:)}]))"""
_VALUE = f"(?:{_QUOTED}|{_BARE})"
_ASSIGNED = (
    r"""\\?["'`*\]]{0,2}(?:: ?(?:str|string)(?= ?=))?[ \t]{0,40}+(?::=|=>|->|:-|[=:])\*{0,2}[ \t]{0,40}+"""
    r"""|(?<=--[\w-]{1,40}|(?:ENV|set) \w{1,40}) |["'], ?(?=["'])|\((?=["'])|>|["']?\n[ \t]{1,40}value: """
)
"""As in `a = b`, `a: str = b`, `--a b`, `ENV A b`, `getenv("A", "b")`, `setA("b")`, `<a>b` and Kubernetes."""
_WHOSE = r"(?: (?:for|to|of|on)(?: [\w.@'-]{1,40}){1,4}?)?"
_TOLD = (
    rf"(?<!(?:for|of) the \w{{1,20}}){_WHOSE}(?:(?: is| was| (?:changed|set|reset) to|'s)"
    r"(?: now| still| just)?:?|:) "
    r"|(?<=(?:chang|set|updat)\w{0,4} (?:\w{1,20} ){1,3}\w{1,20}) to "
)
_BELOW = rf"{_WHOSE}(?: is)?:(?: \|)?[ \t]*\n\s{{0,20}}(?:```\w*\n)?(?=\S+[ \t]*(?:\n|$))"


def _is_literal(value: str) -> bool:
    return len(value) > 2 and value.lower() not in _WORDS["placeholders"] and not _PLACEHOLDER.match(value)


def _is_quoted_password(value: str) -> bool:
    """With spaces, it is more often a prompt or a label, unless it is several words in lower case."""
    is_phrase = regex.fullmatch(r"[a-z0-9]+(?: [a-z0-9]+){2,}", value) and not _IDENTIFIER.search(value)
    return _is_literal(value) and (" " not in value or bool(is_phrase))


def _is_setting(value: str) -> bool:
    return _is_literal(value) and not (_CODE.match(value) or _IDENTIFIER.fullmatch(value))


def _is_unusual(value: str) -> bool:
    """No word of a sentence, and no name in a program."""
    is_mixed = regex.search(r"\d|\w[!@#$%^&*+]+\w|\p{L}-\p{L}+-\p{L}|\p{Ll}\p{Lu}.*!$", value)
    is_term = value.lower().startswith(tuple(_WORDS["terms"])) or _DATUM.fullmatch(value)
    return len(value) > 3 and " " not in value and _is_setting(value) and bool(is_mixed) and not is_term


def _is_strong(value: str) -> bool:
    """Unusual enough to be a password even where little else says so."""
    return (
        len(value) >= 8
        and _is_unusual(value)
        and all(regex.search(kind, value) for kind in (r"\p{L}", r"\d"))
    )


def _is_no_predicate(value: str) -> bool:
    word = value.lower()
    return _is_setting(value) and word not in _WORDS["predicates"] and not _ADJECTIVE.fullmatch(word)


def _is_random(value: str) -> bool:
    is_generated = regex.search(r"\d\p{L}|\p{L}\d|(?:\p{Ll}\p{Lu}{2}.*){2}", value)
    is_long = len(value) >= 12 and " " not in value
    return is_long and bool(is_generated) and _is_setting(value) and not _PUBLIC.fullmatch(value)


class _Rule(NamedTuple):
    kind: str
    hints: Collection[str]
    """The pattern is tried only on a text that has one of these, in any case. Most turns have none."""
    pattern: str
    is_secret: Callable[[str], bool] = bool
    """Given the pattern's group `value`."""


_PASSWORD_HINTS = {*_WORDS["password"], "pass", "pw"}
_RULES = [
    _Rule(
        "private-key",
        ["private key"],
        r"(?P<value>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\s>]|\\n)*+[\w+/=]{20,}+"
        r"(?:(?:[\s>]|\\n)++(?:[\w+/=]{20,}+|[\w+/=]++(?=\s*-----END)))*+(?:\s*-----END[A-Z ]{1,40}-----)?)",
    ),
    _Rule("aws-access-key", ["akia", "asia"], r"(?-i:\b(?P<value>A[KS]IA[A-Z0-9]{16})\b)"),
    _Rule(
        "aws-secret-key",
        ["akia", "asia"],
        r"(?-i:\bA[KS]IA[A-Z0-9]{16}\b)[\s\S]{1,100}?(?<![\w/+])(?P<value>[a-z0-9/+]{40})(?![\w/+])",
        lambda value: value != value.lower(),
    ),
    _Rule(
        "api-key",
        {prefix.lower() for prefix in _PREFIXES},
        rf"(?<![\w-])(?P<value>\d{{0,10}}(?-i:{'|'.join(map(regex.escape, _PREFIXES))})"
        r"(?=[\w-]{0,100}[^\W_]{16})[\w-]{16,}+)",
        lambda value: value != value.lower() or "-" not in value[8:],
    ),
    _Rule(
        "password",
        ["://"],
        rf"://(?:{MASK.pattern}|[^\s:/]){{0,100}}+:(?!\d+[/?#])(?P<value>[^\s/]{{1,200}})@[\w\[]",
        _is_literal,
    ),
    _Rule(
        "password",
        ["@tcp(", "neo4j_auth"],
        r"(?<=\w):(?P<value>[^\s/:@]{1,200}+)@tcp\(|NEO4J_AUTH[=:] ?\w+/(?P<value>\w\S*+)",
        _is_literal,
    ),
    _Rule("token", ["://"], r"://(?P<value>\w{20,}+)@|/api/webhooks/\d+/(?P<value>[\w-]++)", _is_random),
    _Rule(
        "token",
        ["bearer", "authorization"],
        r"(?:\bbearer|authorization\W{1,4}(?:basic|token)) (?P<value>[\w.~+/-]{12,}+=*)",
        _is_random,
    ),
    _Rule(
        "password",
        {*_PASSWORD_HINTS, "identified by"},
        rf"(?:{_PASSWORD}(?:{_ASSIGNED}|{_TOLD})|(?-i:PASSWORD|IDENTIFIED BY) )(?:{_QUOTED})",
        _is_quoted_password,
    ),
    # A setting may be a plain word. As the argument of a call, a plain word is a variable.
    _Rule(
        "password",
        {*_PASSWORD_HINTS, "secret="},
        rf"(?:(?:{_PASSWORD}|(?-i:SECRET))=(?<![(,] ?\w{{1,60}}=)|(?-i:_PASSWORD): ){_BARE}",
        _is_setting,
    ),
    _Rule("password", _PASSWORD_HINTS, rf"{_PASSWORD}(?:{_ASSIGNED}|{_BELOW}|{_TOLD}){_BARE}", _is_unusual),
    _Rule(
        "password",
        _PASSWORD_HINTS,
        rf"{_PASSWORD}(?: is:?|:) (?P<value>[a-z]{{6,40}}+)(?=[.!]?(?:\n|$)|\. )",
        _is_no_predicate,
    ),
    _Rule(
        "password",
        _PASSWORD_HINTS,
        rf"(?:pass(?:{_ASSIGNED})|{_PASSWORD}(?: -| \|)? |requirepass ){_VALUE}",
        _is_strong,
    ),
    _Rule(
        "password",
        ["mysql", "sshpass", "docker login", "redis-cli"],
        rf"\b(?:mysql\w*|sshpass|docker login|redis-cli)\b[^\n]{{0,100}}? (?-i:-[pa]) ?{_VALUE}",
        _is_strong,
    ),
    _Rule(
        "token",
        ["secret", "token", "credential", "key", "sessionid", "sig="],
        rf"{_KEY}(?:{_ASSIGNED}|{_BELOW}|{_TOLD}){_VALUE}",
        _is_random,
    ),
]
_HINTS = {hint for rule in _RULES for hint in rule.hints}


def secrets_in(text: bytes, cache_folder: Path) -> Iterator[Span]:
    """They may overlap. The scanner's come first, since they name the vendor."""
    # The scanner would take text with many NULs for UTF-16, and then count otherwise.
    for finding in _scanner(cache_folder).scan(text.replace(b"\0", b" ")):
        if finding.visible:  # The others are the user names and hosts that go with a secret.
            yield Span(
                finding.location["start_offset"], finding.location["end_offset"], _kind(finding.rule_id)
            )
    lowered = text.decode().lower()
    present = {hint for hint in _HINTS if hint in lowered}
    for rule in _RULES if present else ():
        for match in _compiled(rule.pattern).finditer(text) if present.intersection(rule.hints) else ():
            if rule.is_secret(match["value"][:_JUDGED].decode(errors="replace")):
                yield Span(*match.span("value"), rule.kind)


@cache
def _scanner(cache_folder: Path) -> "Scanner":
    """Only its `scan` is ever used. Kingfisher's `Validator` would send a secret to its vendor."""
    from kingfisher_sdk import Rules, Scanner  # Readers have no use for it.

    return Scanner(Rules(cache_dir=cache_folder / "secret-rules"))


@cache
def _compiled(pattern: str) -> "regex.Pattern[bytes]":
    return regex.compile(pattern.encode(), regex.IGNORECASE)


def _kind(rule: str) -> str:
    """`betterleaks.github-pat.2` is a `github-pat`."""
    name = regex.sub(r"^.*?[./](?:secrets/)?|\.\d+$", "", rule)
    return "password" if name == "generic-credential-uri" else regex.sub(r"[^a-z0-9]+", "-", name.lower())
