import hashlib
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from hiddencause.datasets import download
from hiddencause.datasets.download import MissingData, Source
from hiddencause.datasets.real_index import SOURCES
from hiddencause.datasets.real_tables import real_table

CONTENT = b"gene\t1\t2\n"


@pytest.fixture
def served(tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    (folder / "genes.txt").write_bytes(CONTENT)
    return folder


@pytest.fixture
def source(served, tmp_path, monkeypatch):
    monkeypatch.delenv("HIDDENCAUSE_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "user_cache_path", lambda name: tmp_path / "cache")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    yield Source("test", address, {"genes.txt": hashlib.sha256(CONTENT).hexdigest()})
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once(source, served):
    assert [path.read_bytes() for path in source.fetch_all()] == [CONTENT]
    (served / "genes.txt").unlink()
    assert source.fetch("genes.txt").read_bytes() == CONTENT


def test_a_damaged_copy_is_replaced(source):
    source.fetch("genes.txt").write_bytes(b"half")
    assert source.fetch("genes.txt").read_bytes() == CONTENT


def test_a_changed_file_is_refused_and_not_kept(source, served, tmp_path):
    (served / "genes.txt").write_bytes(b"other")
    with pytest.raises(MissingData, match="SHA-256"):
        source.fetch("genes.txt")
    assert not list((tmp_path / "cache").rglob("*.txt"))


def test_a_vanished_file_says_what_to_do(source, served):
    (served / "genes.txt").unlink()
    with pytest.raises(MissingData, match="Save genes.txt from http.*HIDDENCAUSE_DATA"):
        source.fetch("genes.txt")


def test_a_silent_server_is_given_up(source, monkeypatch):
    monkeypatch.setattr(download, "_TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        stalled = replace(source, address=f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(MissingData, match="Timeout"):
            stalled.fetch("genes.txt")


def test_a_named_folder_replaces_the_download_and_is_checked(source, tmp_path, monkeypatch):
    monkeypatch.setenv("HIDDENCAUSE_DATA", str(tmp_path))
    with pytest.raises(MissingData, match="does not exist"):
        source.fetch("genes.txt")
    (tmp_path / "genes.txt").write_bytes(b"other")
    with pytest.raises(MissingData, match="not the published file"):
        source.fetch("genes.txt")
    (tmp_path / "genes.txt").write_bytes(CONTENT)
    assert source.fetch("genes.txt") == tmp_path / "genes.txt"


def test_files_may_lie_in_a_subfolder(source, served, tmp_path, monkeypatch):
    monkeypatch.setenv("HIDDENCAUSE_DATA", str(tmp_path))
    assert replace(source, subfolder="served").fetch("genes.txt") == served / "genes.txt"
    with pytest.raises(MissingData, match="subfolder real"):
        replace(source, subfolder="real").fetch("genes.txt")


def test_a_real_table_is_downloaded(source, served, monkeypatch):
    content = b"rownames,read,write,math,science,socst\n7,1,2,3,,5\n8,,,,,\n"
    (served / "hsb2.csv").write_bytes(content)
    checksums = {"hsb2.csv": hashlib.sha256(content).hexdigest()}
    local = replace(SOURCES["hsb2.csv"], address=source.address, checksums=checksums)
    monkeypatch.setitem(SOURCES, "hsb2.csv", local)
    assert real_table("school").table.fillna(0).to_numpy().tolist() == [[1, 2, 3, 0, 5]]
