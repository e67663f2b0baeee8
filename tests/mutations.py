"""Break the code on purpose, one way at a time in a copy, and see that a test notices: `make mutations`.

It is a test of the tests. Give words to try only the faults whose names have them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
LIBRARY = [*(f"tests/cwvae_tf/models/test_{name}.py" for name in ("terms", "losses")), "tests/cwvae_tf/layers"]
LIBRARY += ["tests/cwvae_tf/models/test_contract.py", "-k", "not all_the_properties"]
EXERCISES = ["tests/course/test_exercises.py", "tests/course/test_solutions.py"]
BASE, LATENTS, WORDS = "cwvae_tf/models/base.py", "cwvae_tf/layers/latents.py", "cwvae_tf/layers/words.py"
CHECKS, BASICS, CWVAE = "cwvae_tf/course/exercises.py", "cwvae_tf/layers/basics.py", "cwvae_tf/models/cwvae.py"
NEXT_EVENT, INFERER = "cwvae_tf/models/next_event.py", "cwvae_tf/layers/inferer.py"

# The fault, its file, the right code and the wrong code.
FAULTS = [
    ("loss: rows are summed", BASE, "ops.mean(values) for", "ops.sum(values) for"),
    ("loss: no KL weight", BASE, 'loss += mean["kl_weight"] * kl', "loss += kl"),
    ("loss: free bits on dev too", BASE, "if training:  # Free", "if True:  # Free"),
    (
        "loss: free bits for every latent",
        BASE,
        "for name in self.informative_latents())",
        "for name in self.latent_names)",
    ),
    (
        "loss: extra terms in the ELBO",
        BASE,
        "sum(terms.values())",
        "sum((terms | self.extra_terms(batch, forced, False)).values())",
    ),
    ("loss: no KL in the ELBO", BASE, "sum(terms.values())", 'terms["nll"]'),
    ("loss: word dropout on dev", BASE, "if training and self.config.word_dropout", "if self.config.word_dropout"),
    ("loss: the warm-up's KL weight on dev", BASE, "self.steps) if training else 1.0", "self.steps)"),
    ("loss: no noise in training", BASE, "self.terms(batch, keras", "self.terms(batch, 0 * keras"),
    ("loss: tokens are averaged", WORDS, "ops.sum(cross_entropy", "ops.mean(cross_entropy"),
    ("loss: the target is not shifted", BASE, 'previous_words(batch["target"])', 'batch["target"]'),
    ("loss: the event is not shifted", NEXT_EVENT, 'previous_words(batch["event"])', 'batch["event"]'),
    ("loss: the reconstructor writes the target", NEXT_EVENT, 'batch["event"]', 'batch["target"]'),
    ("mask: padding in the NLL", WORDS, "ops.not_equal(ids, PAD)", "ops.not_equal(ids, -1)"),
    ("mask: no end marker in the NLL", WORDS, "ops.not_equal(ids, PAD)", "ids > 3"),
    ("mask: attention to padding", BASICS, "ops.where(mask, scores, -1e9)", "scores"),
    ("mask: a mean over padding", BASICS, "/ ops.sum(weights, axis=1)", "/ ops.sum(1 + 0 * weights, axis=1)"),
    ("mask: the encoder reads padding", "cwvae_tf/layers/encoder.py", "(vectors) * real,", "(vectors),"),
    ("mask: the reconstructor reads padding", NEXT_EVENT, 'batch["target"], PAD)', 'batch["target"], -1)'),
    ("mask: the inferer pools padding", INFERER, ", readers.mask)", ", ops.ones_like(readers.mask))"),
    ("mask: word dropout hides padding", WORDS, "ids > START", "ids != START"),
    ("mask: VRNMT's KL counts padding", LATENTS, "ops.where(self.mask, values, 0.0)", "values"),
    ("KL: reversed", LATENTS, "(self.posterior, self.prior)", "(self.prior, self.posterior)"),
    (
        "KL: its estimate has the wrong sign",
        LATENTS,
        "self.posterior.log_prob(self.sample) - self.prior",
        "-self.posterior.log_prob(self.sample) + self.prior",
    ),
    ("KL: a variance for a scale", LATENTS, "distribution.stddev() * noise", "distribution.variance() * noise"),
    ("KL: a log variance for a log scale", LATENTS, "ops.exp(0.5 * ops", "ops.exp(1.0 * ops"),
    (
        "KL: the context term is reversed",
        CWVAE,
        "(aware.informed, aware.posterior)",
        "(aware.posterior, aware.informed)",
    ),
    ("KL: both latents share their noise", CWVAE, "x), noise[:, 1])", "x), noise[:, 0])"),
    ("KL: eq. 2's q(z) ignores the target", CWVAE, "(y if self.config", "(x if self.config"),
    (
        "KL: no pull to N(0, I)",
        "cwvae_tf/models/rnn_seq2seq.py",
        "ops.zeros_like(posterior.mean())",
        "posterior.mean()",
    ),
    ("KL: the story is not in the importance weight", LATENTS, "(self.source.log_prob", "(self.prior.log_prob"),
    ("checks: a loose tolerance", CHECKS, "rtol=1e-4", "rtol=1e-2"),
    (
        "checks: only the first trial counts",
        CHECKS,
        "map(difference, found, self.results(self.solution)))",
        "map(difference, found[:1], self.results(self.solution)))",
    ),
    ("checks: shapes are broadcast", CHECKS, "if found.shape != expected.shape", "if False"),
    ("checks: extra keys pass", CHECKS, "found.keys() != expected.keys()", "not found.keys() >= expected.keys()"),
    ("checks: extra entries pass", CHECKS, "len(found) != len(expected)", "len(found) < len(expected)"),
    ("checks: any type passes", CHECKS, "if not isinstance(found, type(expected))", "if False"),
]


def is_noticed(copy, file, right, wrong):
    original = (copy / file).read_text(encoding="utf-8")
    if right not in original:
        sys.exit(f"{file} no longer has {right!r}. Bring this list up to date.")
    (copy / file).write_text(original.replace(right, wrong), encoding="utf-8")
    line = [sys.executable, "-B", "-m", "pytest", "-xq", *(EXERCISES if file == CHECKS else LIBRARY)]
    done = subprocess.run(line, cwd=copy, env=os.environ | {"PYTHONPATH": str(copy)}, capture_output=True, check=False)
    (copy / file).write_text(original, encoding="utf-8")
    if done.returncode not in (0, 1):
        sys.exit(f"The tests did not run:\n{done.stdout.decode()[-2_000:]}")
    return done.returncode == 1


def main():
    faults = [fault for fault in FAULTS if not sys.argv[1:] or any(word in fault[0] for word in sys.argv[1:])]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(ROOT, Path(folder, "copy"), ignore=shutil.ignore_patterns(".*", "__pycache__")))
        if any(is_noticed(copy, file, "import", "import") for file in {CHECKS, BASE}):
            sys.exit("The tests fail with nothing broken.")
        missed = 0
        for name, *change in faults:
            noticed = is_noticed(copy, *change)
            missed += not noticed
            print(f"{'noticed' if noticed else 'MISSED '}  {name}", flush=True)
    print(f"{len(faults) - missed} of {len(faults)} faults were noticed.")
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
