"""Judges whether a value, such as the word after "password", is a secret or only looks like one."""

import regex

from kgstore.wordlists import sections

WORDS = sections("ingest/masking/secret_words")

_PLACEHOLDER = regex.compile(
    r"[$%@]\(?(?-i:[A-Z_]+\d?|[A-Za-z_]+)[%)]?$"  # $DB_PASSWORD, %PASSWORD%
    r"|\$?\{|\$\(|<.*>|\[.*\]"  # ${TOKEN}, $(cat key), <your key>, [hidden]
    r"|(.)\1*$|.*(?:\.\.\.|…|xxxx|\*\*\*)"  # 00000000, sk-..., abc***
    r"|(?:your|my|the|some|new|old)[-_ ]?(?:\w+[-_ ])?(?:pass|pwd|secret|token|key|api)[a-z_-]*$",  # my_key
    regex.IGNORECASE,
)
_CODE = regex.compile(
    r"[A-Za-z_.]+[(\[<]|[a-z_][a-z\d_.]*[(\[]"  # Optional<String>, b64decode(text)
    r"|[A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]+)+$"  # settings.SECRET_KEY
    r"|[~.]*/[a-z]+(?:/|$)|\w+://"  # ~/keys/prod, https://vault.internal
)
_PUBLIC = regex.compile(
    r"0x[0-9a-fA-F]{40}"  # an address on a blockchain
    r"|(?:\w{1,4}?[-_/.])*(?:\p{L}\p{Ll}{2,11}\d*[-_/.]|\d+/).*(?<!\w{13})"  # a name: prod/billing-db2
)
_IDENTIFIER = regex.compile(  # new_password, user_hash
    r"[A-Za-z_]*(?:pass|pwd|secret|hash)[A-Za-z_]*|\w+_hash", regex.IGNORECASE
)
_DATUM = regex.compile(
    r"[\d-]{10}|(?:19|20)\d\d"  # 2024-06-01, 2024
    r"|[A-Z]+-\d+|\S+@\S+\.[a-z]+"  # OPS-142, ana@example.com
    r"|[\d-]+\+?(?:ms|s)|\d+-\d+|#\d+"  # 300ms, 8-64, #142
)
_MIXED = regex.compile(
    r"\d|\w[!@#$%^&*+]+\w"  # hunter2, p@ssword
    r"|\p{L}-\p{L}+-\p{L}|\p{Ll}\p{Lu}.*!$"  # blue-horse-lamp, OpenSesame!
)
_GENERATED = regex.compile(r"\d\p{L}|\p{L}\d|(?:\p{Ll}\p{Lu}{2}.*){2}")  # a7, 7a, or odd case: xQTwbKRz
_PASSPHRASE = regex.compile(r"[a-z0-9]+(?: [a-z0-9]+){2,}")  # correct horse battery
_ADJECTIVE = regex.compile(r".*(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|[ae]nt|al|ic|[ao]ry)")  # expired


def is_literal(value: str) -> bool:
    """Whether it is a real value and not a placeholder."""
    return len(value) > 2 and value.lower() not in WORDS["placeholders"] and not _PLACEHOLDER.match(value)


def is_quoted_password(value: str) -> bool:
    """A quoted text with spaces is more often a prompt or a label, unless it is several lower-case words."""
    is_phrase = _PASSPHRASE.fullmatch(value) and not _IDENTIFIER.search(value)
    return is_literal(value) and (" " not in value or bool(is_phrase))


def is_not_code(value: str) -> bool:
    return is_literal(value) and not (_CODE.match(value) or _IDENTIFIER.fullmatch(value))


def is_not_predicate(value: str) -> bool:
    """Rules out "the password is wrong" and "the password is expired"."""
    word = value.lower()
    return is_not_code(value) and word not in WORDS["predicates"] and not _ADJECTIVE.fullmatch(word)


def is_unusual(value: str) -> bool:
    """Whether it is neither an ordinary word nor a name in a program."""
    is_term = value.lower().startswith(tuple(WORDS["terms"])) or _DATUM.fullmatch(value)
    return (
        len(value) > 3
        and " " not in value
        and is_not_code(value)
        and not is_term
        and bool(_MIXED.search(value))
    )


def is_strong(value: str) -> bool:
    """Whether it is unusual enough to be a password even where little else says so."""
    has_letter_and_digit = all(regex.search(kind, value) for kind in (r"\p{L}", r"\d"))
    return len(value) >= 8 and has_letter_and_digit and is_unusual(value)


def is_random(value: str) -> bool:
    is_generated = len(value) >= 12 and " " not in value and _GENERATED.search(value)
    return bool(is_generated) and is_not_code(value) and not _PUBLIC.fullmatch(value)
