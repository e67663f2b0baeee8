"""The run folder, a loaded run, and the questions that one can ask of it."""
