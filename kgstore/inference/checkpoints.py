"""The four models, each fetched from a hub or read from a folder, and converted once into the cache."""

import hashlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kgstore.downloads.cache import Download, MissingFileError, fetch_once
from kgstore.downloads.hub import HUB_NAME, HubFiles, fetch_files
from kgstore.errors import InputError
from kgstore.inference.checkpoint_files import FILES
from kgstore.inference.convert import VERSION, convert
from kgstore.inference.sentence_model import OPTIONAL_FILES
from kgstore.progress import Progress


class Task(NamedTuple):
    """A job that needs a model, with the setting that chooses the model and the pinned default."""

    setting: str
    architecture: str | None
    """How the name of a suitable architecture ends. An embedding model has no such ending."""
    default: str
    revision: str
    megabytes: int
    optional_files: tuple[str, ...] = ()
    advice: str = ""
    """Added to the error for a missing file."""


EMBEDDING = Task(
    "KGSTORE_EMBEDDING_MODEL",
    None,
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    92,
    OPTIONAL_FILES,
    " An ONNX export cannot be used: name the model that it was made from, and run `kgstore reindex`.",
)
RERANKING = Task(
    "KGSTORE_RERANKER_MODEL",
    "ForSequenceClassification",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    92,
)
FINDING_SPANS = Task(
    "KGSTORE_SPAN_MODEL",
    "ForQuestionAnswering",
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    328,
)
WRITING = Task(
    "KGSTORE_ANSWER_MODEL",
    "ForConditionalGeneration",
    "google/flan-t5-base",
    "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    993,
)


def converted(task: Task, model: str | None, cache: Path, progress: Progress) -> Path:
    """The folder in the cache that holds `model`, or the task's default, ready to run."""
    model = model or task.default
    finish, folder = partial(_convert, task, model), cached_folder(task, model, cache)
    if source := local_folder(model):
        return fetch_once(folder, Download(model, partial(finish, source)), progress)
    revision, megabytes = (task.revision, task.megabytes) if model == task.default else (None, None)
    try:
        files = HubFiles(model, revision, FILES, task.optional_files)
        return fetch_files(folder, files, progress, megabytes, finish)
    except MissingFileError as error:
        raise MissingFileError(f"{error} {task.setting} chooses the model.{task.advice}") from None


def cached_folder(task: Task, model: str | None, cache: Path) -> Path:
    """Where `converted` puts the model. The folder exists only once the model is ready."""
    model, root = model or task.default, cache / f"models-{VERSION}"
    if source := local_folder(model):
        return root / _fingerprint(task, source)
    if not HUB_NAME.fullmatch(model):
        raise InputError(f"{model} is neither a folder nor a name like {task.default}. Check {task.setting}.")
    version = task.revision if model == task.default else task.architecture or "embedding"
    return root / f"{model.replace('/', '--')}@{version}"


def local_folder(model: str) -> Path | None:
    """The absolute path of `model`, if it names a folder."""
    # A name may be too long for a path, or be in the home of a user who does not exist.
    with suppress(OSError, RuntimeError, ValueError):
        if (path := Path(model).expanduser().resolve()).is_dir():
            return path
    return None


def _convert(task: Task, model: str, source: Path, target: Path) -> None:
    try:
        convert(source, target, model, task.architecture)
    except Exception as error:  # noqa: BLE001  The libraries that read a checkpoint share no root exception.
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"Cannot use {model}: {cause}. Check {task.setting}.") from None


def _fingerprint(task: Task, folder: Path) -> str:
    """A hash that changes when the model in `folder` is replaced."""
    present = [name for name in (*FILES, *task.optional_files) if (folder / name).is_file()]
    if missing := [name for name in FILES if name not in present]:
        raise InputError(f"{folder} has no {' or '.join(missing)}. Check {task.setting}.{task.advice}")
    stats = [(folder / name).stat() for name in present]
    described = repr([task.architecture, str(folder), *((stat.st_size, stat.st_mtime_ns) for stat in stats)])
    return hashlib.sha256(described.encode()).hexdigest()[:24]
