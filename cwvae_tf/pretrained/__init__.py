"""`commonsense`: a pretrained language model as an event model. It needs the `pretrained` extra."""

from cwvae_tf.pretrained.commonsense import Commonsense, CommonsenseConfig, LatentCommonsense
from cwvae_tf.pretrained.language_model import LanguageModel
from cwvae_tf.pretrained.ranking import rank
from data_prep.judged_if_then import Judged

__all__ = ["Commonsense", "CommonsenseConfig", "Judged", "LanguageModel", "LatentCommonsense", "rank"]
