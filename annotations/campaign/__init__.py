"""Annotation campaigns: members, assignments, queues, progress and judging."""
