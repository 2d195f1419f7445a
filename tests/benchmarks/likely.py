"""Fits the regressions that find likely decisions and promises, and measures `overview`'s lists on `calls`.

Usage: python -m tests.benchmarks.likely DATA [--write]

Each series of calls is measured with weights that were fitted without it. --write then fits on all of them.
"""

import json
import random
import re
from collections import Counter, defaultdict
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from kgstore import Store, Summarizer, Summary
from kgstore.language.terms import STOP_WORDS
from kgstore.reports.briefs.regression import KINDS, WEIGHTS, sentence_features, turn_features
from kgstore.reports.briefs.sentences import clean_sentences
from tests.benchmarks import sets
from tests.benchmarks.enrichment import count_listed, labelled_calls, print_scores
from tests.benchmarks.scratch import arguments, scratch_settings

WRITTEN = Path(__file__).parent / "data" / "written-items.txt"
LABELS = {"decision": "decision", "action": "promise"}
SLACK_TURNS = 8_000
"""This many of the first turns of `slack`, a help channel, stand for talk that has no item."""
MIN_USES, MAX_OVERUSE = 3, 10
"""A word that the calls use over ten times as often as other people do is taken for one of their subjects."""
OFTEN_AN_ITEM = re.compile(
    r"(?i)\bI(?:['’]ll| will)\b|\bwe(?:['’]re| are) going with|\bwe (?:decided|agreed)"
)
"""An unlabelled sentence that has this cannot be taken for no item."""
VARIANTS = 12
"""How many times each written line is used, some of them after an unrelated clause or with such a reply."""


def fit(rows, labels, counts, *, ridge, size):
    """A multinomial regression on the `size` features that matter most. A label has a share for each kind."""
    uses = Counter(name for row in rows for name in row)
    names = sorted(name for name in uses if uses[name] >= MIN_USES)
    column = {name: at for at, name in enumerate(names)}
    cells = [(at, column[name], row[name]) for at, row in enumerate(rows) for name in row if name in column]
    *places, values = zip(*cells, strict=True)
    table = sparse.csc_array((values, places), shape=(len(rows), len(names)))
    is_shape = np.array([name.startswith("#") for name in names])
    weights = _solve(table, np.array(labels), np.array(counts), ridge, is_shape)
    effect = np.abs(weights).max(axis=1) * np.sqrt(np.array(counts) @ table**2) ** 0.5
    kept = np.sort(np.argsort(-np.where(is_shape, np.inf, effect), kind="stable")[:size])
    weights = _solve(table[:, kept], np.array(labels), np.array(counts), ridge, is_shape[kept])
    return {names[at]: row for at, row in zip(kept, weights.round(2).tolist(), strict=True)}


def _solve(table, labels, counts, ridge, is_shape):
    # A kind's weight is the sum of its own and a shared one, since the kinds are worded much alike.
    mix = np.array([[1.0, 1.0], [0.7, 0.0], [0.0, 0.7]])
    unit, penalty = np.where(is_shape, 0.1, 1.0)[:, None], np.where(is_shape, 1e-3, ridge)[:, None]

    def loss(flat):
        parts = flat.reshape(-1, len(mix)) * unit
        scores = table @ (parts @ mix)
        totals = np.logaddexp.reduce(scores, axis=1, initial=0)
        slope = table.T @ (counts[:, None] * (np.exp(scores - totals[:, None]) - labels)) @ mix.T
        value = counts @ (totals - (labels * scores).sum(axis=1)) + (penalty * parts**2).sum()
        return value, ((slope + 2 * penalty * parts) * unit).ravel()

    best = minimize(loss, np.zeros(table.shape[1] * len(mix)), jac=True, method="L-BFGS-B", tol=1e-6).x
    return best.reshape(-1, len(mix)) * unit @ mix


def plain_words(data):
    """Words that other people use too, in lower case. That leaves out names, and the calls' own subjects."""

    def uses(*names):
        chats = (chat for name in names for space in sets.load(data, name) for chat in space.conversations)
        return Counter(
            word for chat in chats for turn in chat.turns for word in re.findall(r"[\w']+", turn.text)
        )

    others, calls = uses("meetings", "locomo"), uses("calls")
    scale = MAX_OVERUSE * calls.total() / others.total()
    return {"?"} | {
        word.lower()
        for word, count in others.items()
        if (word.islower() or word.partition("'")[0] == "I")
        and (len(word) > 2 or word.lower() in STOP_WORDS)
        and count >= max(MIN_USES, others[word.title()] / 3, calls[word] / scale)
    }


def plain(features, words):
    return {
        name: value for name, value in features.items() if name[0] == "#" or words.issuperset(name.split())
    }


def sentences_of(passage):
    cleaned = clean_sentences(passage.source.text, amid_speech=passage.setting.amid_speech)
    return [sentence.text for sentence in cleaned]


