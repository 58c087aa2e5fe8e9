"""The database: projects, people, essays, edits, reviews and migrations."""
