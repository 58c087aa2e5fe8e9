"""Essays as marked-up text: TEI, and pages for reading."""
