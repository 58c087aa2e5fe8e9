"""Training SegFormer: examples, recipes, the loop, validation, and writing the checkpoint."""
