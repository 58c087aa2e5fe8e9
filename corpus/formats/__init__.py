"""Files that hold essays with their boundaries, one module a format."""

DATA_CARD = "DATA_CARD.md"
LABELLING_CONFIG = "labelling-config.xml"
"""Exports put these beside the essays, and imports pass them over."""
