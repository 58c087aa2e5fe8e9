"""The immutable values that all other code passes around: essays, segmentations, proposals and records."""
