"""Files that hold essays with their boundaries, one module a format. Each has `read`, `write` or both."""
