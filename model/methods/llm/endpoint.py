"""Which language model is used, and where it runs. Only the operator says so, through the environment."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from segformer.corpus.errors import MachineError

LLM = "llm"
EXAMPLES = 3
"""The most gold essays that a project sends along."""
URL, MODEL, KEY = "SEGFORMER_LLM_URL", "SEGFORMER_LLM_MODEL", "SEGFORMER_LLM_KEY"
TIMEOUT, AT_ONCE = "SEGFORMER_LLM_TIMEOUT", "SEGFORMER_LLM_AT_ONCE"
NOT_SET_UP = f"No language model is set up: the operator must set {URL} and {MODEL}."


class EndpointError(MachineError):
    """No essay can be segmented until the operator or the provider acts. The message holds neither key nor address."""


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    url: str = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    timeout: int = 300
    """The seconds to wait for one answer."""
    at_once: int = 4
    """How many requests may be under way."""

    @classmethod
    def from_environment(cls) -> Self:
        url, model, key = (_setting(name) for name in (URL, MODEL, KEY))
        if not (url and model):
            raise EndpointError(NOT_SET_UP)
        if not _host_of(url):
            raise EndpointError(f"{URL} must be an address that starts with http:// or https://.")
        if not (key.isascii() and key.isprintable()):
            raise EndpointError(f"{KEY} holds a character that no key has: copy it again.")
        timeout, at_once = _number(TIMEOUT, cls.timeout), _number(AT_ONCE, cls.at_once)
        return cls(url=url, model=model, key=key, timeout=timeout, at_once=at_once)


def is_set_up() -> bool:
    return bool(_setting(URL) and _setting(MODEL))


def where_text_goes() -> str:
    """Tells a person who is about to choose the method where their text will go. Show it, but never store it."""
    host = _host_of(_setting(URL))
    place = "on the machine that runs SegFormer Studio" if _is_loopback(host) else f"at {host or 'an invalid address'}"
    return f"{_setting(MODEL)} {place}, along with a project’s guidelines, labels and up to {EXAMPLES} gold essays"


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _number(name: str, default: int) -> int:
    text = _setting(name) or str(default)
    if not (text.isdecimal() and int(text) > 0):
        raise EndpointError(f"{name} must be a whole number above 0, but is {text!r}.")
    return int(text)


def _host_of(url: str) -> str | None:
    """None for an address that cannot be called."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.port != 0 and url.isprintable():
            return parts.hostname
    return None


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ip_address(host or "").is_loopback
    return False
