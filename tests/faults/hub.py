"""A stand-in for the Hugging Face Hub on this machine, which serves one encoder and can be closed or silent."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "c" * 40


class Hub:
    """It begins closed: its port refuses connections."""

    def __init__(self, folder):
        self.files = {file.name: file for file in folder.iterdir() if file.is_file()}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.socket.bind(("127.0.0.1", 0))
        self._server.files = self.files
        self._is_open = False
        self.url = f"http://127.0.0.1:{self._server.socket.getsockname()[1]}"

    def fall_silent(self):
        """Takes connections, and answers none."""
        self._server.socket.listen(socket.SOMAXCONN)

    def open(self):
        self.fall_silent()
        self._is_open = True
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        if self._is_open:
            self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path, files = urlsplit(self.path).path, self.server.files
        name = path.rpartition("/")[2]
        if "/resolve/" in path:
            body = files[name].read_bytes()
        elif "/tree/" in path:
            tree = [
                {"type": "file", "path": each, "size": files[each].stat().st_size, "oid": _tag(each)} for each in files
            ]
            body = json.dumps(tree).encode()
        else:
            body = json.dumps({"id": "encoder", "sha": COMMIT}).encode()
        self.send_response(200)
        for header in {"Content-Length": len(body), "ETag": _tag(name), "X-Repo-Commit": COMMIT}.items():
            self.send_header(*header)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


def _tag(name):
    return hashlib.sha1(name.encode()).hexdigest()
