"""The simulated annotator and the experiments of the paper."""