def ordinary_sentences(data, chatter):
    """Those of `slack` and `meetings`. They have no labels, but few are items."""
    chats = (chat for space in sets.load(data, "meetings") for chat in space.conversations)
    spoken = [each.text for chat in chats for turn in chat.turns for each in clean_sentences(turn.text)]
    return [*(text for passage in chatter for text in sentences_of(passage)), *spoken]


def written_lines():
    for line in WRITTEN.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif line and not line.startswith("#"):
            sentence, _, reply = line.partition(" => ")
            yield kind, sentence, reply


def fit_sentences(others):
    """`others` are sentences that count as no item."""
    lines, choose = list(written_lines()), random.Random(0).choice
    others = [sentence for sentence in others if not OFTEN_AN_ITEM.search(sentence)]
    unrelated = [[""], [""], others, [sentence for _, sentence, reply in lines if not reply]]
    assents = [reply for kind, _, reply in lines if reply and kind == "decision"]
    examples = [("point", sentence, choose(choose(unrelated)), 0.4) for sentence in others[::2]]
    for kind, sentence, reply in lines:
        for _ in range(VARIANTS):
            clause = choose(others).rstrip(".?!")
            longer = f"{clause}, {choose(['so', 'and'])} {sentence}"
            examples.append(
                (kind, choose([sentence, sentence, longer]), reply or choose(choose(unrelated)), 1)
            )
            if (
                reply
            ):  # A proposal or a request is nothing without its reply, and an assent nothing by itself.
                examples.append(("point", sentence, choose(choose(unrelated)), 0.5))
                examples.append(("point", clause, choose(assents), 0.25))
    # An n-gram that few written lines have would be judged by the unlabelled sentences alone.
    uses = Counter(name for _, sentence, reply in lines for name in sentence_features(sentence, reply))
    rows = [
        {name: 1.0 for name in sentence_features(sentence, reply) if uses[name] > 1}
        for _, sentence, reply, _ in examples
    ]
    labels = [[float(kind == each) for each in KINDS] for kind, *_ in examples]
    return fit(rows, labels, [count for *_, count in examples], ridge=0.3, size=600)


def turn_examples(passages, questions, words, count=1.0):
    """A turn at an item's timestamp counts as that item, and a turn near it as half of one."""
    shares = defaultdict(lambda: np.zeros(len(KINDS)))
    for item in questions:
        for turn in item.near:
            shares[turn][KINDS.index(LABELS[item.kind])] += 1.0 if turn in item.evidence else 0.5
    return [
        (
            plain(turn_features(passage, " ".join(sentences_of(passage))), words),
            label / max(label.sum(), 1),
            count,
        )
        for passage in passages
        for label in [shares[passage.source.id]]
    ]


def fit_turns(examples):
    return fit(*zip(*examples, strict=True), ridge=0.3, size=800)


def passages_in(view, **filters):
    """The turns as a summarizer is given them. A narrowed overview stores nothing."""
    passages = []

    def collect(material):
        passages.extend(material.passages)
        return Summary(title="")

    view.overview("What happened?", summarizer=Summarizer(collect, "collect"), **filters)
    return passages


def opened(space, settings):
    store = Store.open(space.name, settings=settings)
    if not store.owner_view().conversations():
        store.ingest(*space.conversations)
    return store


def write():
    blocks = (
        f'"{regression}": {{\n'
        + ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in weights.items())
        for regression, weights in WEIGHTS.items()
    )
    path = Path(str(files("kgstore.reports.briefs") / "data" / "weights.json"))
    path.write_text("{\n" + "\n},\n".join(blocks) + "\n}\n}\n", encoding="utf-8")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    options = parser.parse_args()
    series, (slack,) = sets.load(options.data, "calls"), sets.load(options.data, "slack")
    words, examples, totals = plain_words(options.data), defaultdict(list), Counter()
    with scratch_settings(options.home) as settings:
        with opened(slack, settings) as store:
            times = sorted(turn.at for chat in slack.conversations for turn in chat.turns)
            chatter = passages_in(store.owner_view(), until=times[SLACK_TURNS].date())
        WEIGHTS["sentence"] = fit_sentences(ordinary_sentences(options.data, chatter))
        examples[None] = turn_examples(chatter, [], words, count=0.1)
        for space in series:
            with opened(space, settings) as store:
                for call in space.conversations:
                    passages = passages_in(store.owner_view(), conversations=call.id)
                    examples[space.fold] += turn_examples(passages, space.questions, words)
        for fold in range(sets.FOLDS):
            WEIGHTS["turn"] = fit_turns([row for each in examples if each != fold for row in examples[each]])
            for space in (space for space in series if space.fold == fold):
                with opened(space, settings) as store:
                    totals += count_listed(store.owner_view(), labelled_calls(space))
    print_scores(totals)
    if options.write:
        WEIGHTS["turn"] = fit_turns([row for rows in examples.values() for row in rows])
        write()


if __name__ == "__main__":
    main()
