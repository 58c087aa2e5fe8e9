"""The editor's storage: opening an essay, saving edits, proposals, validation and gold."""
