"""Reads the files of a Hugging Face checkpoint, with errors that name the file at fault."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgstore.errors import InputError

CONFIG, TOKENIZER, TENSORS = FILES = ("config.json", "tokenizer.json", "model.safetensors")


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The libraries share no root exception, and none names its file.
        raise InputError(f"its {name} cannot be read: {error}") from error


class _Config(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        raise InputError(f"its {CONFIG} has no {key!r}.")


class Checkpoint:
    """A model's configuration, and its tensors by name. A tensor is read only when it is asked for."""

    def __init__(self, folder: Path) -> None:
        with reading(CONFIG):
            self.config = _Config(**json.loads((folder / CONFIG).read_bytes()))
        self.folder = folder

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        with self._opened() as tensors:
            return np.asarray(tensors.get_tensor(name), dtype=np.float32)

    def names(self) -> list[str]:
        with self._opened() as tensors:
            return list(tensors.keys())

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """Opens the file for each use, because the pages of a mapped file count as memory until it closes."""
        from safetensors import safe_open

        with reading(TENSORS), safe_open(self.folder / TENSORS, "numpy") as tensors:
            yield tensors
