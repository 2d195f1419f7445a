"""`reindex`: derives again the turns that an older extractor or another embedding model derived."""

from collections.abc import Iterable

from kgstore.graph.write.repair import damaged, outdate_incomplete, repair
from kgstore.inference.models import DEFAULT_MODEL
from kgstore.ingest.destination import Destination
from kgstore.ingest.rewriting.rewrite import rewrite
from kgstore.ingest.writer import SpaceWriter


def reindex(writer: SpaceWriter) -> int:
    """Repairs the space, changes to the embedding model of the settings, and counts the turns derived."""
    space = writer.space
    repair(space, broken := damaged(space))
    keys = [conversation.key for conversation in space.all_conversations()]
    if outdate_incomplete(space, keys) or broken:
        writer.clear_index()
    if not keys:
        return 0
    recorded = space.embedding_model()
    model = writer.embedding_model or (recorded.name if recorded else DEFAULT_MODEL)
    destination = Destination(space, writer.models, writer.models.embedder(model))
    destination.embedder.embed("")  # A model that does not load must not be recorded.
    space.record_model(destination.model)
    return derive_again(writer, destination, keys)


def derive_again(writer: SpaceWriter, destination: Destination, keys: Iterable[str]) -> int:
    with writer.progress("Deriving turns", None) as advance:
        return rewrite(writer, destination, keys, advance)
