"""Converts between our user names and Label Studio's email addresses or user numbers."""

import re
from urllib.parse import quote, unquote

_NO_DOMAIN = "@segformer.invalid"
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


def email_of(name: str) -> str:
    """A name that is not an email address gets one in the reserved `.invalid` domain."""
    return name if _ADDRESS.fullmatch(name) else quote(name, safe="") + _NO_DOMAIN


def name_of(user: object) -> str | None:
    if isinstance(user, dict):
        user = user.get("email") or user.get("username") or user.get("id")
    name = "" if user is None else str(user).strip()
    if number := re.fullmatch(r"(\d+)(?:\.0)?", name):  # In a column with an empty cell, pandas writes 1 as 1.0.
        return f"label-studio-{number[1]}"
    return unquote(name.removesuffix(_NO_DOMAIN)) if name.endswith(_NO_DOMAIN) else name or None
