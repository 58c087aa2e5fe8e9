"""Readers for documents such as Word, PDF and CSV. Each format has one module with a `read` function."""
