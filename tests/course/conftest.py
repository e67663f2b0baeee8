from importlib.util import find_spec

# The lessons are written for TensorFlow, and the JAX environment has no Jupyter.
collect_ignore_glob = [] if find_spec("nbclient") and find_spec("tensorflow") else ["*.py"]
