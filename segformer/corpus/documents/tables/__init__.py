"""Readers for tables with one essay or one sentence per row."""
