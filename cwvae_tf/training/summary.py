"""How training ends: dev scores, a few outputs, and what to run next."""

import shlex
from statistics import fmean

from cwvae_tf.config.plugins import LOADED
from cwvae_tf.runs.evaluation import evaluate, for_one_output, write
from cwvae_tf.runs.folder import CURVES, SCORES
from cwvae_tf.runs.run import Run
from cwvae_tf.runs.seen import unseen_part
from cwvae_tf.scoring.bootstrap import in_blocks, paired_bootstrap
from cwvae_tf.scoring.items import Item, Outputs, group_items
from cwvae_tf.scoring.metrics import item_bleu
from cwvae_tf.scoring.neighbours import Neighbours
from cwvae_tf.scoring.protocols import by_relation, limited
from cwvae_tf.scoring.report import format_report
from cwvae_tf.text.whole_words import scoring_tokenizer
from data_prep import Corpus, Record

DEV_PAIRS = 8_000  # A larger dev split is sampled here. `evaluate --split dev` scores all of it.
PRETRAINED_DEV_PAIRS = 300  # A CPU takes about a second for each.
LOOKUP_PAIRS, FEW_EVENTS = 300, 5


def against_lookup(run: Run, corpus: Corpus, context: bool = False) -> str:
    """In words: is the model's first answer better than the first answer to the nearest training event?"""
    tokenizer, trains = scoring_tokenizer(corpus.name), by_relation(corpus.splits["train"])
    items: list[Item] = []
    theirs: Outputs = []
    for relation, records in by_relation(limited(corpus, "dev", LOOKUP_PAIRS).splits["dev"]).items():
        asked = group_items(records, context, tokenizer)
        items += asked
        theirs += Neighbours(group_items(trains[relation], tokenizer=tokenizer), k=1).vote(asked, 1)
    ours = write(run, items, for_one_output(run.config.decoding), 1)
    bleus = [
        [item_bleu(item.references, first) for item, first in zip(items, side, strict=True)] for side in (ours, theirs)
    ]
    if len({item.event for item in items}) < FEW_EVENTS:
        return f"With under {FEW_EVENTS} dev events, the model cannot be judged against looking up the nearest event."
    gap = paired_bootstrap(*([[in_blocks((item.event for item in items), each, [1] * len(items))]] for each in bleus))
    verdict = "beat" if gap.low > 0 else "lost to" if gap.high < 0 else "was not clearly better or worse than"
    means, interval = " against ".join(f"{fmean(each):.1f}" for each in bleus), f"{gap.low:+.1f} to {gap.high:+.1f}"
    return (
        f"The model {verdict} looking up the nearest training event. BLEU-2 of the first answer on {len(items):,} "
        f"dev items: {means} (95% interval of the gap: {interval})."
    )


def summarise(run: Run, corpus: Corpus) -> None:
    """Score the run on dev, store that report, and print it."""
    print("Scoring on dev.", flush=True)
    has_stories = corpus.state == "own" and any(record.context for record in corpus.splits["dev"])
    context = has_stories and run.description.shape.context == "learned"
    limit = PRETRAINED_DEV_PAIRS if run.vocabulary.is_open else DEV_PAIRS
    report = evaluate(run, corpus, "dev", context=context, limit=limit)
    if corpus.state == "own":
        report["notes"].append(against_lookup(run, unseen_part(corpus, "dev", [run.folder])[0], context))
    run.folder.write_json(SCORES, report)
    print(f"\n{format_report(report)}\n")

    items = group_items(corpus.splits["dev"])
    shown = items[:: len(items) // 3 + 1]
    queries = [Record(item.event, "", item.relation) for item in shown]
    for item, texts in zip(shown, run.texts(queries, run.request(None, 5, seed=5)), strict=True):
        print(f"{item.event} {f'[{item.relation}]' * bool(item.relation)}".rstrip())
        print("    " + " | ".join(texts))

    plugins = [word for plugin in LOADED for word in ("--plugin", plugin)]
    folder = shlex.join([str(run.folder.path), *plugins])
    print(f"\nLearning curves: {run.folder.path / CURVES}\nNext:")
    print(f"    python -m cwvae_tf.generate {folder} {shlex.quote(shown[0].event)}")
    print(f"    python -m cwvae_tf.evaluate {folder} --split {'test' if corpus.splits['test'] else 'dev'}")
    if corpus.name == "stories":
        vectors = f" --embeddings {shlex.quote(run.config.embeddings)}" * bool(run.config.embeddings)
        print(f"    python -m cwvae_tf.train --data event2mind --relation xIntent --init {folder}{vectors}")
