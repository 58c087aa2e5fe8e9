"""Explains SegFormer's inference: a caption for each step, and a figure of its attention."""
