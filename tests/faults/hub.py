"""A stand-in for the Hugging Face Hub on this machine, which serves one encoder and can be closed or fail."""

import hashlib
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Hub:
    """It begins closed: its port refuses connections. `folder` is a snapshot, named after its commit."""

    def __init__(self, folder):
        self.files = {file.name: file for file in folder.iterdir() if file.is_file()}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.socket.bind(("127.0.0.1", 0))
        self._server.files, self._server.commit = self.files, folder.name
        self.failures = self._server.failures = []
        """A method and a status for each request that is to fail."""
        self.sent = self._server.sent = []
        """The size of each answer."""
        self._is_open = False
        self.url = f"http://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def open(self):
        self._server.socket.listen(socket.SOMAXCONN)
        self._is_open = True
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        if self._is_open:
            self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path, server = urlsplit(self.path).path, self.server
        name = path.rpartition("/")[2]
        status, body, headers = 200, b"", {"ETag": _tag(name), "X-Repo-Commit": server.commit}
        if server.failures and server.failures[0][0] == self.command:
            status = server.failures.pop(0)[1]
        elif "MiniLM" not in path:
            status, headers = 404, {"X-Error-Code": "RepoNotFound"}
        elif name not in server.files:
            status, headers = 404, {}
        else:
            body = server.files[name].read_bytes()
            if asked := self.headers["Range"]:
                status, body = 206, body[int(asked.removeprefix("bytes=").rstrip("-")) :]
        self.send_response(status)
        for header in {"Content-Length": len(body), **headers}.items():
            self.send_header(*header)
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        self.server.sent.append(len(body))
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _tag(name):
    return hashlib.sha1(name.encode()).hexdigest()
