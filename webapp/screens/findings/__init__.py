"""The pages beside the library: a project's segments, and what they show."""
