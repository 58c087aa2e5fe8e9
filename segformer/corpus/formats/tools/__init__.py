"""The files of other annotation and NLP tools."""
