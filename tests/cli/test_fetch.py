import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from placeopt.cli.fetch import fetch
from placeopt.evaluators.glove import Glove
from placeopt.evaluators.vectors_fetch import fetch_glove
from placeopt.optimizer import PlaceoptError

buffer = io.BytesIO()
with zipfile.ZipFile(buffer, "w") as archive:
    archive.writestr("glove.840B.300d.txt", "light 1 0\non 0 1\n")
ZIP = buffer.getvalue()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        body = {"/good": ZIP, "/cut": ZIP[:30], "/page": b"<html>".ljust(len(ZIP))}.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(ZIP)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("PLACEOPT_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_glove_asks_for_a_fetch_and_then_finds_it(mirror):
    with pytest.raises(PlaceoptError, match=r"placeopt fetch glove.*--vectors"):
        Glove()
    result = CliRunner().invoke(fetch, ["glove", "--url", f"{mirror}/good"])
    assert (result.exit_code, result.stdout) == (0, "")
    assert Glove().fitness(["light", "light on"], []).score([[0, 1]]) == pytest.approx([0.5**0.5])


def test_reports_progress_and_downloads_once(mirror):
    calls = []
    for _ in range(2):
        fetch_glove(f"{mirror}/good", lambda *call: calls.append(call))
    assert calls == [(len(ZIP), len(ZIP))]


@pytest.mark.parametrize(("path", "message"), [("cut", "broke off"), ("page", "not give a zip"), ("gone", "404")])
def test_a_failed_download_keeps_the_earlier_one(mirror, tmp_path, path, message):
    earlier = fetch_glove(f"{mirror}/good")
    with pytest.raises(PlaceoptError, match=message):
        fetch_glove(f"{mirror}/{path}", force=True)
    assert earlier.read_bytes() == ZIP
    assert not list(tmp_path.glob("*.part"))
