"""Conversations as a knowledge graph in Neo4j.

with Store.open(space="team") as store:
    store.ingest("standup.txt")
    print(store.owner_view().ask("Who owns billing?").answer)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgstore.errors import KgstoreError
    from kgstore.model import Answer, Conversation, Turn
    from kgstore.settings import Settings
    from kgstore.store import Store
    from kgstore.view import View

__all__ = ["Answer", "Conversation", "KgstoreError", "Settings", "Store", "Turn", "View"]

_MODULES = {"KgstoreError": "errors", "Settings": "settings", "Store": "store", "View": "view"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `kgstore --help` does not pay for the driver.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"kgstore.{_MODULES.get(name, 'model')}"), name)
