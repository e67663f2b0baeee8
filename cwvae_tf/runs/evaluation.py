"""Every score of a trained run on one split."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from cwvae_tf.config import Config
from cwvae_tf.config.request import Decoding, decoding_name
from cwvae_tf.inference.diagnostics import latent_diagnostics
from cwvae_tf.inference.likelihood import IMPORTANCE_SAMPLES, importance_estimate, log_weights
from cwvae_tf.reports.progress import if_stopped, stage
from cwvae_tf.runs.queries import require_context
from cwvae_tf.runs.seen import unseen_part
from cwvae_tf.runs.trained import TrainedModel
from cwvae_tf.scoring import defeasible
from cwvae_tf.scoring.bigram import bigram_perplexity, scored_length
from cwvae_tf.scoring.bootstrap import Blocks, in_blocks, task_blocks
from cwvae_tf.scoring.items import Item, Outputs, group_items
from cwvae_tf.scoring.metrics import Scores, toy_scores
from cwvae_tf.scoring.protocols import (
    Metrics,
    Task,
    by_relation,
    limited,
    make_tasks,
    score_system,
    with_events_shuffled,
)
from cwvae_tf.scoring.report import Report, heading, with_scores
from cwvae_tf.text import UNKNOWN, Tokenizer
from cwvae_tf.text.whole_words import scoring_tokenizer
from data_prep import Corpus, InputError, Record
from data_prep.errors import choose
from data_prep.toy import true_distribution

# Training on the first of a pair shows a model the test items of the second.
LEAKS = (
    ("event2mind", "atomic"), ("atomic", "event2mind"), ("descript", "descript-unseen"),
    ("atomic+stories", "event2mind"), ("event2mind", "atomic+stories"), ("event2mind", "defeasible-atomic"),
    ("atomic+synthetic", "event2mind"), ("event2mind", "atomic+synthetic"),
)  # fmt: skip
DECODING_NOTES = {
    "beam": "beam search, with any latent at its prior mean",
    "greedy": "greedy decoding, with any latent at its prior mean",
    "sample": "sampling",
    "latent": "greedy decoding from draws of the latent",
    "consensus": "consensus decoding",
    "rerank": "a wide beam, reranked by expected BLEU",
    "diverse": "diverse decoding, which never writes `none`",
    "nucleus": "nucleus sampling",
}
DIVERSITY_ITEMS = 300
NO_SCORES = "No scores were kept, and the run is unchanged. Score it again; --limit takes a quicker sample."


def write(run: TrainedModel, items: Sequence[Item], decoding: Decoding, n: int) -> Outputs:
    """Each `n` has its own seed, as Kiyomaru et al. draw separate samples for 5 and for 10."""
    queries = [Record(item.event, "", item.relation, item.context) for item in items]
    return run.write(queries, run.request(decoding, n, seed=n), items[0].tokenizer) if items else []


def usual_decoding(run: TrainedModel, protocol: str) -> str:
    """Kiyomaru et al. draw their outputs, so their protocol does too, unless the run has a method of its own."""
    if protocol == "next-event" and run.config.decoding == Config.decoding:
        return "latent" if run.model.latent_names else "sample"
    return run.config.decoding


def for_one_output(method: Decoding) -> Decoding:
    """The method behind `greedy_bleu`: greedy decoding in place of those that only draw."""
    return "greedy" if method in ("sample", "latent", "nucleus") else method


def decoding_note(method: Decoding) -> str:
    """A method in words."""
    return DECODING_NOTES.get(str(method), f"the decoding method {decoding_name(method)}")


def write_tasks(run: TrainedModel, tasks: Sequence[Task], method: Decoding) -> list[Outputs]:
    """Each task's outputs."""
    outputs = []
    for number, task in enumerate(tasks, 1):
        with stage(f"{task.relation} ({number} of {len(tasks)})".lstrip()):
            outputs.append(write(run, task.items, for_one_output(method) if task.n == 1 else method, task.n))
    return outputs


class Likelihoods(NamedTuple):
    """One value for each pair."""

    estimate: np.ndarray  # Of log p(target | event)
    elbo: np.ndarray
    tokens: np.ndarray  # Words and the end marker, as the protocols count them


