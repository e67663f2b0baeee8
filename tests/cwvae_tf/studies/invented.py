"""Invented results in the stored format, so that scheduling and tables are tested without training."""

from cwvae_tf.scoring.bootstrap import BLOCK_SCORES, BLOCKS
from cwvae_tf.studies.design import RELATIONS
from cwvae_tf.studies.dispatch import Outcome


def level(score):
    return {"totals": [score] * BLOCKS, "counts": [1] * BLOCKS}


def curve(points):
    """From each point's precision and distinct2."""
    return {name: {"precision": level(first), "distinct2": level(second)} for name, (first, second) in points.items()}


def result(job, score=5.0, dev_bleu=5.0, kl=2.0, dev_loss=10.0):
    """A result in which every test score is `score`, and every event-blind one is 1."""
    relation, data = job.settings.get("relation"), job.settings["data"]
    relations = RELATIONS.get(data, [""]) if relation in ("all", None) else [relation]
    names = (*BLOCK_SCORES, "log_perplexity", "perplexity", "distinct1", "greedy_bleu")
    scores, blind = dict.fromkeys(names, score), dict.fromkeys(names, 1.0)
    scores["perplexity_bigram"] = 10 * score
    test = {"scores": scores, "relations": dict.fromkeys(relations, scores), "notes": []}
    if job.row == "floors":
        return {"test": {"floors": {"commonest": test, "bigram": test}}}
    blocks = dict.fromkeys(names, level(score))
    test |= {"event_blind": blind, "event_blind_relations": dict.fromkeys(relations, blind)}
    return {
        "test": test | {"blocks": dict.fromkeys(relations, blocks)},
        "dev": {"greedy_bleu": dev_bleu, "kl": kl, "neg_elbo": dev_loss, "nll": dev_loss},
        "data": {"state": "synthetic"},
        "hardware": {"device": "abacus", "backend": "beads"},
    }


class Dispatcher:
    """Answers each job with `answer(job)`, where None is a failure, and remembers the waves that it was given."""

    def __init__(self, answer=result):
        self.answer, self.waves = answer, []

    def __call__(self, wave):
        self.waves.append([job.name for job in wave])
        return (Outcome(job, self.answer(job), "invented failure") for job in wave)

    @property
    def names(self):
        return [name for wave in self.waves for name in wave]
