"""The dashboard's API, as its page calls it."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from benchmarks.bench import COMMON_WORD, LIST, Bench, expect
from benchmarks.generator.store import RARE_WORD
from benchmarks.results import Result

_PAGE = {"limit": "50", "wait": "false"}
_REQUESTS = {
    "first page of the list": ("/api/sessions", _PAGE),
    "whole list": ("/api/sessions", {}),
    "search, common word": ("/api/sessions", {**_PAGE, "q": COMMON_WORD}),
    "search, rare word": ("/api/sessions", {**_PAGE, "q": RARE_WORD}),
    "cost charts": ("/api/costs", {}),
}


def requests(bench: Bench) -> Iterator[Result]:
    bench.run(*LIST)
    with bench.start(
        "ccc", "web", "--port", "0", "--no-open", stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as server:
        try:
            address = server.stdout.readline().decode().strip() if server.stdout else ""
            expect(address, "the dashboard printed no address")
            _get(address, "/api/sessions", {})
            found = _get(address, *_REQUESTS["search, rare word"])[1]
            expect(len(found) == len(bench.store.facts.with_rare_word), "the dashboard found the wrong sessions")
            times = bench.medians(*(partial(_time, address, *request) for request in _REQUESTS.values()))
        finally:
            server.terminate()
    for work, seconds in zip(_REQUESTS, times, strict=True):
        yield Result(f"Dashboard: {work}", seconds)


def _time(address: str, path: str, parameters: dict[str, str]) -> float:
    return _get(address, path, parameters)[0]


def _get(address: str, path: str, parameters: dict[str, str]) -> tuple[float, Any]:
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc)) as connection:
        started_at = time.perf_counter()
        connection.request("GET", f"{path}?{parts.query}&{urlencode(parameters)}")
        response = connection.getresponse()
        body = response.read()
        seconds = time.perf_counter() - started_at
    expect(response.status == 200, f"{path} answered {response.status}")
    return seconds, json.loads(body)
