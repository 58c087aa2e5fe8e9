"""The pages for import, export and backup."""
