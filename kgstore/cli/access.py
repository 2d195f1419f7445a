"""`grant` and `revoke`."""

from typing import Annotated

import typer

from kgstore.cli.options import StoreOptions, open_store
from kgstore.cli.terminal import counted

_ReaderArgument = Annotated[str, typer.Argument(help="A person, a group, or everyone.")]
_ConversationsArgument = Annotated[
    list[str], typer.Argument(metavar="CONVERSATION...", help="Ids, as `list` shows them.")
]


def grant(options: StoreOptions, reader: _ReaderArgument, conversations: _ConversationsArgument) -> None:
    """Let a reader read conversations.

    Example: kgstore grant group:eng standup retro
    """
    with open_store(options.space) as store:
        store.grant(reader, *conversations)
    options.print_result(
        {"reader": reader, "granted": conversations},
        f"Granted {counted(len(set(conversations)), 'conversation')} to {reader}.",
    )


def revoke(options: StoreOptions, reader: _ReaderArgument, conversations: _ConversationsArgument) -> None:
    """Take a reader's grants away, for later ingests too.

    Example: kgstore revoke ben salaries
    """
    with open_store(options.space) as store:
        store.revoke(reader, *conversations)
        public = sorted({listing.id for listing in store.view().conversations()}.intersection(conversations))
    warning = f"They can still read {', '.join(public)}, as everyone can. Revoke from everyone to end that."
    options.print_result(
        {"reader": reader, "revoked": conversations, "still_public": public},
        f"Revoked {counted(len(set(conversations)), 'conversation')} from {reader}.",
        warning if public else "",
    )
