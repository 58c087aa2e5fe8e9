"""The public HTTP API, assembled in `app.py`. Its routes and fields are never renamed or removed."""

PREFIX = "/api/v1"
