"""Key phrases and signpost words, which describe what a segment is about."""
