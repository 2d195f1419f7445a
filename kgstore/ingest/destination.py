"""A space together with the models that its turns are derived with."""

from concurrent.futures import Executor
from dataclasses import dataclass

from kgstore.errors import InputError
from kgstore.graph.rows import EmbeddingModel
from kgstore.graph.write.space import Space
from kgstore.inference.embedder import Embedder
from kgstore.inference.models import DEFAULT_MODEL, FORMER_DEFAULT_MODEL, Models
from kgstore.ingest import derive
from kgstore.ingest.pipeline import Pipeline
from kgstore.ingest.plan import Planner
from kgstore.progress import Advance


def embedder_of(space: str, recorded: EmbeddingModel | None, models: Models, setting: str | None) -> Embedder:
    """The space's embedding model. The setting chooses it for a new space, and must agree with an old one."""
    embedder = models.embedder(setting or (recorded.name if recorded else DEFAULT_MODEL))
    if recorded is None or recorded.digest == embedder.digest:
        return embedder
    if recorded.name == FORMER_DEFAULT_MODEL and embedder.name == DEFAULT_MODEL:
        return models.embedder(*recorded)
    if recorded.name == embedder.name:
        raise InputError(
            f"Space {space} holds vectors from other weights of {recorded.name} than are now in use. "
            "Run `kgstore reindex` to make them again."
        )
    raise InputError(
        f"Space {space} holds vectors of {recorded.name}, and {embedder.name} is "
        "a different model. Run `kgstore reindex` to change to it, or unset KGSTORE_EMBEDDING_MODEL."
    )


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
