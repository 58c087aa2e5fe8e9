"""Segmenters that need no labelled essays: Transeg, C99 and TextTiling, and `auto`, which chooses a method."""
