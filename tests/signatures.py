"""The annotations of the public API's methods."""

from typing import get_type_hints

from networkx import MultiDiGraph

import kgstore

EXPORTS = {name: getattr(kgstore, name) for name in kgstore.__all__}


def type_hints(method):
    """A quoted annotation is looked up in the exports, so a type that is missing there is a NameError."""
    graph = {"MultiDiGraph": {str: MultiDiGraph}}  # The class is generic only for type checkers.
    return get_type_hints(method, localns=EXPORTS | graph)
