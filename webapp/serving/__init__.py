"""Middleware and other plumbing that requests pass before they reach a page or a route."""
