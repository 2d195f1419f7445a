"""Recognises files that people mistake for a readable export, and says what to ingest instead."""

import re

from kgstore.formats.files.file import File

_HTML = r"(?i:\A(?:<\?xml[^>]*>\s*)?(?><!--.*?-->\s*)?<(?:!doctype html|html|head|body|meta))"
_AS_TEXT = 'Save the conversation as text, with each turn like "Ana: Hello".'
_AS_TABLE = "Export the messages as CSV, with columns for the sender, the date and the text."
_AS_MBOX = "Export the mail as mbox or .eml files."

# Each entry is a pattern for the start of a file, the kind of file, and advice. The first match wins.
_LOOKALIKES = [
    (
        rf'{_HTML}.*(?:class="page_wrap|<title>Exported Data)',
        "Telegram's HTML export",
        'Export the chat again, with "Machine-readable JSON" as the format.',
    ),
    (rf'{_HTML}.*class="?chatlog', "DiscordChatExporter's HTML", "Export the channel again as JSON."),
    (
        rf"{_HTML}.*(?:ChatGPT Data Export|var jsonData)",
        "ChatGPT's chat.html",
        "Ingest the export's zip, or conversations.json.",
    ),
    (
        rf"{_HTML}.*\b_(?:a6-g|3-95|a706)\b",
        "Meta's HTML download",
        "Download your information again, with JSON as the format.",
    ),
    (_HTML, "a web page", f"Export as JSON if the service can. {_AS_TEXT}"),
    (
        r'\A\{(?>.*?"data_files").*"export_url"',
        "Claude's list of downloads",
        "Download the conversations zip that it links to, and ingest that zip.",
    ),
    (r"\A(?:<\?xml[^>]*>\s*)(?:<!--.*?-->\s*)*+<smses", "an SMS backup in XML", _AS_TABLE),
    (r"\A<\?xml", "XML", _AS_TABLE),
    (
        r"(?:(?:\A|.{1,2000}?\n\n)[A-Z][a-z]{2} \d\d, \d{4} +\d\d?:\d\d:\d\d [AP]M[^\n]*\n[^\n:]+\n){2}",
        "imessage-exporter's text",
        _AS_TABLE,
    ),
    (r"\A={20,}\nGuild: ", "DiscordChatExporter's text", "Export the channel again as JSON."),
    (r"\A%PDF-", "a PDF", _AS_TEXT),
    (r"\A\{\\rtf", "rich text", _AS_TEXT),
    (r"\APK\x03\x04", "a spreadsheet or another Office file", "Save it as CSV or as text."),
    (r"\A!BDN", "an Outlook data file", _AS_MBOX),
    (
        r"\A.{0,8}\x11.{0,2}\x1a",
        "an Outlook message or an old Office file",
        f"{_AS_MBOX} Save a document as .docx.",
    ),
    (r"\ASQLite format 3", "a database", _AS_TABLE),
    (r"\A.\x08[\x00\x08]|\A.{257}ustar[ \x00]", "a gzip or tar archive", "Unpack it first."),
    (r"\ABEGIN:V(?:CARD|CALENDAR)", "contacts or a calendar", "Give a chat export or a transcript."),
]


def lookalike_error(file: File) -> str | None:
    """The error message for a file of a known kind that cannot be read."""
    for pattern, kind, advice in _LOOKALIKES:
        if re.match(pattern, file.head[:50_000], re.DOTALL):
            return f"looks like {kind}, which is not read. {advice}"
    return None
