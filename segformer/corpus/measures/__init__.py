"""Scores of segmentations, and agreement between people."""
