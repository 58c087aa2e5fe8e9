"""What a labelled corpus shows: how labels are used, how far annotators agree on each, and how it was made."""
