"""The command line's commands, found by looking, so that a new one joins the tests by itself."""

import typer

from kgstore.cli import app


def commands(group=None, path=()):
    """Every command, by the words that run it."""
    group = group or typer.main.get_command(app)
    found = {}
    for name, command in group.commands.items():
        found |= (
            commands(command, (*path, name)) if hasattr(command, "commands") else {(*path, name): command}
        )
    return found


def options_of(command):
    return {option for parameter in command.params for option in parameter.opts}
