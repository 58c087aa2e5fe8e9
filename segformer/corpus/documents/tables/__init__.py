"""Tables with an essay or a sentence a row."""
