import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest
from helpers import study_of, third_party

from repro.config.resolve import build
from repro.data.sources import fetch
from repro.errors import InputError

CONTENT = b"a,b\n1,2\n"
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def refusals():
    """The statuses that the server gives before it serves anything."""
    return []


@pytest.fixture
def url(tmp_path, monkeypatch, refusals):
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            self.send_error(refusals.pop()) if refusals else super().do_GET()

    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    (tmp_path / "served.csv").write_bytes(CONTENT)
    monkeypatch.setenv("REPRO_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/served.csv"
        server.shutdown()


def test_a_download_logs_nothing(url, caplog, monkeypatch):
    monkeypatch.setattr(pooch.get_logger(), "handlers", [caplog.handler])
    fetch("t.csv", url, CHECKSUM)
    assert not caplog.records


def test_downloads_once(url, tmp_path):
    assert fetch("t.csv", url, CHECKSUM).read_bytes() == CONTENT
    (tmp_path / "served.csv").unlink()
    assert fetch("t.csv", url, CHECKSUM) == tmp_path / "data" / "t.csv"


@pytest.mark.parametrize(
    ("ending", "checksum", "cause"), [("x", CHECKSUM, "answered 404"), ("", "0" * 64, "checksum")]
)
def test_a_failed_download_says_which_file_to_put_where(url, tmp_path, ending, checksum, cause):
    with pytest.raises(InputError, match=cause) as error:
        fetch("t.csv", url + ending, checksum)
    assert str(tmp_path / "data" / "t.csv") in str(error.value) and url in str(error.value)


def test_a_busy_server_is_asked_again_and_colleagues_can_read_the_file(url, refusals):
    refusals += [503, 503]
    path = fetch("t.csv", url, CHECKSUM)
    assert path.read_bytes() == CONTENT and path.stat().st_mode & 0o044 == 0o044
    refusals += [503] * 3
    with pytest.raises(InputError, match="answered 503 Service Unavailable") as error:
        fetch("other.csv", url, CHECKSUM)
    assert "offline" not in str(error.value) and not refusals


def test_a_folder_that_cannot_be_made_is_not_blamed_on_the_network(url, tmp_path, monkeypatch):
    monkeypatch.setenv("REPRO_DATA_DIR", str(tmp_path / "served.csv/below"))
    with pytest.raises(InputError, match="cannot be written to"):
        fetch("t.csv", url, CHECKSUM)


def test_an_edited_copy_is_refused_and_kept(url):
    path = fetch("t.csv", url, CHECKSUM)
    path.write_text("mine")
    with pytest.raises(InputError, match="wrong checksum"):
        fetch("t.csv", url, CHECKSUM)
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "rows", "groups", "inputs"),
    [("mk_mortar", 231, 65, 5), ("clay_cc", 1243, 13, 4), ("boxcrete", 709, 159, 10)],
)
def test_third_party_tables(name, rows, groups, inputs, monkeypatch):
    third_party("data/boxcrete.csv")
    monkeypatch.setenv("REPRO_DATA_DIR", str(third_party("data")))
    study, data = build({"dataset": name})
    assert (len(data.table), len(set(data.table.groups)), len(data.table.inputs)) == (
        rows,
        groups,
        inputs,
    )
    assert study.provenance == "related"
    assert study_of("paper=soil", f"dataset={name}").protocol == "fair"
