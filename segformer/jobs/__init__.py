"""Long-running tasks that use both the model and the database."""
