"""Proposes a label for each segment: from essays that people labelled, or from the labels' descriptions."""
