"""Teaching a trained model from a few corrected essays, and telling whether that helped."""
