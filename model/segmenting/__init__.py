"""What every method shares: the options, the body of an essay, levels and size limits."""
