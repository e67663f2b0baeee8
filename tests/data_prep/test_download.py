"""Downloads, against a server on this machine."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from data_prep import InputError, sources
from data_prep.download import Download

BODY = b"the 0.1 0.2\n" * 100
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path == "/missing.txt":
            return self.send_error(404)
        body = b"\n<!DOCTYPE html><p>Please sign in" if self.path == "/page.txt" else BODY
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + 500 * (self.path == "/cut.txt")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.paths = []
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


def offer(port, *names, sha256=None):
    sources.SOURCES["glove"] = sources.Source(tuple(Download(f"http://127.0.0.1:{port}/{n}", sha256) for n in names))


def test_a_file_is_fetched_once_with_a_progress_bar(server, capsys):
    offer(server.server_port, "good.txt", sha256=SHA256)
    assert (sources.locate("glove") / "good.txt").read_bytes() == BODY
    sources.locate("glove")
    assert server.paths == ["/good.txt"]
    assert "100%" in capsys.readouterr().err


def test_cwvae_data_comes_before_any_download(server, data_folder):
    offer(server.server_port, "good.txt")
    (data_folder / "glove").mkdir()
    (data_folder / "glove/mine.txt").write_bytes(BODY)
    assert (sources.locate("glove"), server.paths) == (data_folder / "glove", [])


@pytest.mark.parametrize(
    ("name", "sha256", "cause"),
    [
        ("missing.txt", None, "404"),
        ("page.txt", None, "web page"),
        ("cut.txt", None, "cut off"),
        ("good.txt", "0" * 64, "checksum"),
        ("good.zip", None, "damaged"),
    ],
)
def test_a_failed_download_says_why_and_leaves_nothing(server, tmp_path, name, sha256, cause):
    offer(server.server_port, name, sha256=sha256)
    with pytest.raises(InputError, match=cause) as error:
        sources.locate("glove")
    assert f"get {name} yourself and put that in {tmp_path / 'cache/glove'}" in str(error.value)
    assert list((tmp_path / "cache").rglob("*")) == []


def test_no_connection():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        offer(unused.getsockname()[1], "good.txt")
        with pytest.raises(InputError, match="no connection"):
            sources.locate("glove")


def test_a_half_fetched_corpus_is_completed(server):
    offer(server.server_port, "good.txt", "missing.txt")
    with pytest.raises(InputError):
        sources.locate("glove")
    offer(server.server_port, "good.txt", "other.txt")
    assert sorted(path.name for path in sources.locate("glove").iterdir()) == ["good.txt", "other.txt"]
    assert server.paths.count("/good.txt") == 1


def test_a_misspelt_data_folder_is_not_passed_over(monkeypatch):
    monkeypatch.setenv("CWVAE_DATA", "no/such/folder")
    with pytest.raises(InputError, match="CWVAE_DATA"):
        sources.locate("glove")
