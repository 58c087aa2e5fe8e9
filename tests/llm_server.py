"""A stand-in for an OpenAI-compatible server, on loopback. It starts a segment at each sentence with "Entry"."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import pytest

KEY = "sk-test-key"


@dataclass
class Reply:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def said(content, ending="stop", refusal=None):
    text = content if content is None or isinstance(content, str) else json.dumps({"segments": content})
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Reply({"choices": [{"index": 0, "finish_reason": ending, "message": message}]})


def failed(status, message="", **headers):
    return Reply({"error": {"message": message}}, status, headers or {"retry-after-ms": "1"})


def sentences_in(request):
    return re.findall(r"^\[\d+\] (.*)$", request["messages"][-1]["content"], re.MULTILINE)


def at_entries(request):
    starts = [number for number, sentence in enumerate(sentences_in(request), 1) if "Entry" in sentence]
    return said([{"start": start, "title": "An entry", "label": "food"} for start in starts])


class LanguageModel(ThreadingHTTPServer):
    """It gives the replies in `script` first, and then whatever `answer` makes of a request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.headers, self.script, self.answer = [], [], [], at_entries
        # A model of its own name, so that no test finds the kept answers of another.
        self.model = f"mock-{uuid4().hex[:6]}"
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.environment = {"SEGFORMER_LLM_URL": self.url, "SEGFORMER_LLM_MODEL": self.model, "SEGFORMER_LLM_KEY": KEY}

    @property
    def text_received(self):
        return "\n".join(message["content"] for request in self.requests for message in request["messages"])

    def handle_error(self, request, client_address):
        """A client that has timed out is gone when its answer comes."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        reply = self.server.script.pop(0) if self.server.script else self.server.answer(request)
        body = json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def llm(monkeypatch):
    """The running mock, set up as the language model."""
    with LanguageModel() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("segformer.model.methods.registry._allows_remote", True)
        yield server
        server.shutdown()
