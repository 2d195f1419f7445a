"""The four models' CPU time on one thread and their agreement, here and in 0.2.0, with and without VNNI.

Usage: python -m tests.benchmarks.runtime DATA RELEASED_PYTHON [TASK…]

It needs a C compiler, and Linux on an x86 that has VNNI. Each version runs once with each instruction set,
in a process of its own. The processes take turns, and a time is the least of a few rounds.
"""

import os
import pickle
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

PASSAGES, JOB, QUESTIONS, RERANKED, ROUNDS = 1_000, 250, 40, 10, 3
PAIRS = [("0.2.0", "0.2.0 AVX2"), ("this", "this AVX2"), ("0.2.0", "this")]


def samples(data):
    """Slack passages as ingest shortens them, and LoCoMo questions with the turns around their evidence."""
    from kgstore.language.gist import gist
    from kgstore.language.passages import passages
    from tests.benchmarks.sets import load

    turns = [turn for conversation in load(data, "slack")[0].conversations for turn in conversation.turns]
    texts = [gist(text) for turn in turns[:PASSAGES] for text in passages(turn.text)][:PASSAGES]
    space, questions = load(data, "locomo")[0], []
    turns = space.conversations[0].turns
    for question in random.Random(0).sample([row for row in space.questions if row.answerable], QUESTIONS):
        first = max(next(at for at, turn in enumerate(turns) if turn.id in question.evidence) - 1, 0)
        questions.append(
            (question.question, [f"{turn.speaker}: {turn.text}" for turn in turns[first:][:RERANKED]])
        )
    return texts, questions


def serve():
    """Runs in a child, with either version of kgstore. Answers a task's name with its time and results."""
    os.cpu_count = lambda: 1
    from importlib.resources import files

    from kgstore import Settings
    from kgstore.inference.models import Models

    texts, questions = pickle.load(sys.stdin.buffer)
    models, prompt = Models(Settings().cache), (files("kgstore.recall") / "data" / "prompt.txt").read_text()
    embedder, answering = models.embedder("Xenova/all-MiniLM-L6-v2"), models.answering(Settings())

    def embed(job):
        if not hasattr(embedder, "encode_passages"):
            return [embedder.embed(text) for text in job]
        return [encoded.vector for _, encoded in sorted(embedder.encode_passages(job))]

    def span(question, turns):
        starts, ends, _ = answering.bounds(question, " ".join(turns[:3]).split())
        return np.argmax(starts), np.argmax(ends)

    tasks = {
        "embed passages": lambda: [
            row for at in range(0, len(texts), JOB) for row in embed(texts[at:][:JOB])
        ],
        "embed a question": lambda: [embedder.embed(question) for question, _ in questions],
        "rerank": lambda: [answering.relevance(question, turns) for question, turns in questions],
        "find a span": lambda: [span(question, turns) for question, turns in questions],
        "write": lambda: [
            answering.write(prompt.format(context="\n".join(turns[:3]), question=question).strip()).text
            for question, turns in questions
        ],
    }
    while sys.stdin.buffer.peek(1):
        task, start = tasks[pickle.load(sys.stdin.buffer)], time.process_time()
        results = task()
        pickle.dump((1_000 * (time.process_time() - start) / len(results), results), sys.stdout.buffer)
        sys.stdout.flush()


def cosines(first, second):
    values = np.einsum("ij,ij->i", first, second)
    return f"mean cosine {values.mean():.5f}, least {values.min():.3f}"


def logits(first, second):
    same = sum(np.argmax(first, axis=1) == np.argmax(second, axis=1))
    return f"logits differ by {np.abs(np.subtract(first, second)).mean():.3f}, same best {same}/{len(first)}"


def equal(first, second):
    return f"same {sum(left == right for left, right in zip(first, second, strict=True))}/{len(first)}"


COMPARISONS = {
    "embed passages": cosines,
    "embed a question": cosines,
    "rerank": logits,
    "find a span": equal,
    "write": equal,
}


def send(child, message):
    pickle.dump(message, child.stdin)
    child.stdin.flush()


def main(data, released, *tasks):
    inputs, children = samples(Path(data)), {}
    with ExitStack() as stack:
        library = f"{stack.enter_context(TemporaryDirectory())}/no_vnni.so"
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("no_vnni.c")], check=True
        )
        for version, python in (("0.2.0", released), ("this", sys.executable)):
            for name, preload in ((version, ""), (f"{version} AVX2", library)):
                environment = os.environ | {"LD_PRELOAD": preload, "OPENBLAS_NUM_THREADS": "1"}
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                children[name] = stack.enter_context(
                    subprocess.Popen([python, "-P", __file__], env=environment, **pipes)
                )
                send(children[name], inputs)
        for task in tasks or COMPARISONS:
            times, results = dict.fromkeys(children, np.inf), {}
            for name, child in list(children.items()) * ROUNDS:
                send(child, task)
                milliseconds, results[name] = pickle.load(child.stdout)
                times[name] = min(times[name], milliseconds)
            print(task)
            for suffix in ("", " AVX2"):
                before, now = times[f"0.2.0{suffix}"], times[f"this{suffix}"]
                print(
                    f" {suffix or ' VNNI'}: {before:.2f} ms in 0.2.0, {now:.2f} ms here, {now / before:.2f}×"
                )
            for first, second in PAIRS:
                print(
                    f"  {first} and {second}: {COMPARISONS[task](results[first], results[second])}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else serve()
