import os
import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

import nearset


def is_serving(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


def test_closing_stops_the_server(tmp_path):
    with nearset.local(tmp_path) as client:
        assert is_serving(client.url)
    assert not is_serving(client.url)
    with pytest.raises(nearset.UnreachableError, match="closed"):
        client.collections()


def test_a_collection_keeps_its_server(tmp_path, home):
    client = nearset.local(tmp_path)
    url, photos = client.url, client.index("test", home / "pets/test")
    del client
    assert photos.summary().images == 9
    del photos
    assert not is_serving(url)


def test_the_server_ends_with_a_killed_python(tmp_path):
    program = """
import nearset, os, sys
client = nearset.local(sys.argv[1])
if not hasattr(os, "fork") or os.fork() == 0:  # a pool's worker outlives its parent
    print(client.url, flush=True)
sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], text=True, **pipes) as python:
        url = python.stdout.readline().strip()
        assert is_serving(url)
        python.kill()
        deadline = time.monotonic() + 60
        while is_serving(url):
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.mark.skipif(os.name != "posix", reason="needs fork and process groups")
def test_the_server_outlives_a_fork_and_an_interrupt(tmp_path):
    program = f"""
import nearset, os, sys, time
client = nearset.local(sys.argv[1])
if os.fork() == 0:
    sys.exit()
os.wait()
try:
    os.killpg(0, {signal.SIGINT})
    time.sleep(60)
except KeyboardInterrupt:
    assert client.collections() == []
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True, start_new_session=True)


def test_shared_settings_do_not_reach_it(tmp_path, monkeypatch):
    monkeypatch.setenv("NEARSET_REDIS", "not a URL")
    monkeypatch.setenv("NEARSET_READ_TOKEN", "shared")
    with nearset.local(tmp_path) as client:
        assert client.collections() == []
        with nearset.Client(client.url, token="shared") as stranger, pytest.raises(nearset.DeniedError):
            stranger.collections()


def test_a_failed_start_says_why(tmp_path):
    with pytest.raises(nearset.UnreachableError, match="memory"):
        nearset.local(tmp_path, memory="plenty")
