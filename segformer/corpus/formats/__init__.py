"""Files that hold essays with their boundaries, one module a format."""

DATA_CARD = "DATA_CARD.md"
LABELLING_CONFIG = "labelling-config.xml"
TYPE_SYSTEM = "TypeSystem.xml"
"""Exports put these beside the essays, and imports pass them over."""
DATA_CARD_OPENING = "Essays divided by topic. Exported from SegFormer Studio"
"""Tells the card from an essay whose file has such a name."""
