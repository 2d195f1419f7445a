"""What `ingest`, `add`, `forget`, `redact` and `reindex` all need of the store that calls them."""

import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass

from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write.records import Marker
from kgstore.graph.write.space import Space
from kgstore.inference.embedder import Embedder
from kgstore.inference.models import Models
from kgstore.ingest.destination import Destination, embedder_of
from kgstore.model import Purge
from kgstore.progress import Advance, Progress


@dataclass(frozen=True)
class SpaceWriter:
    space: Space
    models: Models
    embedding_model: str | None
    """The model that the settings ask for, if any."""
    progress: Progress
    clear_index: Callable[[], None]
    """Drops this machine's cached search index of the space, from memory and from disk."""

    def embedder(self, recorded: EmbeddingModel | None) -> Embedder:
        return embedder_of(self.space.keys.space_name, recorded, self.models, self.embedding_model)

    def destination(self, executor: Executor | None = None) -> Destination:
        return Destination(self.space, self.models, self.embedder(self.space.embedding_model()), executor)

    @contextmanager
    def erasing(self, task: str, turns: int) -> Iterator[Advance]:
        """Wraps the removal of text. The index is dropped afterwards, and also before, in case of a kill."""
        self.request_purge()
        self.clear_index()
        try:
            with self.progress(task, turns) as advance:
                yield advance
        finally:
            self.clear_index()

    def request_purge(self) -> Purge:
        """Call it after the commit too, since a purge that ran in between has cleared the first request."""
        return "pending" if self.space.database.note_deletion() else "out of reach"

    def announce_masking(self) -> None:
        """Stores a new marker, which tells other machines to drop their index files."""
        self.space.mark([Marker(self.space.keys.key("redaction", uuid.uuid4().hex))])
