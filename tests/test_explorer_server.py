"""The explorer's server: who it answers, what it refuses, and how it treats the user's file."""

import json
import os
import random
import re
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from explorer_server import PROGRAM, Served

from sm213 import asm, cli
from sm213.explorer import documents, server

ROOT = Path(__file__).parent.parent


def test_it_listens_on_loopback_only(served):
    assert served.server.socket.getsockname()[0] == "127.0.0.1"


def test_the_page_needs_nothing_from_elsewhere(served):
    response, _ = served.send("GET", "/")
    assert "default-src 'none'; script-src 'self';" in response.headers["Content-Security-Policy"]
    for path in served.server.files:
        response, body = served.send("GET", path)
        assert response.status == 200
        assert set(re.findall(rb"https?://[\w.]+", body)) <= {b"http://www.w3.org"}
        assert not re.search(rb"innerHTML|insertAdjacentHTML|\beval\(", body)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Host": "127.0.0.1:1@example.test"},
        {"Host": ""},
        {"Host": "example.test", "Origin": "http://example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(served, file, headers):
    version = served.ask("open", document=served.file)["version"]
    body = json.dumps({"document": served.file, "text": "nop", "version": version})
    assert served.send("POST", "/api/save", body, headers)[0].status == 403
    assert served.send("GET", "/", None, headers)[0].status == 403
    assert file.read_text() == PROGRAM


def test_a_forwarded_port_is_answered(served):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert served.send("POST", "/api/hello", "{}", headers)[0].status == 200


def test_another_user_of_the_computer_is_refused(served, monkeypatch):
    def table(user, inode):
        return (
            "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt uid\n"
            "   0: 0100007F:2015 0100007F:C350 01 0:0 00:0 0  1000 0 11\n"
            f"   1: 0100007F:C350 0100007F:2015 01 0:0 00:0 0  {user} 0 {inode}\n"
        )

    cases = {(1000, 12): False, (0, 12): False, (1001, 12): True, (0, 0): True}
    assert {case: server.is_strangers(table(*case), 50000, 8213, 1000) for case in cases} == cases
    if sys.platform == "linux":
        monkeypatch.setattr(server, "is_strangers", lambda *_: True)
        with pytest.raises(ConnectionError):
            served.send("GET", "/")


def test_no_other_file_is_reached(served, file):
    secret = file.with_name("secret.h")
    secret.write_text("int hidden_word = ;")
    for path in ("/../server.py", "/%2e%2e/server.py", "/page/main.js", f"/{secret}", "/mine.s"):
        assert served.send("GET", path)[0].status == 404
    for name in (str(secret), "secret.h", "examples/../pyproject.toml", "file"):
        served.ask("open", 400, document=name)
    for header in (f'"{secret}"', f"<{secret}>", '"secret.h"', f"<{'../' * 20}{secret}>"):
        text = f"#include {header}\nint main(void) {{ return 0; }}"
        answer = served.ask("load", text=text, name=str(file.with_suffix(".c")), core="multicycle")
        assert answer["problems"] and "hidden_word" not in json.dumps(answer)
        assert answer["problems"][0]["file"] != str(secret)


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        ("{}", {"Content-Type": "text/plain"}, 415),
        ("", {"Content-Length": "-1"}, 411),
        ("", {"Content-Length": str(server.MAX_REQUEST_BYTES + 1)}, 413),
        (" " * (3 * server.MAX_REQUEST_BYTES), {}, 413),
        ("{", {}, 400),
        ("[]", {}, 400),
        ("[" * 100_000, {}, 400),
        (b"\xff\xfe\xfd", {}, 400),
    ],
    ids=range(8),
)
def test_a_bad_request_gets_a_reason(served, body, headers, status):
    response, answer = served.send("POST", "/api/hello", body, headers)
    assert response.status == status and "request" in json.loads(answer)["error"]


def test_no_field_can_make_the_server_fail(served):
    view = {"datapath": 1, "waves": 9, "signals": ["pc.value"], "stages": 9, "memory": 8}
    sound = {
        "load": {"text": PROGRAM, "name": "p.s", "core": "multicycle", "view": view},
        "move": {"how": "go", "cycle": 2, "points": {"lines": [1]}, "stop": {}, "view": view},
        "edit": {"address": 4, "register": 1, "value": "5"},
        "feed": {"input": "x"},
        "find": {"place": "8"},
        "draft": {"document": served.file, "text": "x", "base": "", "time": 1},
    }
    odd = [None, True, -1, 0, 1.5, 1 << 70, (1 << 20) - 1, "", "\ud800", "9" * 150, "*1", [[]], {}]

    def spoiled(fields, choose):
        key = choose(list(fields))
        inner = fields[key]
        deeper = isinstance(inner, dict) and inner and choose([True, False])
        return fields | {key: spoiled(inner, choose) if deeper else choose(odd)}

    served.load(PROGRAM)
    choose = random.Random(213).choice
    for name in [*sound] * 40:
        fields = spoiled(sound[name], choose) | {"tab": "t"}
        response, body = served.send("POST", f"/api/{name}", json.dumps(fields))
        assert response.status in (200, 400), (name, fields, body)


