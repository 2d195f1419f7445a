"""SubRip captions: the cues of WebVTT, with no header."""

from kgstore.formats.captions import TIMING, read
from kgstore.formats.file import File

__all__ = ["read", "recognises"]


def recognises(file: File) -> bool:
    return any(TIMING.fullmatch(line.partition("X1:")[0].strip()) for line in file.first_lines[:6])
