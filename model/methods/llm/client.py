"""One request to the endpoint, and what each of its faults means.

The `openai` library repeats a request after a timeout, a 429 or a 5xx, and waits as `Retry-After` says. A server's own
words are never passed on, because they may quote the essay, the key or the address.
"""

import re
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import openai

from segformer.model.methods.llm.endpoint import KEY, MODEL, TIMEOUT, URL, Endpoint, EndpointError
from segformer.model.methods.llm.prompt import Message

RETRIES = 4
FAILURES_IN_A_ROW = 5
"""After so many timeouts or server errors, the fault is the server's and not an essay's."""
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|maximum (model|context) length|too many (input )?tokens"
    r"|(prompt|input|request) (is )?too (long|large)|input token count",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"content[ _](filter|policy|management)", re.IGNORECASE)
_ABOUT_SCHEMAS = re.compile(r"response_format|schema|grammar", re.IGNORECASE)
_REFUSED = "the language model refused to answer"


class NoAnswerError(Exception):
    """The model gave nothing usable for this essay. It may well do so for the next."""


class TooLongError(Exception):
    """The question does not fit the model's context, or the answer was cut off."""


class Client:
    """Threads may share one. It remembers which parts of a request its server does not take."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        self._unsupported: set[str] = set()
        self._failures = 0
        self._turns = threading.Semaphore(endpoint.at_once)
        # Whatever OPENAI_API_KEY and its like hold is meant for another server.
        key = endpoint.key or "none"
        headers: dict[str, Any] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        self._openai = openai.OpenAI(
            base_url=endpoint.url,
            api_key=key,
            default_headers={"Authorization": f"Bearer {key}", **headers},
            timeout=openai.Timeout(endpoint.timeout, connect=10),
            max_retries=RETRIES,
            # A redirect would take the text to another host than the one that the page names.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, messages: Sequence[Message], schema: dict[str, Any]) -> str:
        """The text of the answer. If the server rejects the schema or the temperature, it is asked again without."""
        answer_format = {"type": "json_schema", "json_schema": {"name": "segments", "strict": True, "schema": schema}}
        wishes = {"temperature": 0, "response_format": answer_format}
        sent: dict[str, Any] = {name: wish for name, wish in wishes.items() if name not in self._unsupported}
        while True:
            try:
                text = self._complete(messages, sent)
            except openai.APIStatusError as error:
                if (rejected := _rejected_part(error, sent)) is None:
                    failing = f"the language model's server failed (HTTP {error.status_code})"
                    raise _explained(error) or self._failure(failing) from None
                del sent[rejected]
            else:
                self._unsupported |= wishes.keys() - sent.keys()
                return text

    def _failure(self, cause: str) -> Exception:
        self._failures += 1
        if self._failures < FAILURES_IN_A_ROW:
            return NoAnswerError(cause)
        return EndpointError(f"The run was stopped after {FAILURES_IN_A_ROW} failures in a row. In the last, {cause}.")

    def _complete(self, messages: Any, wishes: dict[str, Any]) -> str:
        try:
            with self._turns:
                completion = self._openai.chat.completions.create(model=self._model, messages=messages, **wishes)
            choice = completion.choices[0]
            text, refusal, ending = choice.message.content or "", choice.message.refusal, choice.finish_reason
        except openai.APIConnectionError as error:
            if isinstance(error, openai.APITimeoutError) and type(error.__cause__).__name__ != "ConnectTimeout":
                raise self._failure(f"the language model did not answer in time (see {TIMEOUT})") from None
            raise EndpointError(f"The language model cannot be reached: check that it runs, and {URL}.") from None
        except (AttributeError, LookupError, TypeError, ValueError):  # The library does not check a response.
            raise EndpointError(f"The server at {URL} does not answer as an OpenAI-compatible one does.") from None
        self._failures = 0
        if refusal or ending == "content_filter":
            raise NoAnswerError(_REFUSED)
        if ending == "length":
            raise TooLongError
        return text if isinstance(text, str) else ""


@lru_cache(maxsize=1)
def client_for(endpoint: Endpoint) -> Client:
    """One for the process, so that all its pages and jobs together keep to `at_once`."""
    return Client(endpoint)


def _rejected_part(error: openai.APIStatusError, sent: dict[str, Any]) -> str | None:
    """What to try without. Servers reject a schema in many words, so it is blamed for any unexplained bad request."""
    words, is_bad_request = error.message, error.status_code in (400, 422)
    if _TOO_LONG.search(words) or _FILTERED.search(words):
        return None
    if "temperature" in sent and is_bad_request and "temperature" in words and not _ABOUT_SCHEMAS.search(words):
        return "temperature"
    if "response_format" in sent and (is_bad_request or (error.status_code >= 500 and _ABOUT_SCHEMAS.search(words))):
        return "response_format"
    return None


def _explained(error: openai.APIStatusError) -> Exception | None:
    """None for a fault inside the server."""
    status = error.status_code
    if status in (402, 429):
        return EndpointError("The language model's rate limit or quota is used up: try again later.")
    if status == 413 or _TOO_LONG.search(error.message):
        return TooLongError()
    if _FILTERED.search(error.message):
        return NoAnswerError(_REFUSED)
    if status in (401, 403):
        return EndpointError(f"The language model's server does not accept the key: check {KEY}.")
    if status >= 500:
        return None
    return EndpointError(
        f"The language model's server rejects the request (HTTP {status}): check {MODEL}, and {URL}, which usually "
        "ends in /v1."
    )
