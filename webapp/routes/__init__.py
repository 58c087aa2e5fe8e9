"""The HTTP routes, one module for each group. Each declares `ROUTES`, which the server mounts."""
