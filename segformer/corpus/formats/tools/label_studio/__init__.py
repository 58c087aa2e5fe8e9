"""Label Studio's tasks: as JSON, JSON-MIN or CSV."""
