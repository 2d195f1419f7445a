"""`alias`."""

from typing import Annotated

import typer

from kgstore.cli.options import StoreOptions, open_store


def alias(
    options: StoreOptions,
    name: Annotated[str, typer.Argument(help="A name.")],
    other: Annotated[str, typer.Argument(help="Another name.")],
    readers: Annotated[
        list[str] | None, typer.Option("--reader", metavar="READER", help="Tell this reader too. Repeatable.")
    ] = None,
    apart: Annotated[bool, typer.Option("--apart", help="They are two people.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take it back, from --reader or altogether.")
    ] = False,
) -> None:
    """Say that two names are one person, or that they are two.

    Example: kgstore alias Mel "Melanie Ortiz" --reader everyone
    """
    with open_store(options.space) as store:
        store.alias(name, other, readers=readers or (), apart=apart, remove=remove)
    whom = ", ".join(readers or ())
    if remove:
        line = f"Removed the alias of {name} and {other}{whom and f' from {whom}'}."
    else:
        what = "two people" if apart else "one person"
        line = f"{name} and {other} are {what}, for the owner{whom and f' and {whom}'}."
    options.print_result(
        {"names": [name, other], "apart": apart, "removed": remove, "readers": readers or []}, line
    )
