"""What a model has to know about its data before it can make its weights."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class DataShape:
    """`output_words` is V, the words that can be written. They are the first of the `input_words`."""

    input_words: int
    output_words: int
    steps_per_epoch: int = 1
    # A CWVAE's q(z_c) is `learned` from this data's contexts, or `inherited` from pretraining and left as it is.
    context: Literal["none", "learned", "inherited"] = "none"
