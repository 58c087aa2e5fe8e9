"""Files that hold essays as people write them, one module a format. Each has `read`."""
