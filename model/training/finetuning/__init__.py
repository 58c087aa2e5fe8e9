"""Fine-tunes a trained model on a few corrected essays, and tests whether that helped."""
