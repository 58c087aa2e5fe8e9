"""The documents of word processors."""
