"""Plain transcripts: `Name: text`, with or without times, or a name and a time on a line of their own."""

from kgstore.formats.transcript.turns import advice, read, recognises

__all__ = ["advice", "read", "recognises"]
