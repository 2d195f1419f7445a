"""Asks questions with the language model in KGSTORE_LLM_URL, and writes the answers to a file for grading.

QUESTIONS is a JSON list of {"set", "space", "question", "answer", "kind"}, where `answer` is null if there is
none. Tokens are the endpoint's count or, where it gives none, kgstore's estimate of three bytes a token.
Usage: python -m tests.benchmarks.with_model DATA QUESTIONS [--output answers.json] [--at-once 4]
"""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean

from kgstore import Settings, Store
from tests.benchmarks.derived import reusing
from tests.benchmarks.scratch import arguments, scratch_settings
from tests.benchmarks.sets import load

WRITTEN = {"answered", "answer", "confidence", "note", "sources", "steps", "requests", "tokens"}


def space_of(row):
    return f"{row['set']} {row['space']}"


def summary(rows):
    """An answer with no `requests` was made without the model, which had failed."""
    replies = [row["reply"] for row in rows if "requests" in row["reply"]]
    lines = [f"The model failed on {len(rows) - len(replies)} of {len(rows)} questions."]
    for name, is_answerable in {"answerable": True, "unanswerable": False}.items():
        answered = [row["reply"]["answered"] for row in rows if (row["answer"] is not None) == is_answerable]
        lines.append(f"Answered {sum(answered)} of {len(answered)} {name} questions.")
    if replies:
        requests, tokens = (fmean(reply[name] for reply in replies) for name in ("requests", "tokens"))
        lines.append(f"A question took {requests:.2f} requests and {tokens:,.0f} tokens on average.")
    return "\n".join(lines)


def main():
    parser = arguments(__doc__)
    parser.add_argument("questions", type=Path, help="the JSON file of questions")
    parser.add_argument("--output", type=Path, default=Path("answers.json"), help="the JSON file to write")
    parser.add_argument("--at-once", type=int, default=1, metavar="N", help="ask N questions concurrently")
    options = parser.parse_args()
    if not (url := Settings().llm_url):
        parser.error("Set KGSTORE_LLM_URL.")
    rows = json.loads(options.questions.read_bytes())
    sets = {row["set"] for row in rows}
    spaces = {space.name: space.conversations for name in sets for space in load(options.data, name)}
    names = dict.fromkeys(map(space_of, rows))
    if unknown := names.keys() - spaces.keys():
        parser.error(f"No such space: {', '.join(sorted(unknown))}")
    with scratch_settings(options.home, url) as settings, ExitStack() as stack:
        stores = {name: stack.enter_context(Store.open(name, settings=settings)) for name in names}
        with reusing(settings.home) as ingest:
            for name, store in stores.items():
                ingest(store, *spaces[name])

        def ask(row):
            answer = stores[space_of(row)].owner_view().ask(row["question"])
            return row | {"reply": answer.model_dump(mode="json", include=WRITTEN)}

        answered = []
        for row in stack.enter_context(ThreadPoolExecutor(options.at_once)).map(ask, rows):
            answered.append(row)
            options.output.write_text(json.dumps(answered, indent=1, ensure_ascii=False), encoding="utf-8")
    print(summary(answered))


if __name__ == "__main__":
    main()
