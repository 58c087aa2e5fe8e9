"""Widgets and other parts that several pages use."""
