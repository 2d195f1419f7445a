"""Fills KGSTORE_CACHE with the parser and the embedding model, and fails if either does not load."""

from kgstore import Settings, Turn
from kgstore.language.embedding import DEFAULT_MODEL
from kgstore.language.models import Models

models = Models(Settings().cache)
models.embedder(DEFAULT_MODEL).embed("Hello.")
models.extract([(Turn(speaker="Ana", text="I live in Lisbon."), ())])
