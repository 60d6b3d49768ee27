"""What only a real server shows: its parser, its threads and its sockets."""

import asyncio
import socket
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import aiohttp
import pytest
import requests
from django.conf import settings

from webapp.guards import limits


def connect(server):
    return socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=20)


def posting(length):
    return f"POST /console/login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n"


def socket_opens(url, origin, **headers):
    async def attempt():
        async with aiohttp.ClientSession() as http:
            try:
                await (await http.ws_connect(url, origin=origin, headers=headers)).close()
            except aiohttp.WSServerHandshakeError as error:
                assert error.status == 403
                return False
        return True

    return asyncio.run(attempt())


def test_slow_senders_hold_no_page_thread(server):
    form = f"Content-Type: application/x-www-form-urlencoded\r\nCookie: csrftoken={'a' * 32}\r\n"
    with ExitStack() as stack:
        for _ in range(3 * settings.STAFF_PAGE_THREADS):
            stack.enter_context(connect(server)).sendall(f"{posting(999)}{form}\r\na=".encode())
        assert requests.get(f"{server.url}/console/login/", timeout=20).status_code == 200


def test_long_headers_are_refused_each_request_for_itself(server):
    with requests.Session() as http:
        answers = [http.get(server.url, headers={"X": "x" * kb * 1024}) for kb in (31, 31, 32)]
    assert [answer.status_code for answer in answers] == [200, 200, 400]
    assert "at most 32 KB" in answers[-1].text


def test_headers_that_come_in_pieces_and_never_end_are_refused(server):
    with connect(server) as line, pytest.raises(ConnectionError):
        line.sendall(b"GET / HTTP/1.1\r\n")
        for _ in range(50_000):
            line.sendall(b"X: " + b"x" * 1000 + b"\r\n")


def test_a_refused_body_is_not_read_for_ever(server):
    with connect(server) as line:
        line.sendall(f"{posting(10**12)}\r\n".encode())
        assert line.recv(12) == b"HTTP/1.1 413"
        with suppress(ConnectionError):
            line.sendall(bytes(4 * limits.DISCARDED_BYTES))
            pytest.fail("the server never hung up")


def test_a_chunked_form_is_read(server):
    with requests.Session() as http:
        http.get(server.study_url)
        form = f"csrfmiddlewaretoken={http.cookies['csrftoken']}&gate=consent&version=1&agree=on"
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        http.post(server.study_url, iter([form[:9].encode(), form[9:].encode()]), headers=kind)
        assert "participant" in http.cookies


def test_a_socket_opens_only_from_the_servers_own_pages(server):
    url, port = f"{server.study_url}socket/", urlsplit(server.url).port
    others = [f"http://localhost:{port + 1}", f"https://localhost:{port}", "null", None]
    assert [origin for origin in [server.url, *others] if socket_opens(url, origin)] == [server.url]
