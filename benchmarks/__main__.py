"""Time the library against PyTorch and NLTK, in turns, and measure its memory. Use an idle machine."""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.workloads import TRAINING, write_synthetic_pairs

Result = dict[str, float]
Row = tuple[str, str, str]  # The work, what it must reach, and what was measured.
ON_CPU = {"KERAS_BACKEND": "tensorflow", "CUDA_VISIBLE_DEVICES": "", "CWVAE_XLA": "0"}
ON_GPU = {"CWVAE_XLA": "1"}  # With the backend that KERAS_BACKEND names, or else TensorFlow


def turn(name: str, argument: str | Path, device: dict[str, str] = ON_CPU) -> Result:
    line = [sys.executable, "-m", "benchmarks.turn", name, str(argument)]
    done = subprocess.run(line, env=os.environ | device, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{name} failed:\n{done.stderr[-3_000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def spread(ratios: list[float]) -> str:
    return f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def race(
    ours: str, theirs: str, argument: str, rounds: int, unit: str, device: dict[str, str] = ON_CPU
) -> tuple[str, Result, Result]:
    """The median ratio of speeds with its range, as text, and each side's last result."""
    turns = [(turn(ours, argument, device), turn(theirs, argument, device)) for _ in range(rounds)]
    ratios = [rival["seconds"] / own["seconds"] for own, rival in turns]
    speeds = [median(result["work"] / result["seconds"] for result in side) for side in zip(*turns, strict=True)]
    text = f"{spread(ratios)}: {speeds[0]:,.0f} against {speeds[1]:,.0f} {unit}/s"
    if "compile" in turns[0][0]:
        text += f"; compiling {median(own['compile'] for own, _ in turns):.0f} s"
    return text, *turns[-1]


def training_rows(rounds: int, device: dict[str, str], where: str, target: str) -> Iterator[Row]:
    for name, settings in TRAINING.items():
        text = "not measured"
        if device is ON_CPU or shutil.which("nvidia-smi"):
            text, ours, theirs = race("keras_side.train", "torch_side.train", name, rounds, "pairs", device)
            text += f"; {ours['weights'] / 1e6:.2f}M and {theirs['weights'] / 1e6:.2f}M weights"
        yield f"Training `{settings['model']}` on {name}, {where}", target, text


def training(folder: str, rounds: int) -> Iterator[Row]:
    return training_rows(rounds, ON_CPU, "CPU", "2.1x PyTorch")


def compiled(folder: str, rounds: int) -> Iterator[Row]:
    """PyTorch needs a C++ compiler for this."""
    for name, settings in TRAINING.items():
        text = race("keras_side.train", "torch_side.train_compiled", name, rounds, "pairs")[0]
        yield f"Training `{settings['model']}` on {name}, CPU", "1x `torch.compile`", text


def gpu(folder: str, rounds: int) -> Iterator[Row]:
    yield from training_rows(rounds, ON_GPU, "GPU", "20x eager PyTorch")
    for name, settings in TRAINING.items() if shutil.which("nvidia-smi") else ():
        text = race("keras_side.train", "torch_graphs.train", name, rounds, "pairs", ON_GPU)[0]
        yield f"Training `{settings['model']}` on {name}, GPU", "1x PyTorch with CUDA graphs", text
    text = f"{turn('keras_side.whole_run', folder, ON_GPU)['seconds']:.0f} s" if shutil.which("nvidia-smi") else None
    yield "A whole Descript run on a GPU", "60 s", text or "not measured"


def beam(folder: str, rounds: int) -> Iterator[Row]:
    turn("keras_side.prepare_beam", folder)
    text, _, theirs = race("keras_side.beam", "torch_side.beam", folder, rounds, "events")
    yield (
        "Beam search on Event2Mind test, CPU",
        "2.5x PyTorch",
        f"{text}; same ten outputs for {theirs['agreement']:.1%}",
    )


def scoring(folder: str, rounds: int) -> Iterator[Row]:
    turn("scoring_sides.prepare", folder)
    text, ours, theirs = race("scoring_sides.ours", "scoring_sides.nltk", folder, rounds, "items")
    yield "Scoring Event2Mind test", "10x NLTK", f"{text}; BLEU {ours['bleu']:.6f} and {theirs['bleu']:.6f}"


def startup(folder: str, rounds: int) -> Iterator[Row]:
    """Whole processes, from start to exit. Without cached bytecode, compiling Keras's source would hide our share."""
    cached = {"PYTHONPYCACHEPREFIX": str(Path(folder, "bytecode")), "PYTHONDONTWRITEBYTECODE": ""}

    def seconds(*arguments: str) -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], env=os.environ | ON_CPU | cached, capture_output=True, check=True)
        return time.perf_counter() - start

    lines = ("-m", "cwvae_tf.generate", "atomic", "PersonX finds a new job"), ("-c", "import keras")
    _warm_up, *turns = ([seconds(*line) for line in lines] for _ in range(1 + rounds))
    ours, bare = map(median, zip(*turns, strict=True))
    text = f"{spread([own / other for own, other in turns])}: {ours:.1f} against {bare:.1f} s"
    yield "`generate atomic EVENT`, from start to exit", "at most 1.3x `import keras`", text


def memory(folder: str, rounds: int) -> Iterator[Row]:
    write_synthetic_pairs(path := Path(folder, "wikihow-sized.csv"), 1_300_000, 30_000, mean_length=7.8)
    result = turn("keras_side.memory", path)
    work = f"Peak memory, {result['pairs']:,} synthetic pairs, {result['words']:,} words"
    yield work, "2.5 GB", f"{result['gigabytes']:.2f} GB"


def scaling(folder: str, rounds: int) -> Iterator[Row]:
    results = []
    for pairs in (23_000, 230_000):
        write_synthetic_pairs(path := Path(folder, f"{pairs}.csv"), pairs, 4_460, mean_length=4.7)
        results.append(turn("keras_side.one_epoch", path))
    for key, what, unit in (("seconds", "Time", "s"), ("gigabytes", "Peak memory", "GB")):
        small, large = (result[key] for result in results)
        work = f"{what} of an epoch at 10 times Descript's size, synthetic, `tiny` preset"
        yield work, "at most 10x", f"{large / small:.1f}x ({small:.3g} to {large:.3g} {unit})"


def main() -> None:
    parts = {part.__name__: part for part in (training, compiled, gpu, beam, scoring, startup, memory, scaling)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{platform.machine()}, {os.cpu_count()} cores. Median (range) of {arguments.rounds} rounds.\n")
    print("| Work | Must reach | Measured |\n|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only:
            for row in parts[name](folder, arguments.rounds):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