def likelihoods(
    run: TrainedModel, records: Sequence[Record], context: bool, tokenizer: type[Tokenizer] = Tokenizer
) -> Likelihoods:
    """A repeated pair is computed once."""
    distinct = {record: row for row, record in enumerate(dict.fromkeys(records))}
    pairs, rows = run.pairs(list(distinct), context), [distinct[record] for record in records]
    weights = log_weights(run.compiled, pairs, IMPORTANCE_SAMPLES, seed=0)[rows]
    lengths = np.array([scored_length(record, tokenizer) for record in records])
    return Likelihoods(importance_estimate(weights), weights.mean(axis=1), lengths)


def perplexities(run: TrainedModel, found: Likelihoods) -> Scores:
    """exp(total NLL / total target tokens)."""
    scores = {"perplexity": float(np.exp(-found.estimate.sum() / found.tokens.sum()))}
    if run.model.latent_names:
        scores["perplexity_elbo"] = float(np.exp(-found.elbo.sum() / found.tokens.sum()))
    return scores


def model_scores(
    run: TrainedModel,
    train: Sequence[Record],
    records: Sequence[Record],
    context: bool,
    tokenizer: type[Tokenizer] = Tokenizer,
) -> Scores:
    """What a perplexity is read with: its floor, the share of unknown words, and the state of the latents."""
    scores = {"perplexity_bigram": bigram_perplexity(train, records, run.vocabulary, tokenizer)}
    pairs = run.pairs(records, context)
    scores["unknown_rate"] = float(np.mean(pairs.columns["target"].ids == UNKNOWN))
    if run.model.latent_names:
        scores |= latent_diagnostics(run.compiled, pairs)
        items = group_items(records, context, tokenizer)
        draws = write(run, items[:: math.ceil(len(items) / DIVERSITY_ITEMS)], "latent", 10)
        scores["distinct_outputs"] = fmean(len(set(outputs)) for outputs in draws)
    return scores


def toy_truth(run: TrainedModel, records: Sequence[Record], context: bool) -> Scores:
    """The perplexity of the true distribution on the same pairs, and how many of the model's samples are valid."""
    log_prob = sum(math.log(true_distribution(r.event, r.context * context)[r.target]) for r in records)
    tokens = sum(map(scored_length, records))
    items = group_items(records, context)
    samples = write(run, items, "sample", 100)
    scores = {"perplexity_best": math.exp(-log_prob / tokens), "valid_sampled": toy_scores(items, samples)["valid"]}
    if context:  # Then a valid sample fits the story. These may fit either background.
        scores["valid_any_story"] = toy_scores([replace(item, context="") for item in items], samples)["valid"]
    return scores


def caveats(run: TrainedModel, corpus: Corpus) -> list[str]:
    """What a run has seen besides its training data, and whether that spoils these scores."""
    data, notes = run.description.data, []
    if data["word_vectors"]:
        notes.append(f"Word vectors: {data['word_vectors']}.")
    notes += [f"Pretrained on {parent['name']} ({parent['state']} data)." for parent in data["pretrained_on"]]
    for seen in [data, *data["pretrained_on"]]:
        if (seen["name"], corpus.name) in LEAKS:
            notes.append(f"These scores are not valid: {seen['name']} trains on the test events of {corpus.name}.")
    return notes


def defeasible_report(run: TrainedModel, corpus: Corpus, split: str, limit: int = 0) -> Report:
    """δ-ATOMIC. A run that cannot read a story is given it as the start of the event."""
    whole, corpus = len(corpus.splits[split]) // 2, limited(corpus, split, limit)
    records, reads = corpus.splits[split], run.description.shape.context != "none"
    asked = records if reads else [r._replace(event=f"{r.context} {r.event}", context="") for r in records]
    weights = log_weights(run.compiled, run.pairs(asked, reads), IMPORTANCE_SAMPLES, seed=0, same_noise=True)
    report = defeasible.report(corpus, split, importance_estimate(weights))
    report["notes"] += [f"Scored on a sample of the {whole:,} {split} pairs."] * (report["items"] < whole)
    report["notes"] += ["The run reads no story, so each sentence was put before its event."] * (not reads)
    return report | {"model": run.config.model, "notes": report["notes"] + caveats(run, corpus)}


