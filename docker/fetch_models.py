"""Fills KGSTORE_CACHE with every model, and fails if one does not load."""

from kgstore import Settings, Turn
from kgstore.inference.models import DEFAULT_MODEL, Models
from kgstore.ingest.masking import Masker

models = Models(Settings().cache)
models.embedder(DEFAULT_MODEL).embed("Hello.")
models.extract([(Turn(speaker="Ana", text="I live in Lisbon."), ())])
answering = models.answering(Settings())
answering.relevance("Where?", ["In Lisbon."])
answering.bounds("Where?", ["In", "Lisbon."])
answering.write("Where is Lisbon?")
Masker(models.cache).title("This compiles the rules for secrets.")
