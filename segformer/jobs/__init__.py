"""Long work that joins the model and the database."""
