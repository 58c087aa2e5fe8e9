"""SegFormer, its decoding, training and checkpoints, and the unsupervised segmenters."""
