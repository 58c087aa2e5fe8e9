"""The real `segformer serve` in a process of its own."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path


class Server:
    def __init__(self, home, *flags, **environment):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.flags = flags
        inherited = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.environment = {**inherited, "SEGFORMER_HOME": str(home), **environment}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = self.home.with_name(f"{self.home.name}.log")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return self.log_path.read_text()

    def start(self):
        self.log_path.touch()
        self.process = self.launch("serve", "--port", str(self.port), *self.flags)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=30).close()
                return
            except OSError:
                time.sleep(0.02)
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.log}")

    def launch(self, *arguments):
        with self.log_path.open("a") as log:
            command = [sys.executable, "-m", "segformer", *arguments]
            return subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)

    def kill(self):
        """Ends the server as a power cut would, with no chance to tidy up."""
        self.process.kill()
        self.process.wait()

    def run(self, *arguments):
        """Runs another `segformer` command on the same data, and gives its output."""
        command = [sys.executable, "-m", "segformer", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout
