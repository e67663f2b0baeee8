"""Train each family for a few steps on the GPU's path and on the CPU's, compare them, and time the GPU."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import cwvae_tf
import data_prep
from benchmarks.__main__ import ON_GPU, turn
from cwvae_tf.config.devices import device_line

FAMILIES = ("seq2seq+att", "cvae+att+rec", "rnn-seq2seq", "variational-seq2seq", "vrnmt", "cwvae")
DECODINGS = ("greedy", "beam", "sample", "nucleus")
ON_CPU = {"CUDA_VISIBLE_DEVICES": "", "JAX_PLATFORMS": "cpu", "CWVAE_XLA": "0"}  # With the same backend as the GPU
STEPS, BATCH = 12, 16
TOLERANCE = 0.02  # A GPU multiplies in a shorter format. One of these sums that is further off than this is a fault.
SAME_OUTPUTS = 0.8  # Rounding can turn a close call between two words.


def outcome(name: str, folder: Path) -> dict[str, Any]:
    """Each step's loss from the same first weights. Then the likelihoods and outputs of the first path's model.

    Adam magnifies rounding in gradients that are near 0, so the two paths do not end with the very same weights.
    """
    import keras

    from cwvae_tf import backend
    from cwvae_tf.training.fit import compile_model

    pairs = data_prep.load("toy").splits["train"][:BATCH]
    vocabulary = cwvae_tf.make_vocabulary(pairs)
    model = cwvae_tf.make_model(name, vocabulary, preset="tiny", dropout=0.0, word_dropout=0.0, learning_rate=0.02)
    terms = model.terms

    def with_fixed_noise(batch: Any, noise: Any, training: bool = False) -> Any:
        """XLA draws other random numbers from the same seed. These do not depend on the padding either."""
        ones = keras.ops.ones_like(noise)
        return terms(
            batch, keras.ops.sin(sum((axis + 1) * keras.ops.cumsum(ones, axis) for axis in range(3))), training
        )

    model.terms = with_fixed_noise  # type: ignore[method-assign]
    compile_model(model)
    history = model.fit(cwvae_tf.make_batches(pairs, vocabulary, BATCH), epochs=STEPS, verbose=0).history
    events, targets = [pair.event for pair in pairs], [pair.target for pair in pairs]
    run = cwvae_tf.load(folder) if folder.exists() else cwvae_tf.save_run(folder, model, vocabulary)
    return {
        "device": device_line(keras.backend.backend(), backend.uses_gpu()),
        "losses": history["loss"],
        "likelihoods": run.log_likelihood(events, targets, samples=2),
        "outputs": [texts for method in DECODINGS for texts in run.generate(events, 3, decoding=method)],
    }


def outcomes(folders: str) -> dict[str, Any]:
    """One path's turn, for these models."""
    return {name: outcome(name, Path(folder)) for name, folder in json.loads(folders).items()}


def differences(ours: dict[str, Any], theirs: dict[str, Any]) -> tuple[float, float, float]:
    """The largest relative difference in a loss, that in a likelihood, and the share of lists that are the same."""
    loss, likelihood = (np.abs(np.divide(ours[key], theirs[key]) - 1).max() for key in ("losses", "likelihoods"))
    same = [first == second for first, second in zip(ours["outputs"], theirs["outputs"], strict=True)]
    return float(loss), float(likelihood), float(np.mean(same))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu_check", description=__doc__)
    parser.add_argument("--models", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--on-cpu", action="store_true", help="take the GPU's path on the CPU, and time nothing")
    parser.add_argument("--untimed", action="store_true", help="only compare, as on a GPU that is busy")
    arguments = parser.parse_args()
    if not (arguments.on_cpu or cwvae_tf.uses_gpu()):
        import keras

        sys.exit(f"{device_line(keras.backend.backend(), False)} There is no GPU to check. See also --on-cpu.")
    with tempfile.TemporaryDirectory() as root:
        folders = json.dumps({name: str(Path(root, name)) for name in arguments.models})
        cpu, gpu = (turn("gpu_check.outcomes", folders, device) for device in (ON_CPU, ON_GPU))
    print(
        gpu[arguments.models[0]]["device"], "\n\n| Model | Loss | Likelihood | Same outputs | |\n|---|---|---|---|---|"
    )
    faults = []
    for name in arguments.models:
        loss, likelihood, same = differences(gpu[name], cpu[name])
        agrees = loss <= TOLERANCE and likelihood <= TOLERANCE and same >= SAME_OUTPUTS
        faults += [name] * (not agrees)
        print(
            f"| {name} | {loss:.1e} | {likelihood:.1e} | {same:.0%} | {'agrees' if agrees else 'DIFFERS'} |", flush=True
        )
    if faults:
        sys.exit(f"The GPU's path differs from the CPU's for {', '.join(faults)}. CWVAE_XLA=0 turns it off.")
    for name in () if arguments.on_cpu or arguments.untimed else ("descript", "event2mind"):
        found = turn("keras_side.train", name, ON_GPU)
        print(f"Training at the paper's size on {name}: {found['work'] / found['seconds']:,.0f} pairs/s", flush=True)


if __name__ == "__main__":
    main()
