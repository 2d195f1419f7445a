"""One message: who sent it to whom, in answer to what, and what they said."""

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email import message_from_bytes
from email.errors import MessageError
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import cast

from kgstore.formats.bad_input import MEND, BadInputError
from kgstore.formats.files.file import File
from kgstore.formats.mail.boxes import MAX_MESSAGE, Raw
from kgstore.formats.mail.folders import may_be_unsent, why_left_out
from kgstore.formats.mail.headers import ARCHIVED, Headers, decode_text
from kgstore.formats.mail.markup import as_text
from kgstore.formats.mail.replies import WORDS, own_words
from kgstore.formats.mail.senders import author_of
from kgstore.formats.shared.authors import reattributed
from kgstore.formats.shared.dates import moments, placed
from kgstore.model import Turn

_MAX_PARAMETERS = 2_000
_ID = re.compile(r"<([^<>\s]{1,998})>")
_PREFIX = re.compile(
    rf"(?:\[[^\[\]]{{1,40}}\] ?)?(?:({WORDS['reply_prefix']})|{WORDS['forward_prefix']})"
    r"(?:\[\d+\])? ?[:：]\s*",
    re.I,
)


@dataclass(frozen=True)
class Mail:
    id: str
    parent: str
    """The id of the earliest message of its thread that it names, or else its own."""
    audience: tuple[str, ...]
    """The addresses that may read it."""
    subject: str
    turn: Turn | None
    reason: str = ""
    """Why it has no turn."""


class _Part(Message):
    def set_raw(self, name: str, value: str) -> None:
        """The package takes quadratic time over parameters, and knows no encoding with a space after it."""
        is_mime = name.lower().startswith("content-")
        super().set_raw(name, value[:_MAX_PARAMETERS].strip() if is_mime else value)


def mail_of(raw: Raw, file: File) -> Mail:
    try:
        message = message_from_bytes(raw.content, _Part)
        body = _body(message, raw.default_charset)
        headers = Headers(message, raw.default_charset)
        name, address = next(iter(headers.addresses("from")), ("", ""))
        author, author_id = author_of(headers, name, address)
        audience = _audience(headers)
    except (RecursionError, MessageError, ValueError, LookupError) as error:
        raise BadInputError(f"a message's headers or parts are malformed. {MEND}") from error
    if raw.is_cut and not body:
        raise BadInputError(
            f"a message has no text in its first {MAX_MESSAGE // 2**20} MiB. Remove its attachments."
        )
    earlier = _ID.findall(headers["references"]) or _ID.findall(headers["in-reply-to"])
    subject, prefix = _subject(headers.text("subject"))
    is_forward = bool(prefix and not prefix[1])
    text = own_words(body, author, is_reply=bool(earlier or prefix), is_forward=is_forward)
    text = text or ("" if prefix or earlier else subject)
    at = _time(headers["date"], message.get_unixfrom(), file)
    made_id = hashlib.sha256(repr((address, headers["date"], subject, body)).encode()).hexdigest()[:32]
    own_id = next(iter(_ID.findall(headers["message-id"])), headers["message-id"].strip()[:998] or made_id)
    reason = why_left_out(headers, file) or ("" if text else "media" if message.is_multipart() else "empty")
    if not reason and not (author or author_id):
        raise BadInputError(f'a message has no "From". {MEND}')
    turn = None
    if not reason:
        speaker = author or author_id
        exported = Turn(
            id=own_id, speaker=name or address or speaker, speaker_id=address or None, at=at, text=text
        )
        turn = reattributed(exported, speaker=speaker, speaker_id=author_id or None)
    return Mail(own_id, earlier[0] if earlier else own_id, audience, subject, turn, reason)


def _audience(headers: Headers) -> tuple[str, ...]:
    """The sender and the recipients. Mail to a list alone is the list's, so that its threads stay whole."""
    sender = {address for _, address in headers.mailboxes("from")[:1]}
    recipients = [] if may_be_unsent(headers) else headers.mailboxes("to", "cc", "bcc")
    addresses = {address for _, address in recipients}
    to_list = len(addresses) == 1 and f"mailto:{min(addresses)}>" in headers["list-post"].lower()
    is_archived = not addresses and ARCHIVED.match(headers["from"])
    return tuple(sorted(addresses if to_list or is_archived else addresses | sender))


def _subject(subject: str) -> tuple[str, re.Match[str] | None]:
    """Without its "Re:" and "Fwd:", and the first of those."""
    first = prefix = _PREFIX.match(subject := subject[:2000])
    while prefix:
        prefix = _PREFIX.match(subject := subject[prefix.end() :])
    return subject, first


def _time(date: str, envelope: str | None, file: File) -> datetime | None:
    """By its own header, or else by when the mailbox got it. Much old mail has an unreadable date."""
    for written in (date, " ".join((envelope or "").split()[2:])):
        with suppress(ValueError, OverflowError, IndexError):
            found = parsedate_to_datetime(written)
            return placed(found, UTC if "-0000" in written else file.options.timezone)
        with suppress(BadInputError):
            if written and (found_otherwise := moments([(0, written)], file.options)[0]):
                return found_otherwise
    return None


def _body(part: Message, default_charset: str) -> str:
    """The text that a mail program shows. Attachments are left out, and so are attached messages."""
    content_type = part.get_content_type()
    if part.get_content_disposition() == "attachment":
        return ""
    if content_type.startswith("multipart/") and part.is_multipart():
        children = (child for child in part.get_payload() if isinstance(child, Message))
        texts = filter(str.strip, (_body(child, default_charset) for child in children))
        return next(texts, "") if content_type == "multipart/alternative" else "\n\n".join(texts)
    if content_type not in ("text/plain", "text/html"):
        return ""
    payload = cast(bytes, part.get_payload(decode=True))
    text = decode_text(payload, part.get_content_charset() or default_charset).replace("\r\n", "\n")
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, "" if str(part.get_param("delsp")).lower() == "yes" else " ")
    text = as_text(text) if content_type == "text/html" else text
    return text if text.strip() else ""


def _unflowed(text: str, space: str) -> str:
    """In RFC 3676, a line that ends with a space goes on in the next. Quoted lines are left as they are."""
    return re.sub(r"(?m)^(?!>|-- $)(.*) \n(?![>\n]|-- $)", lambda line: line[1] + space, text)
