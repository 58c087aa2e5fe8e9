"""Readers and writers for formats that hold essays with their boundaries."""

DATA_CARD = "DATA_CARD.md"
LABELLING_CONFIG = "labelling-config.xml"
TYPE_SYSTEM = "TypeSystem.xml"
"""Exports write these files beside the essays, and imports skip them."""
DATA_CARD_OPENING = "Essays divided by topic. Exported from SegFormer Studio"
"""Distinguishes the data card from an essay with the same file name."""
