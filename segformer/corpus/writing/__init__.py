"""Writes records in any format: to a file, a folder or a ZIP archive, whole or not at all."""
