import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from benchmarks_seg.tasks import vessels as sets


@pytest.fixture
def served(drawn, tmp_path, monkeypatch):
    """The archive that a loopback server offers as STARE."""
    archive = tmp_path / "served/stare.tar"
    shutil.make_archive(archive.with_suffix(""), "tar", drawn.stare(tmp_path / "unpacked"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=archive.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}/stare.tar"
        downloads = {address: hashlib.sha256(archive.read_bytes()).hexdigest()}
        monkeypatch.setitem(vars(sets.STARE), "downloads", downloads)
        yield archive
        server.shutdown()


def test_download_can_be_scored_and_is_not_fetched_twice(served, cli, tmp_path):
    assert cli("download", "stare", "--data", tmp_path / "data").exit_code == 0
    scored = cli("score", tmp_path / "unpacked/labels-ah", "--dataset", "stare", "--data", tmp_path / "data")
    assert "STARE, inside the field of view" in scored.stdout
    served.unlink()
    assert cli("download", "stare", "--data", tmp_path / "data").exit_code == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b"other"), "wrong checksum"),
        (lambda path: path.unlink(), "not be fetched"),
    ],
)
def test_failed_download_leaves_no_file(served, cli, tmp_path, spoil, message):
    spoil(served)
    result = cli("download", "stare", "--data", tmp_path / "data")
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list((tmp_path / "data/STARE").iterdir())


def test_download_keeps_a_different_file_of_the_same_name(served, refusal, tmp_path):
    mine = tmp_path / "data/STARE/stare.tar"
    mine.parent.mkdir(parents=True)
    mine.write_bytes(b"mine")
    assert "not the published file" in refusal("download", "stare", "--data", tmp_path / "data")
    assert mine.read_bytes() == b"mine"
