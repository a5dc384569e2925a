"""Training the order model. Needs the `train` extra."""
