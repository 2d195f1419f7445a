"""`reports` and `overview`: the commands about a whole view."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kgstore.cli.options import (
    ConversationsOption,
    JsonOption,
    ReadersOption,
    SinceOption,
    SpaceOption,
    SpeakersOption,
    UntilOption,
    VerboseOption,
    filters,
    group,
    open_view,
)
from kgstore.cli.terminal import counted, plain, say, say_json

if TYPE_CHECKING:
    from kgstore.reports.model import Build, Report

app = group("Briefs on the topics of your conversations. They keep themselves up to date.")

MarkdownOption = Annotated[bool, typer.Option("--markdown", help="Print a page of Markdown, to paste.")]


class Partition(StrEnum):
    leiden = "leiden"
    louvain = "louvain"
    local = "local"


class Method(StrEnum):
    map_reduce = "map-reduce"
    drift = "drift"


@app.command()
def build(
    partition: Annotated[
        Partition | None, typer.Option(help="How communities are found. [default: as last time, else leiden]")
    ] = None,
    resolution: Annotated[
        float | None, typer.Option(help="Higher gives smaller communities. [default: as last time, else 1]")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start the communities and their ids over.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan, and change nothing.")] = False,
    readers: ReadersOption = None,
    space: SpaceOption = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Find the communities, and write the reports that are out of date.

    Example: kgstore reports build --dry-run
    """
    from kgstore.reports.model import ReportError

    with open_view(space, readers) as view:
        try:
            done = view.build_reports(
                partition=partition.value if partition else None,
                resolution=resolution,
                fresh=fresh,
                dry_run=dry_run,
            )
        except ReportError as error:
            _print_build(error.build, dry_run, as_json)
            raise
    _print_build(done, dry_run, as_json)


@app.command("list")
def list_reports(
    readers: ReadersOption = None,
    space: SpaceOption = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """List the reports, largest first.

    Example: kgstore reports list --as ben
    """
    from kgstore.reports.model import ReportError

    with open_view(space, readers) as view:
        try:
            reports = view.reports()
        except ReportError as error:
            print_list(error.reports, as_json)
            raise
    print_list(reports, as_json)
    if not reports and not as_json:
        say("No reports.")


@app.command()
def show(
    community: Annotated[str, typer.Argument(metavar="ID", help="An id from `kgstore reports list`.")],
    markdown: MarkdownOption = False,
    readers: ReadersOption = None,
    space: SpaceOption = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Show a report.

    Example: kgstore reports show 3fa2c81d
    """
    from kgstore.reports.markdown import report_page

    _check_form(markdown, as_json)
    with open_view(space, readers) as view:
        report = view.report(community)
    if as_json:
        say_json(report)
        return
    if markdown:
        _print_page(report_page(report))
        return
    title, _, body = report.text.partition("\n")
    say((title, "bold"))
    _print_lines(body)
    if report.note:
        say((report.note, "dim"))


def overview(
    question: Annotated[str, typer.Argument(help="A question about the conversations as a whole.")],
    method: Annotated[
        Method, typer.Option(help="Read many reports, or read a few and search on from them.")
    ] = Method.map_reduce,
    limit: Annotated[int, typer.Option(min=1, help="How many reports to read at most.")] = 24,
    markdown: MarkdownOption = False,
    conversations: ConversationsOption = None,
    speakers: SpeakersOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    readers: ReadersOption = None,
    space: SpaceOption = None,
    as_json: JsonOption = False,
    verbose: VerboseOption = False,
) -> None:
    """Sum up what happened, or list the decisions, action items or open questions.

    Example: kgstore overview "What happened last week?" --markdown
    """
    from kgstore.reports.markdown import overview_page

    _check_form(markdown, as_json)
    with open_view(space, readers) as view:
        result = view.overview(
            question, method=method.value, limit=limit, **filters(conversations, speakers, since, until)
        )
    if as_json:
        say_json(result)
        return
    if markdown:
        _print_page(overview_page(question, result))
        return
    if result.answer:
        _print_lines(result.answer)
    else:
        say(("The store does not know.", "bold"))
    if result.note:
        say((result.note, "dim"))
    if result.reports and not result.answered:
        say()
        say(("Nearest reports", "dim"))
        for report in result.reports:
            say((report.community, "cyan"), f"  {report.title}", indent=2)


def _check_form(markdown: bool, as_json: bool) -> None:
    if markdown and as_json:
        raise typer.BadParameter("Give --markdown or --json, not both.")


def _print_page(lines: Sequence[str]) -> None:
    """Never wrapped, so that it is the same when it is copied from a terminal."""
    print(*map(plain, lines), sep="\n", flush=True)


def _print_build(done: "Build", dry_run: bool, as_json: bool) -> None:
    if as_json:
        say_json(done.model_dump(mode="json", exclude_defaults=True))
        return
    for step in done.plan:
        say(f"{step.state:8}", (step.community, "cyan"), f"  {step.reason}")
    counts = f"{done.rebuilt:,} rebuilt, {done.reused:,} reused, {done.removed:,} removed"
    failed = f", {len(done.failures):,} failed" if done.failures else ""
    say("Dry run. " * dry_run, f"{counted(done.communities, 'report')}: {counts}{failed}.")
    if done.refused:
        say(f"Written without the language model, which refused them: {', '.join(done.refused)}.")


def print_list(reports: "Sequence[Report]", as_json: bool) -> None:
    if as_json:
        say_json({"reports": reports})
        return
    for report in reports:
        say((report.community, "cyan"), "  ", (report.title, "bold"))
        say(report.lead, indent=10)
        if report.note:
            say((report.note, "dim"), indent=10)


def _print_lines(text: str) -> None:
    for line in text.split("\n"):
        say(stripped := line.lstrip(" "), indent=len(line) - len(stripped))
