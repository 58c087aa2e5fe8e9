"""A lab's set-up on this machine: the Procfile under honcho, behind nginx with the configuration of the manual."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.jobs.waiting import eventually

ROOT = Path(__file__).parent.parent.parent
_NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    include site.conf;
}
"""


def program(name):
    found = shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), os.defpath, "/usr/sbin"]))
    if not (found := found or shutil.which(name)):
        give_up = pytest.fail if os.environ.get("SEGFORMER_TEST_POSTGRES") == "required" else pytest.skip
        give_up(f"{name} is not installed.")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class _Process:
    def __init__(self, folder, command, **options):
        self.folder = folder
        with (folder / "output.log").open("w") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return "".join(file.read_text() for file in sorted(self.folder.glob("*.log")))

    def wait_until_healthy(self):
        def is_healthy():
            assert self.process.poll() is None, self.log
            try:
                return httpx.get(f"{self.url}/health", verify=False).is_success
            except httpx.TransportError:
                return False

        eventually(is_healthy)

    def stop(self):
        self.process.terminate()
        return self.process.wait()


class Host(_Process):
    """`honcho start` with these process types, and with an empty data folder of its own."""

    def __init__(self, folder, database_url, *kinds):
        folder.mkdir()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/studio"
        self.home = folder / "home"
        settings = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PORT": str(self.port),
            "DATABASE_URL": database_url,
            "SEGFORMER_HOME": str(self.home),
            "SEGFORMER_LISTEN": "127.0.0.1",
            "SEGFORMER_HOSTS": "lab.example.org",
            "SEGFORMER_BASE_PATH": "/studio",
            "PYTHONUNBUFFERED": "1",
        }
        command = [program("honcho"), "--procfile", ROOT / "Procfile", "start", *kinds]
        super().__init__(folder, command, cwd=folder, env={**os.environ, **settings})


class Nginx(_Process):
    """With a certificate that it signed itself."""

    def __init__(self, folder, first, second):
        folder.mkdir()
        port = free_port()
        self.url = f"https://127.0.0.1:{port}/studio"
        certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
        subprocess.run([program("openssl"), *certificate.split()], cwd=folder, capture_output=True, check=True)
        site = (ROOT / "docs" / "nginx.conf").read_text()
        for theirs, ours in {
            ":5000;": f":{first.port};",
            ":5001;": f":{second.port};",
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/segformer": str(folder),
            "/var/log/nginx": str(folder),
        }.items():
            site = site.replace(theirs, ours)
        (folder / "site.conf").write_text(site)
        (folder / "nginx.conf").write_text(_NGINX)
        super().__init__(folder, [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
