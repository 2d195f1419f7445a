"""Turns functions into commands, and adds the shared options, which Typer cannot declare only once."""

import inspect
from collections.abc import Callable
from typing import Any

import typer

from kgstore.cli.options import FilterOptions


def group(description: str, **functions: Callable[..., None]) -> typer.Typer:
    """A group with a command for each keyword.

    A function's first parameter is `Options` or a subclass, and its command takes the options of that class.
    If the function takes `**filters`, the command takes the `FilterOptions` too.
    """
    app = typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, function in functions.items():
        app.command(name, help=inspect.getdoc(function))(_with_shared_options(function))
    return app


def _with_shared_options(function: Callable[..., None]) -> Callable[..., None]:
    first, *own = inspect.signature(function).parameters.values()
    if own and own[-1].kind is inspect.Parameter.VAR_KEYWORD:
        own[-1:] = _parameters(FilterOptions)
    shared = _parameters(first.annotation)

    def command(**arguments: Any) -> None:
        options = first.annotation(**{parameter.name: arguments.pop(parameter.name) for parameter in shared})
        function(options, **arguments)

    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command


def _parameters(options: type) -> list[inspect.Parameter]:
    """A parameter for each field of a class, then for each field of its bases."""
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=vars(base)[name], annotation=option)
        for base in options.__mro__
        for name, option in inspect.get_annotations(base).items()
    ]
