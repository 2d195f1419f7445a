"""Email: mbox files, `.eml` files and Maildirs. A thread may be spread over any of the files of one input."""

from kgstore.formats.mail.boxes import recognises
from kgstore.formats.mail.threads import MailThreader

__all__ = ["MailThreader", "recognises"]
