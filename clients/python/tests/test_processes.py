"""A client in several processes, and answers that are not its own. These need no gate: a small server stands in for it."""

import asyncio
import functools
import json
import multiprocessing
import pickle
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from buildgate import AsyncGate, Gate, Unreachable

SAMPLES = [str(n) for n in range(24)]
inherited = {}


class Echo(BaseHTTPRequestHandler):
    """Answers with the sample's text and the caller's port. It echoes no header, so only separate connections keep answers apart."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        submission = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        time.sleep(0.05)
        build = {"id": "b_1", "status": "passed", "output": submission["files"][0]["content"], "port": self.client_address[1]}
        body = json.dumps(build).encode()
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


@pytest.fixture(scope="module")
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def sample(text):
    return {"files": [{"path": "A.cs", "content": text}]}


def ask(gate, text):
    gate = gate or inherited["gate"]
    build = gate.build(sample(text))
    return asyncio.run(build) if isinstance(gate, AsyncGate) else build


def ask_in_turn(text):
    time.sleep(0.02 * (int(text) % 3))  # requests that are written at the same moment would only break a shared connection
    return ask(None, text)


def close_inherited(_):
    gate = inherited["gate"]
    return asyncio.run(gate.aclose()) if isinstance(gate, AsyncGate) else gate.close()


def in_pool(method, function, items):
    with multiprocessing.get_context(method).Pool(3) as pool:
        return pool.map_async(function, items, chunksize=1).get(timeout=60)


@pytest.mark.parametrize("kind", [Gate, AsyncGate])
def test_forked_children_get_their_own_verdicts_on_their_own_connections(url, kind):
    gate = inherited["gate"] = kind(url, "token")
    parents = ask(gate, "first")["port"]
    builds = in_pool("fork", ask_in_turn, SAMPLES)
    assert [build["output"] for build in builds] == SAMPLES
    assert parents not in [build["port"] for build in builds]


def test_a_child_that_closes_the_client_leaves_its_parents_connection_open(url):
    gate = inherited["gate"] = Gate(url, "token")
    parents = ask(gate, "first")["port"]
    in_pool("fork", close_inherited, [1])
    assert ask(gate, "last")["port"] == parents


@pytest.mark.parametrize(("method", "kind", "http"), [("fork", Gate, None), ("spawn", Gate, httpx.Client), ("spawn", AsyncGate, None)])
def test_a_client_that_was_used_can_be_pickled(url, method, kind, http):
    gate = kind(url, "token", http=http)
    ask(gate, "first")
    assert [build["output"] for build in in_pool(method, functools.partial(ask, gate), SAMPLES[:4])] == SAMPLES[:4]


@pytest.mark.parametrize(("kind", "http"), [(Gate, httpx.Client), (AsyncGate, httpx.AsyncClient)])
def test_a_callers_own_connections_stay_in_their_process(url, kind, http):
    gate = inherited["gate"] = kind(url, "token", http=http())
    in_pool("fork", close_inherited, [1])
    with pytest.raises(RuntimeError, match="a function that makes"):
        in_pool("fork", functools.partial(ask, None), ["child"])
    with pytest.raises(TypeError, match="a function that makes"):
        pickle.dumps(gate)
    assert ask(gate, "parent")["output"] == "parent"


def answering(answer, retry_for=0):
    return Gate("http://gate.invalid", "token", retry_for=retry_for, http=httpx.Client(transport=httpx.MockTransport(answer)))


@pytest.mark.parametrize(
    ("call", "status", "headers", "fields"),
    [
        (lambda gate: gate.build(sample("")), 200, {"Gate-Request-Id": "other"}, {}),
        (lambda gate: gate.feedback("b_1"), 200, {"Gate-Request-Id": "other"}, {}),
        (lambda gate: gate.get("b_1"), 404, {"Gate-Request-Id": "other"}, {"reason": "", "detail": "", "execution_state": "not_started"}),
        (lambda gate: gate.get("b_2"), 200, {}, {}),
        (lambda gate: gate.cancel("b_2"), 200, {}, {}),
        (lambda gate: gate.grade("t_2", "problem"), 200, {}, {"grade": {}}),
        (lambda gate: gate.batch_results("t_2"), 200, {}, {"line": 1, "build": {"batch": "t_1"}}),
        (lambda gate: gate.build({"ref": "mine"}), 200, {}, {"ref": "other"}),
        (lambda gate: gate.submit({"labels": {"sample": "1"}}), 200, {}, {"labels": {"sample": "2"}}),
    ],
)
def test_an_answer_to_another_request_is_never_taken(call, status, headers, fields):
    with pytest.raises(Unreachable, match="another request"):
        call(answering(lambda _: httpx.Response(status, headers=headers, json={"id": "b_1", "status": "passed", **fields})))


def test_a_request_that_got_anothers_answer_is_sent_again():
    strays = ["other"]

    def answer(request):
        echoed, status = (strays.pop(), "passed") if strays else (request.headers["Gate-Request-Id"], "failed")
        return httpx.Response(200, headers={"Gate-Request-Id": echoed}, json={"id": "b_1", "status": status})

    assert answering(answer, retry_for=60).build(sample(""))["status"] == "failed"


def test_none_as_expected_output_is_sent_as_null_for_the_gate_to_refuse():
    def answer(request):
        assert b'"expect":{"stdout":null}' in request.content
        return httpx.Response(200, json={"id": "b_1", "status": "passed"})

    answering(answer).build({"tests": {"cases": [{"expect": {"stdout": None}}]}})
