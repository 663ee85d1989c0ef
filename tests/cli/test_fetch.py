"""`dsv fetch`, always against a mirror on the loopback interface."""

import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from conftest import DSV, dsv, launch, published_model

NAME = "yolo-fastest"
WEIGHTS = "yolo-fastest-1.1_body.weights"
LINE = f"videotestsrc num-buffers=1 ! dsvdetect detector={NAME} ! fakesink"


class Mirror(BaseHTTPRequestHandler):
    """The first part of the path says how it behaves."""

    def do_GET(self):
        _, manner, rest = self.path.split("/", 2)
        self.server.requests.append(self.path)
        found = list(self.server.models.glob(f"*/{Path(rest).name}"))
        if manner == "absent" or not found:
            return self.send_error(404)
        if manner in ("moved", "circular"):
            self.send_response(302)
            self.send_header("Location", f"/{'good' if manner == 'moved' else manner}/{rest}")
            return self.end_headers()
        body = found[0].read_bytes()
        self.send_response(200)
        if manner not in ("long", "short"):
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        changed = {"cut": body[:999], "short": body[:999], "long": body + b"x", "wrong": body[::-1]}
        return self.wfile.write(changed.get(manner, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.models = published_model(NAME).parent
        server.requests = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.chdir(tmp_path)
        monkeypatch.delenv("DSV_MODEL_PATH")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("DSV_MODEL_MIRROR", f"{server.url}/good/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def cached():
    return sorted(path.name for path in Path("dsv").rglob("*") if path.is_file())


def state(name=NAME):
    lines = dsv("list").stdout.splitlines()
    return next(line.split()[1] for line in lines if line.startswith(f"  {name} "))


def test_a_missing_model_is_fetched_once_and_repaired(mirror):
    assert f"`dsv fetch {NAME}`" in launch(LINE, ok=False).stderr
    assert (state(), state("hog"), mirror.requests) == ("missing", "ready", [])

    done = dsv("fetch", NAME)
    assert "public domain" in done.stdout
    assert "100%" in done.stderr
    assert mirror.requests[0].startswith("/good/dog-qiuqiu/Yolo-Fastest/96a2900d")
    assert state() == "ready"
    launch(LINE)
    assert "already" in dsv("fetch", NAME).stdout
    assert len(mirror.requests) == 2

    os.truncate(f"dsv/models/{NAME}/{WEIGHTS}", 1000)
    assert state() == "damaged"
    assert f"{WEIGHTS} is damaged" in launch(LINE, ok=False).stderr
    dsv("fetch", NAME, "--mirror", f"{mirror.url}/moved")
    assert state() == "ready"


@pytest.mark.parametrize(
    ("manner", "cause"),
    [
        ("cut", "remaining"),
        ("short", "ends after 999"),
        ("long", "longer than"),
        ("wrong", "checksum"),
        ("absent", "404"),
        ("circular", "redirects"),
    ],
)
def test_a_bad_download_leaves_nothing(mirror, manner, cause):
    assert cause in dsv("fetch", NAME, "--mirror", f"{mirror.url}/{manner}", ok=False).stderr
    assert cached() == []


@pytest.mark.usefixtures("mirror")
def test_no_network_and_no_password_in_the_error():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{deaf.getsockname()[1]}"
        said = dsv("fetch", NAME, "--mirror", f"http://me:secret@{host}", ok=False).stderr
    assert f"cannot download http://me:***@{host}/" in said
    assert "secret" not in said


@pytest.mark.usefixtures("mirror")
def test_two_at_once_get_all():
    both = [subprocess.Popen([DSV, "fetch", "--all"], stderr=subprocess.DEVNULL) for _ in "12"]
    assert [process.wait() for process in both] == [0, 0]
    assert " missing  " not in dsv("list").stdout
    assert not [name for name in cached() if name.startswith(".")]


def test_names_are_checked_before_any_download(mirror):
    assert "no published model" in dsv("fetch", NAME, "hog", ok=False).stderr
    assert "choose from" in dsv("fetch", "yolo", ok=False).stderr
    assert dsv("fetch", ok=False).returncode == 2
    assert mirror.requests == []


def test_the_model_path_comes_before_the_cache(mirror, monkeypatch):
    monkeypatch.setenv("DSV_MODEL_PATH", f"nowhere::{mirror.models}")
    assert state() == "ready"
    dsv("fetch", NAME)
    Path(f"own/{NAME}").mkdir(parents=True)
    Path(f"own/{NAME}/{WEIGHTS}").write_text("other")
    monkeypatch.setenv("DSV_MODEL_PATH", "own")
    assert f"own/{NAME}/{WEIGHTS} is damaged" in launch(LINE, ok=False).stderr
