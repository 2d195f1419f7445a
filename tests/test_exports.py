"""`kgstore` exports every type that `Store` and `View` take or return."""

import dataclasses
import inspect
from typing import get_args, get_type_hints

from pydantic import BaseModel

import kgstore
from kgstore import Store, View
from tests.signatures import EXPORTS, type_hints


def types_in(annotation):
    """The annotation, and all that is nested in its brackets."""
    is_list = isinstance(annotation, list)  # The parameters of a Callable.
    yield annotation
    for part in annotation if is_list else get_args(annotation):
        yield from types_in(part)


def field_types(cls):
    if issubclass(cls, BaseModel):
        return [field.annotation for field in cls.model_fields.values()]
    return get_type_hints(cls).values() if dataclasses.is_dataclass(cls) else []


def public_methods():
    members = [*inspect.getmembers(Store, inspect.isroutine), *inspect.getmembers(View, inspect.isroutine)]
    return [method for name, method in members if not name.startswith("_")]


def test_every_class_in_a_signature_or_in_the_fields_of_one_is_exported():
    pending = [annotation for method in public_methods() for annotation in type_hints(method).values()]
    classes = set()
    while pending:
        for cls in filter(inspect.isclass, types_in(pending.pop())):
            if cls.__module__.startswith("kgstore.") and cls not in classes:
                classes.add(cls)
                pending += field_types(cls)
    assert {kgstore.Answer, kgstore.Period, kgstore.Material} <= classes
    assert {cls.__name__ for cls in classes if EXPORTS.get(cls.__name__) is not cls} == set()


def test_every_type_alias_in_a_signature_is_exported():
    aliases = {
        name
        for method in public_methods()
        for name, value in method.__globals__.items()
        if get_args(value) and any(value in list(types_in(hint)) for hint in type_hints(method).values())
    }
    assert "Method" in aliases
    assert aliases - EXPORTS.keys() == set()


def test_every_export_is_listed_by_dir():
    assert set(kgstore.__all__) <= set(dir(kgstore))
