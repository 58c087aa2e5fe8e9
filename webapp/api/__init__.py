"""The HTTP API for other people's programs. `app.py` puts it together; a name in it is never changed or removed."""

PREFIX = "/api/v1"
