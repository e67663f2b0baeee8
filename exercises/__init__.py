"""The exercises of each lesson. Installed, this folder is `cwvae_tf.exercises`."""
