"""Fetches and loads the spaCy model."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from kgstore.cache import fetch_once
from kgstore.language.extraction import MODEL
from kgstore.progress import Progress

if TYPE_CHECKING:
    from spacy.language import Language

_CHANNEL = "conda-forge"
_PACKAGE = f"noarch/spacy-model-{MODEL}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def load_pipeline(cache: Path, progress: Progress) -> Language:
    """The tagger, parser and lemmatizer, fetched into `cache` if they are not there."""
    import spacy  # Takes two seconds, which only those who extract should pay.

    def fill(folder: Path) -> None:
        # In its own thread, since the caller's may already be running an event loop.
        with progress("Fetching the English parser", None), ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _download(folder)).result()

    folder = fetch_once(cache / MODEL, "the English parser", fill)
    return spacy.load(folder / "site-packages" / "en_core_web_sm" / MODEL, exclude=["ner", "senter"])


async def _download(folder: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    checksum = bytes.fromhex(_SHA256)
    found, _ = await download_and_extract(Client(), Channel(_CHANNEL).base_url + _PACKAGE, folder, checksum)
    if found != checksum:
        raise ValueError("the download does not match its checksum")
