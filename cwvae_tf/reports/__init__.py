"""Tables and spreadsheets for people to read. Nothing here imports Keras."""
