"""Files, folders and zips in; conversations out. One module a format."""

from kgstore.formats.interface import Failure, Found, ReadOptions
from kgstore.formats.reading import FORMATS, read

__all__ = ["FORMATS", "Failure", "Found", "ReadOptions", "read"]
