"""The library: its list of essays, its filters, and the actions on an essay or a selection."""
