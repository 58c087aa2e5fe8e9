"""Formats of the data sets and metrics used in segmentation research."""
