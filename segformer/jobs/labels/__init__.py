"""The labels that the editor proposes, and the classifier that learns them while people work."""
