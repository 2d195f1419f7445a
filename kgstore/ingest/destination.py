"""A space together with the models that its turns are derived with."""

from concurrent.futures import Executor
from dataclasses import dataclass

from kgstore.errors import InputError
from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write.space import Space
from kgstore.inference.embedder import Embedder
from kgstore.inference.models import Models
from kgstore.inference.weights import DEFAULT_MODEL
from kgstore.ingest import derive
from kgstore.ingest.pipeline import Pipeline
from kgstore.ingest.plan import Planner
from kgstore.progress import Advance


def embedder_of(space: str, recorded: EmbeddingModel | None, models: Models, setting: str | None) -> Embedder:
    """The space's embedding model. The setting chooses it for a new space, and must agree with an old one."""
    name = setting or (recorded.name if recorded else DEFAULT_MODEL)
    embedder = models.embedder(name, recorded.digest if recorded and recorded.name == name else None)
    if recorded and recorded.digest != embedder.digest:
        raise InputError(
            f"Space {space} holds vectors of {recorded.name}, and {embedder.name} is "
            "a different model. Run `kgstore reindex` to change to it, or unset KGSTORE_EMBEDDING_MODEL."
        )
    return embedder


@dataclass(frozen=True)
class Destination:
    space: Space
    models: Models
    embedder: Embedder
    executor: Executor | None = None
    """Where turns are derived, if not on this machine's cores."""

    @property
    def model(self) -> EmbeddingModel:
        return EmbeddingModel(self.embedder.name, self.embedder.digest)

    def planner(self, conversation_id: str) -> Planner:
        return Planner(self.space.keys, conversation_id, derive.version(self.embedder))

    def pipeline(self, advance: Advance) -> Pipeline:
        return Pipeline(self.space, self.models, self.model, advance, self.executor)
