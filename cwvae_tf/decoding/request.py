"""What to decode, checked before any model is loaded."""

import math
from dataclasses import dataclass

from cwvae_tf.config import DECODINGS, checked
from data_prep.errors import InputError, choose

MAX_OUTPUTS = 1_000
CONSENSUS_TEMPERATURE = 0.8


@dataclass(frozen=True)
class Request:
    decoding: str = "beam"
    n: int = 10
    seed: int = 0
    temperature: float | None = None
    bleu_order: int = 4  # Of the BLEU that consensus and rerank maximise,
    references: int = 1  # and how many references at a time that BLEU holds an output against.

    def __post_init__(self) -> None:
        object.__setattr__(self, "decoding", choose("decoding", self.decoding, DECODINGS))
        checked("seed", self.seed)
        if not 1 <= self.n <= MAX_OUTPUTS:
            raise InputError(f"The number of outputs must be from 1 to {MAX_OUTPUTS:,}, not {self.n}.")
        if self.temperature is not None and not 0.001 <= self.temperature < math.inf:
            raise InputError(f"The temperature must be 0.001 or more, not {self.temperature}. For 0, use greedy.")
        if self.temperature is not None and self.decoding not in ("sample", "consensus", "rerank"):
            raise InputError(f"{self.decoding} decoding has no temperature. Use sample, consensus or rerank.")

    @property
    def heat(self) -> float:
        """The temperature to use."""
        return self.temperature or (1.0 if self.decoding == "sample" else CONSENSUS_TEMPERATURE)
