"""From text to a vector for each sentence: the sentence encoder, the reader, and their cache and download."""
