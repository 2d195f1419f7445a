"""`reindex`: derives again the turns that an older extractor or another embedding model derived."""

from collections.abc import Iterable

from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write.repair import damaged, outdate_incomplete, repair
from kgstore.inference.embedder import Embedder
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
    embedder = writer.chosen_embedder(space.embedding_model())
    embedder.embed("")  # A model that does not load must not be recorded.
    space.record_model(EmbeddingModel(embedder.name, embedder.digest))
    return derive_again(writer, embedder, keys)


def derive_again(writer: SpaceWriter, embedder: Embedder, keys: Iterable[str]) -> int:
    with writer.progress("Deriving turns", None) as advance:
        return rewrite(writer, embedder, keys, advance)
