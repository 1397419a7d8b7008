"""Training the expert: `python -m bench.train_expert`."""
