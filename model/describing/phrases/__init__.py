"""The words that say what a segment is about."""