@if_stopped(NO_SCORES)
@stage("")
def evaluate(
    run: TrainedModel,
    corpus: Corpus,
    split: str,
    decoding: Decoding | None = None,
    context: bool = False,
    limit: int = 0,
    *,
    likelihood_limit: int = 0,
    with_likelihoods: bool = True,
    with_blocks: bool = False,
    metrics: Metrics = (),
) -> Report:
    """With `context`, a CWVAE is given each pair's story. `with_blocks` adds what a paired bootstrap needs.

    `limit` scores a sample of about that many pairs. `likelihood_limit` samples for the perplexities and the
    latents alone, and without `with_likelihoods` those are left out.
    """
    split = choose("split", split, ("dev", "test"))
    if corpus.name == defeasible.NAME:
        return defeasible_report(run, corpus, split, limit)
    corpus, left_out = unseen_part(corpus, split, [run.folder] if hasattr(run, "folder") else [])
    whole, corpus = len(corpus.splits[split]), limited(corpus, split, limit)
    if context:
        require_context(run.description)
        if not any(record.context for record in corpus.splits[split]):
            raise InputError(f"No {split} pair of {corpus.name} has a context. Leave out --context.")
    if run.description.data["state"] == "partial":
        corpus = replace(corpus, state="partial")
    tasks = make_tasks(corpus, split, context, metrics)
    report = heading(corpus, split, tasks)
    method = run.request(decoding or usual_decoding(run, report["protocol"]), 1).decoding
    outputs = write_tasks(run, tasks, method)
    scores, blind = score_system(tasks, outputs)
    blocks: dict[str, dict[str, Blocks]] = defaultdict(dict)
    for task, written in zip(tasks, outputs, strict=True) if with_blocks else ():
        blocks[task.relation] |= task_blocks(task, written)

    trains, sample = by_relation(corpus.splits["train"]), limited(corpus, split, likelihood_limit).splits[split]
    tokenizer = scoring_tokenizer(corpus.name)
    for relation, records in by_relation(sample).items() if with_likelihoods else ():
        with stage(relation):
            found = likelihoods(run, records, context, tokenizer)
            scores[relation] |= perplexities(run, found)
            scores[relation] |= model_scores(run, trains.get(relation, []), records, context, tokenizer)
            blind[relation] |= perplexities(run, likelihoods(run, with_events_shuffled(records), context, tokenizer))
        blocks[relation]["log_perplexity"] = in_blocks((r.event for r in records), -found.estimate, found.tokens)
        if report["protocol"] == "toy":
            scores[relation] |= toy_truth(run, records, context)

    notes, words = report["notes"], run.vocabulary.output_size
    notes += left_out
    if len(corpus.splits[split]) < whole:
        notes.append(f"Scored on a sample of {len(corpus.splits[split]):,} of the {whole:,} {split} pairs.")
    if with_likelihoods and len(sample) < len(corpus.splits[split]):
        notes.append(f"Perplexities and latents are measured on a sample of {len(sample):,} {split} pairs.")
    over = f"over {words:,} words" if run.config.tokenizer == "words" else f"per word, over {words:,} of its tokens"
    if run.vocabulary.is_open:
        over = "per word, with no unknown word: it compares with any other such, but not with a closed vocabulary's"
    notes.append(f"Outputs come from {decoding_note(method)}." + f" Perplexity is {over}." * with_likelihoods)
    if report["protocol"] == "next-event":
        notes.append(f"greedy_bleu scores the first output of {decoding_note(for_one_output(method))}.")
    notes += ["The model was given each pair's context."] * context + caveats(run, corpus)
    about: Report = {"model": run.config.model, "preset": run.config.preset, "decoding": decoding_name(method)}
    about |= {"vocabulary_size": words}
    report = with_scores(report | about | {"pairs": len(corpus.splits[split])}, scores, blind)
    return report | {"blocks": dict(blocks)} if with_blocks else report
