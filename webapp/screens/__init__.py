"""One module a page. Each declares a `SCREEN`, which puts it in the navigation."""
