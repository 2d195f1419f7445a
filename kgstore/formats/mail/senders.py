"""Finds a message's author where a list or a service has rewritten From, or an archive has masked it."""

import re

from kgstore.formats.mail.headers import Headers, decode_words

_VIA = re.compile(r"['\"]?(.+?)['\"]? \(?via \S.*")
"""As in `'Ana Ruiz' via Garden` and `Ana Ruiz (via Google Docs)`."""
_NAME_AND_ADDRESS = re.compile(
    r'"?(?P<name>[^<>]*?)"? ?<(?P<address>[^<>]+)>|(?P<bare>[^()]+) \((?P<comment>.+)\)'
)
_ORIGINAL_SENDER = ("x-original-from", "original-from", "x-original-sender", "x-mailfrom")


def author_of(headers: Headers, name: str, address: str) -> tuple[str, str]:
    """The author's name and id, given the name and address in From. The id is "" if it is not known.

    A masked address still tells namesakes apart, so it serves as an id.
    """
    if not headers.mailboxes("from"):
        name, address = _masked_sender(headers)
    via = _VIA.fullmatch(name[:500])
    if name and address and f"mailto:{address}>" in headers["list-post"].lower():
        own_name, own_address = _original_sender(headers, name, address)
        return via[1] if via else own_name or name, own_address
    return (via[1], "") if via else (name, address)


def _masked_sender(headers: Headers) -> tuple[str, str]:
    """The name and the masked address, if any, of a From that the email package cannot parse."""
    sender = headers["from"][:500].removesuffix("<>")
    if parts := _NAME_AND_ADDRESS.fullmatch(sender):
        name, address = parts["name"] or parts["comment"] or "", parts["address"] or parts["bare"]
    else:
        name, address = ("", sender) if "@" in sender else (sender, "")
    if name and "@" not in address:
        address = ""
    return decode_words(name).strip("'\" "), address.strip().lower()


def _original_sender(headers: Headers, shown_name: str, list_address: str) -> tuple[str, str]:
    """A list keeps the sender in a header of its own, or under their name in Reply-To or Cc."""
    named = [
        (name, address)
        for name, address in headers.mailboxes("reply-to", "cc")
        if name and f"{shown_name} ".startswith(f"{name} ")
    ]
    candidates = [*headers.mailboxes(*_ORIGINAL_SENDER), *named]
    return next((sender for sender in candidates if sender[1] != list_address), ("", ""))
