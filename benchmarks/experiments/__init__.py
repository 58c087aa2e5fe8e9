"""Measures how good the segmentations are, for docs/experiments.md and the model cards."""
