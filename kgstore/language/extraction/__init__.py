"""Turns to assertions, by rules over spaCy's dependency parse. Importing this does not import spaCy."""

from kgstore.language.extraction.extractor import CONTEXT, VERSION, Extractor

__all__ = ["CONTEXT", "VERSION", "Extractor"]
