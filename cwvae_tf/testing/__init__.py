"""`check_model`: does a model have the properties that every model must have?"""

from cwvae_tf.testing.check import ModelCheckError, check_model

__all__ = ["ModelCheckError", "check_model"]
