"""Extracts paragraphs from PDF files."""
