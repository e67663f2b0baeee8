"""A convolutional encoder made of plain Keras layers, and a tokeniser that reads one character at a time.

python -m cwvae_tf.train --plugin examples/encoder_and_tokenizer.py --model conv-cvae --data toy
python -m cwvae_tf.train --plugin examples/encoder_and_tokenizer.py --data toy --set tokenizer=characters max_words=60
"""

from collections.abc import Iterable
from typing import Any

import cwvae_tf
import keras
from cwvae_tf import Config, DataShape, Tensor, layers, models, text
from keras import ops


class ConvolutionalEncoder(keras.Layer):
    """Each token's state depends on it and on its two neighbours. The summary is the mean state."""

    def __init__(self, width: int, **options: Any) -> None:
        super().__init__(**options)
        self.convolution = keras.layers.Conv1D(width, 3, padding="same", activation="tanh")

    def build(self, vectors_shape: Any) -> None:
        """Keras calls this when the layer is first used."""
        self.convolution.build(vectors_shape)

    def call(self, vectors: Tensor, is_token: Tensor, training: bool = False) -> layers.Encoded:
        """vectors (B, T, E) and is_token (B, T) -> states (B, T, 2H) and a summary (B, 2H)."""
        real = ops.cast(is_token, "float32")[:, :, None]
        states = self.convolution(vectors * real) * real
        return layers.Encoded(states, is_token, layers.masked_mean(states, is_token))


@cwvae_tf.register_model("conv-cvae", like="cvae+att")
class ConvolutionalCVAE(models.CVAE):
    """An encoder's states must be twice `hidden_size` wide, as a bidirectional one's are."""

    def __init__(self, config: Config, shape: DataShape) -> None:
        super().__init__(config, shape, encoder=ConvolutionalEncoder(2 * config.hidden_size))


@cwvae_tf.register_tokenizer("characters")
class Characters(text.Tokenizer):
    """A run stores this name. Its outputs are still scored on words, and its perplexity is per word."""

    @staticmethod
    def split(sentence: str) -> tuple[str, ...]:
        """Spaces are tokens too."""
        return tuple(sentence.lower())

    @staticmethod
    def join(tokens: Iterable[str]) -> str:
        """The reverse of `split`."""
        return "".join(tokens)
