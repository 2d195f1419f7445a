"""`llm`: the commands about the optional language model."""

import typer

from kgstore.cli.groups import group
from kgstore.cli.options import Options
from kgstore.cli.terminal import ProgressBars, say, say_json


def check(options: Options) -> None:
    """Try the endpoint in KGSTORE_LLM_URL, and say what is wrong. It sends no conversation.

    Example: kgstore llm check
    """
    from kgstore.llm.check import check_model
    from kgstore.settings import Settings

    checks = check_model(Settings(), ProgressBars())
    is_ok = all(result.ok for result in checks)
    if options.as_json:
        say_json({"ok": is_ok, "checks": checks})
    else:
        for result in checks:
            say(("ok      ", "green") if result.ok else ("FAILED  ", "bold red"), result.message)
    if not is_ok:
        raise typer.Exit(1)


app = group("The optional language model.", check=check)
