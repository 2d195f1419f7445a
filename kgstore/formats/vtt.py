"""WebVTT captions, as Zoom, Teams and YouTube write them."""

from kgstore.formats.captions import read
from kgstore.formats.file import File

__all__ = ["read", "recognises"]


def recognises(file: File) -> bool:
    return any(line.startswith("WEBVTT") for line in file.first_lines[:3])
