"""The command line's commands, found by introspection, so that the tests cover a new one too."""

import typer

from kgstore.cli import app


def commands(group=None, path=()):
    """Every command, by the words that run it."""
    group = group or typer.main.get_command(app)
    by_words = {}
    for name, command in group.commands.items():
        by_words |= (
            commands(command, (*path, name)) if hasattr(command, "commands") else {(*path, name): command}
        )
    return by_words


def options_of(command):
    return {option for parameter in command.params for option in parameter.opts}
