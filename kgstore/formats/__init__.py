"""Parses files, folders and zips into conversations.

Each format is one module or folder, and `dispatch` picks the format of each file. `shared/` holds the
parsing that several formats need, and `files/` lists files and decodes them.
"""

from kgstore.formats.dispatch import FORMATS, read
from kgstore.formats.interface import Failure, ParsedConversation, ReadOptions

__all__ = ["FORMATS", "Failure", "ParsedConversation", "ReadOptions", "read"]
