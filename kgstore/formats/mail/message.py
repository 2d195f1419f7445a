"""Parses one message: its author, its recipients, the message that it answers, and its text."""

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
from kgstore.formats.mail.boxes import MAX_MESSAGE, RawMessage
from kgstore.formats.mail.folders import may_be_unsent, why_left_out
from kgstore.formats.mail.headers import ARCHIVED, Headers, decode_text
from kgstore.formats.mail.markup import html_to_text
from kgstore.formats.mail.replies import WORDS, own_words
from kgstore.formats.mail.senders import author_of
from kgstore.formats.shared.authors import reattributed
from kgstore.formats.shared.dates import parse_times, with_zone
from kgstore.model import Turn

_MAX_PARAMETERS = 2_000
_ID = re.compile(r"<([^<>\s]{1,998})>")
_PREFIX = re.compile(
    rf"(?:\[[^\[\]]{{1,40}}\] ?)?(?:({WORDS['reply_prefix']})|{WORDS['forward_prefix']})"
    r"(?:\[\d+\])? ?[:：]\s*",
    re.I,
)


@dataclass(frozen=True)
class ParsedMail:
    id: str
    parent: str
    """The id of the earliest message that it refers to, or its own id if it refers to none."""
    audience: tuple[str, ...]
    """The addresses that may read it."""
    subject: str
    turn: Turn | None
    """None for a draft, spam or a message with no text, which may still link the messages of a thread."""


class _MimePart(Message):
    def set_raw(self, name: str, value: str) -> None:
        """Cuts and strips MIME headers: the parser is quadratic in parameters, and rejects `base64 `."""
        is_mime = name.lower().startswith("content-")
        super().set_raw(name, value[:_MAX_PARAMETERS].strip() if is_mime else value)


def parse_mail(raw: RawMessage, file: File) -> ParsedMail:
    try:
        message = message_from_bytes(raw.content, _MimePart)
        body = _body(message, raw.default_charset)
        headers = Headers(message, raw.default_charset)
        name, address = next(iter(headers.addresses("from")), ("", ""))
        author, author_id = author_of(headers, name, address)
        audience = _audience(headers)
    except (RecursionError, MessageError, ValueError, LookupError) as error:
        raise BadInputError(f"a message's headers or parts are malformed. {MEND}") from error
    if raw.is_cut and not body:
        cause = f"a message has no text in its first {MAX_MESSAGE // 2**20} MiB"
        raise BadInputError(f"{cause}. Remove its attachments.")
    earlier = _ID.findall(headers["references"]) or _ID.findall(headers["in-reply-to"])
    subject, prefix = _subject(headers.text("subject"))
    is_forward = bool(prefix and not prefix[1])
    text = own_words(body, author, is_reply=bool(earlier or prefix), is_forward=is_forward)
    text = text or ("" if prefix or earlier else subject)
    at = _time(headers["date"], message.get_unixfrom(), file)
    content_id = hashlib.sha256(repr((address, headers["date"], subject, body)).encode()).hexdigest()[:32]
    mail_id = next(iter(_ID.findall(headers["message-id"])), headers["message-id"].strip()[:998])
    mail_id = mail_id or content_id
    parent = earlier[0] if earlier else mail_id
    reason = why_left_out(headers, file) or ("" if text else "media" if message.is_multipart() else "empty")
    if reason:
        file.skipped[reason] += 1
        return ParsedMail(mail_id, parent, audience, subject, None)
    if not (speaker := author or author_id):
        raise BadInputError(f'a message has no "From". {MEND}')
    turn = Turn(id=mail_id, speaker=name or address or speaker, speaker_id=address or None, at=at, text=text)
    turn = reattributed(turn, speaker=speaker, speaker_id=author_id or None)
    return ParsedMail(mail_id, parent, audience, subject, turn)


def _audience(headers: Headers) -> tuple[str, ...]:
    """The sender and the recipients. Mail sent only to a list belongs to the list, to keep threads whole."""
    sender = {address for _, address in headers.mailboxes("from")[:1]}
    recipients = [] if may_be_unsent(headers) else headers.mailboxes("to", "cc", "bcc")
    addresses = {address for _, address in recipients}
    to_list = len(addresses) == 1 and f"mailto:{min(addresses)}>" in headers["list-post"].lower()
    is_archived = not addresses and ARCHIVED.match(headers["from"])
    return tuple(sorted(addresses if to_list or is_archived else addresses | sender))


def _subject(subject: str) -> tuple[str, re.Match[str] | None]:
    """Returns the subject without its "Re:" and "Fwd:" prefixes, and the first such prefix."""
    first = prefix = _PREFIX.match(subject := subject[:2000])
    while prefix:
        prefix = _PREFIX.match(subject := subject[prefix.end() :])
    return subject, first


def _time(date: str, envelope: str | None, file: File) -> datetime | None:
    """The time in Date, or else in the mbox separator, since much old mail has an unreadable Date."""
    for text in (date, " ".join((envelope or "").split()[2:])):
        with suppress(ValueError, OverflowError, IndexError):
            return with_zone(parsedate_to_datetime(text), UTC if "-0000" in text else file.options.timezone)
        with suppress(BadInputError):
            if time := parse_times([(0, text)], file.options)[0]:
                return time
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
        text = _unwrap_flowed(text, "" if str(part.get_param("delsp")).lower() == "yes" else " ")
    text = html_to_text(text) if content_type == "text/html" else text
    return text if text.strip() else ""


def _unwrap_flowed(text: str, space: str) -> str:
    """In RFC 3676, a line that ends with a space goes on in the next. Quoted lines are left as they are."""
    return re.sub(r"(?m)^(?!>|-- $)(.*) \n(?![>\n]|-- $)", lambda line: line[1] + space, text)
