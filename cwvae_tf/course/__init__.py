"""What the lessons need beside the library: set-up, display, pictures and the checks of the exercises.

No model, metric or training code lives here. It needs the `course` extra: `pip install ".[course]"`.
"""

from cwvae_tf.course.diagrams import diagram
from cwvae_tf.course.display import check, show_source, table
from cwvae_tf.course.lesson import command, load, size, start, train
from cwvae_tf.course.widget import explorer

__all__ = ["check", "command", "diagram", "explorer", "load", "show_source", "size", "start", "table", "train"]
