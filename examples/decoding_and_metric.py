"""A decoding method and a metric of one's own. Both work with every model, the shipped ones too.

python -m cwvae_tf.generate descript-cvae "bake the cake" --plugin examples/decoding_and_metric.py --decoding top-3
python -m cwvae_tf.compare descript-cvae descript-attention --plugin examples/decoding_and_metric.py --decoding top-3
"""

import cwvae_tf
import numpy as np
from cwvae_tf import inference, scoring, text


@cwvae_tf.register_decoding("top-3")
def top_three(events: inference.Events, request: cwvae_tf.Request) -> list[list[inference.Output]]:
    """Top-k sampling: draw each word from the three likeliest. For each event, n outputs, the likeliest first."""
    hypotheses = events.hypotheses(request.n, draw_latents=True)

    def choose(log_probs: np.ndarray) -> np.ndarray:
        """(rows, V) -> (rows,). Each row uses its own event's generator, so other events change nothing."""
        best = np.sort(np.argpartition(log_probs, -3)[:, -3:])
        gumbel = np.array([events.randoms[row // request.n].gumbel(size=3) for row in hypotheses.origin])
        scores = np.take_along_axis(log_probs, best, axis=1) / request.sampling_temperature + gumbel
        return best[np.arange(len(best)), scores.argmax(axis=1)]

    groups = inference.in_groups(inference.write(hypotheses, choose), request.n)
    return [sorted(outputs, key=lambda output: -output.log_prob) for outputs in groups]


@cwvae_tf.register_metric("new_words_found")
def new_words_found(item: scoring.Item, outputs: list[tuple[str, ...]]) -> float:
    """Of the references' words that are not in the event, the percentage that some output has."""
    wanted = {word for reference in item.references for word in reference} - set(text.tokenize(item.event))
    written = {word for output in outputs for word in output}
    return 100 * len(wanted & written) / max(1, len(wanted))