def test_only_save_writes_the_file_and_never_over_a_newer_one(served, file):
    version = served.ask("open", document=served.file)["version"]
    served.ask("draft", document=served.file, text="nop\n", base=version, time=1)
    served.load("nop\n")
    assert file.read_text() == PROGRAM

    saved = served.ask("save", document=served.file, text="nop\n", version=version)["version"]
    assert file.read_text() == "nop\n"
    before = file.stat()
    file.write_text("dec\n")  # of the same size, and seemingly as old
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert served.ask("save", document=served.file, text="x", version=saved)["version"] is None
    assert file.read_text() == "dec\n"


def test_an_example_is_never_overwritten(served):
    found = served.ask("open", document="examples/hello.s")
    served.ask("save", 400, document="examples/hello.s", text="x", version=found["version"])
    assert (ROOT / "examples" / "hello.s").read_text(encoding="utf-8") == found["text"]


def test_a_page_from_a_server_with_another_file_cannot_touch_this_one(served, tmp_path):
    other = tmp_path / "other" / "mine.s"
    other.parent.mkdir()
    other.write_text(PROGRAM)
    version = served.ask("open", document=served.file)["version"]
    with Served(tmp_path / "drafts", other) as second:
        second.ask("save", 400, document=served.file, text="x", version=version)
        second.ask("draft", 400, document=served.file, text="x", base=version, time=1)


def test_saving_keeps_the_files_habits(served, file):
    file.write_bytes(b"\xef\xbb\xbfnop\r\nhalt\r\n")
    found = served.ask("open", document=served.file)
    assert found["text"] == "nop\nhalt\n"
    served.ask("save", document=served.file, text="# é\nhalt\n", version=found["version"])
    assert file.read_bytes() == b"\xef\xbb\xbf# \xc3\xa9\r\nhalt\r\n"

    file.write_bytes(b"halt # \xe9\n")
    found = served.ask("open", document=served.file)
    answer = served.ask("save", 400, document=served.file, text="nop", version=found["version"])
    assert "not UTF-8" in answer["error"] and file.read_bytes() == b"halt # \xe9\n"


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:20], lambda _: b"", lambda _: b"[]", lambda d: d.replace(b"nop", b"not")],
)
def test_a_draft_outlasts_damage_to_one_copy(served, tmp_path, damage):
    served.ask("draft", document=served.file, text="nop\n", base="b", time=1)
    for which in (0, 1):
        copy = sorted((tmp_path / "drafts").glob("*.json"))[which]
        copy.write_bytes(damage(copy.read_bytes()))
        assert served.ask("open", document=served.file)["draft"]["text"] == "nop\n"

    for copy in (tmp_path / "drafts").glob("*.json"):
        copy.write_bytes(damage(copy.read_bytes()))
    found = served.ask("open", document=served.file)
    assert (found["draft"], found["text"]) == (None, PROGRAM)
    assert [Path(name).is_file() for name in found["damaged"]] == [True, True]


def test_an_image_opens_as_assembly_and_is_not_overwritten(tmp_path):
    program, image = asm.assemble(".pos 0x100\n" + PROGRAM, "p.s"), tmp_path / "p.machine"
    image.write_bytes(asm.encode_image(program, ".machine"))
    with Served(tmp_path, image) as served:
        found = served.ask("open", document=served.file)
    assert not found["writable"]
    assert asm.assemble(found["text"], found["name"]).segments() == program.segments()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("missing.s", None, "no such file"),
        ("big.s", b"#" * (documents.MAX_TEXT + 1), "up to 256 KiB"),
        ("wide.s", PROGRAM.encode("utf-16"), "UTF-16"),
        ("notes.txt", b"halt", "unknown kind of file"),
    ],
    ids=range(4),
)
def test_the_command_refuses_a_bad_file(tmp_path, capsys, name, data, cause):
    if data:
        (tmp_path / name).write_bytes(data)
    assert cli.main(["explore", str(tmp_path / name), "--no-browser"]) == 2
    assert cause in capsys.readouterr().err


def test_the_command_says_when_its_port_is_taken(served, capsys):
    assert cli.main(["explore", "--listen", str(served.port), "--no-browser"]) == 2
    assert f"cannot listen on port {served.port}" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_the_command_serves_until_interrupted(file):
    # A test run in the background would pass on that Ctrl-C is ignored.
    code = "import signal as s, sm213.cli as c; s.signal(s.SIGINT, s.default_int_handler); "
    command = [sys.executable, "-c", code + "raise SystemExit(c.main())", "explore", file]
    with subprocess.Popen([*command, "--listen", "0", "--no-browser"], stdout=-1, text=True) as run:
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(run.stdout.readline().strip()) as response:
                assert b"SM213 explorer" in response.read()
        finally:
            run.send_signal(signal.SIGINT)
    assert run.returncode == 0
