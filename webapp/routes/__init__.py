"""One module a group of HTTP routes. Each declares `ROUTES`, which the server mounts."""
