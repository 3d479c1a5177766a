"""These run against the real service that GATE_URL names, as test/clients starts it."""

import asyncio
import os
import pickle
import signal
import threading
import time
import uuid

import httpx
import pytest

from buildgate import AsyncGate, AsyncRounds, Gate, Refused, Rounds, Unreachable, _calls

GOOD = "class A { public int N = 1; }"
BROKEN = 'class A { public int N = "1"; }'
SLEEPS = "System.Threading.Thread.Sleep(-1);"


def source(content, **more):
    return {"files": [{"path": "A.cs", "content": content}], **more}


def sleeper(mark):
    return source(SLEEPS, run={"timeout_ms": 300_000}, labels={"mark": mark})


def statuses(mark):
    answer = httpx.get(
        os.environ["GATE_URL"] + "/v1/builds",
        params={"label": f"mark:{mark}"},
        headers={"Authorization": "Bearer " + os.environ["GATE_TOKEN"]},
        timeout=60,
    )
    return [build["status"] for build in answer.json()["builds"]]


def until_submitted(mark):
    deadline = time.monotonic() + 120
    while not statuses(mark) and time.monotonic() < deadline:
        time.sleep(0.02)


@pytest.fixture
def gate():
    with Gate() as gate:
        yield gate


@pytest.fixture
def mark():
    return uuid.uuid4().hex


class Meddler(httpx.HTTPTransport):
    """Passes each request to the gate, and then replaces the first answers."""

    def __init__(self, *replacements):
        super().__init__()
        self.replacements = list(replacements)

    def handle_request(self, request):
        answer = super().handle_request(request)
        if not self.replacements:
            return answer
        answer.close()
        replacement = self.replacements.pop(0)
        if isinstance(replacement, Exception):
            raise replacement
        return replacement


def meddled(*replacements, **options):
    return Gate(http=httpx.Client(transport=Meddler(*replacements)), **options)


def test_a_failed_build_is_a_result_with_feedback_and_files(gate):
    build = gate.build(source(BROKEN + " // é \ud83d"))
    assert (build["status"], build["diagnostics"][0]["code"]) == ("failed", "CS0029")
    assert "A.cs:1" in gate.feedback(build["id"])
    assert gate.files(build["id"]) == [{"path": "A.cs", "content": BROKEN + " // é ?"}]
    assert gate.get(build["id"]) == gate.wait(build["id"]) == gate.cancel(build["id"]) == build
    assert gate.toolchains()["toolchains"][0]["name"] == "dotnet"


def test_the_gate_echoes_each_requests_id():
    echoed = []
    hooks = {"response": [lambda answer: echoed.append(answer.headers["Gate-Request-Id"] == answer.request.headers["Gate-Request-Id"])]}
    Gate(http=httpx.Client(event_hooks=hooks)).toolchains()
    with pytest.raises(Refused):
        Gate(token="wrong", http=httpx.Client(event_hooks=hooks)).toolchains()
    assert echoed == [True, True]


def test_a_refusal_is_raised_with_its_reason_and_survives_pickling(gate):
    with pytest.raises(Refused, match="protected_boundary: a build never has a network") as raised:
        gate.build(source(GOOD, options={"network": True}))
    assert pickle.loads(pickle.dumps(raised.value)).refusal["target"] == "options.network"


@pytest.mark.parametrize("build_id", ["..", "../batches", "a?b"])
def test_an_id_cannot_name_another_route(gate, build_id):
    with pytest.raises(Refused, match="is unknown, or has expired"):
        gate.get(build_id)


def test_lost_answers_are_tried_again_and_start_one_build(mark):
    gate = meddled(httpx.ReadError("lost"), httpx.Response(502, text="bad gateway"))
    assert gate.build(source(GOOD, labels={"mark": mark}))["status"] == "passed"
    assert statuses(mark) == ["passed"]


def test_a_key_of_ones_own_gives_the_same_build_again(gate, mark):
    assert gate.submit(source(GOOD), key=mark)["id"] == gate.build(source(GOOD), key=mark)["id"]


def test_a_refusal_after_a_lost_answer_does_not_promise_that_nothing_started():
    full = {"reason": "queue_full", "detail": "", "execution_state": "not_started"}
    gate = meddled(httpx.ReadError("lost"), httpx.Response(429, json=full, headers={"Retry-After": "9999"}), retry_for=600)
    with pytest.raises(Refused) as raised:
        gate.submit(source(GOOD))
    assert raised.value.refusal["execution_state"] == "unknown"


@pytest.mark.parametrize("answer", [httpx.ConnectError("no"), httpx.Response(200, json={"ok": 1}), httpx.Response(404, text="<html>")])
def test_no_answer_or_another_services_is_unreachable(answer):
    with pytest.raises(Unreachable):
        meddled(answer, retry_for=0).build(source(GOOD))


@pytest.mark.parametrize(("setting", "value"), [("GATE_URL", "localhost:8080"), ("GATE_TOKEN", ""), ("GATE_TOKEN", "a\nb")])
def test_a_bad_setting_is_named(monkeypatch, setting, value):
    monkeypatch.setenv(setting, value)
    with pytest.raises(ValueError, match=setting):
        Gate()


def test_a_timeout_cancels_the_build_and_a_plain_wait_does_not(gate, mark):
    with pytest.raises(TimeoutError):
        gate.build(sleeper(mark), timeout=0.2)
    assert statuses(mark) == ["cancelled"]
    build = gate.submit(sleeper(mark))
    with pytest.raises(TimeoutError):
        gate.wait(build["id"], timeout=0.2)
    assert gate.get(build["id"])["status"] in ("queued", "running")
    assert gate.cancel(build["id"])["status"] == "cancelled"


def test_an_interrupt_cancels_the_build_before_its_id_is_known(gate, mark):
    def interrupt():
        until_submitted(mark)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        gate.build(sleeper(mark))
    assert statuses(mark) == ["cancelled"]


def test_tasks_share_a_client_and_a_cancelled_one_cancels_its_build(mark):
    async def main():
        async with AsyncGate() as gate:
            builds = await asyncio.gather(gate.build(source(GOOD)), gate.build(source(BROKEN)))
            assert [build["status"] for build in builds] == ["passed", "failed"]
            task = asyncio.create_task(gate.build(sleeper(mark)))
            await asyncio.to_thread(until_submitted, mark)
            task.cancel()
            with pytest.raises(asyncio.CancelledError):
                await task

    asyncio.run(main())
    assert statuses(mark) == ["cancelled"]


def test_a_batch_reports_progress_and_answers_each_line_in_order(gate, monkeypatch):
    monkeypatch.setattr(_calls, "RESULTS_PAGE", 2)
    seen = []
    lines = (source(content, labels={"problem": "p"}) if content else {} for content in [GOOD, BROKEN + "//\u2028\r\n", None, GOOD])
    results = gate.batch(lines, progress=seen.append)
    assert [r["build"]["status"] if "build" in r else r["refusal"]["reason"] for r in results] == [
        "passed",
        "failed",
        "invalid_request",
        "passed",
    ]
    assert (seen[-1]["done"], seen[-1]["total"]) == (4, 4)
    assert gate.grade(seen[0]["id"], "problem", [1, 2])["pass_at_k"][0]["value"] == pytest.approx(2 / 3)
    assert gate.batch([]) == []


def test_an_error_in_the_progress_function_cancels_the_batch(gate, mark):
    seen = []

    def give_up(batch):
        seen.append(batch)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        gate.batch([sleeper(mark)] * 2, progress=give_up)
    assert [result["build"]["status"] for result in gate.batch_results(seen[0]["id"])] == ["cancelled"] * 2


def test_a_batch_that_was_lost_sight_of_is_found_by_the_errors_key(gate, mark):
    lines = [source(GOOD, labels={"mark": mark})]
    with pytest.raises(Unreachable) as raised:
        meddled(httpx.ReadError("lost"), retry_for=0).batch(lines)
    assert gate.batch(lines, key=raised.value.key)[0]["build"]["status"] == "passed"
    assert statuses(mark) == ["passed"]


def test_a_progress_function_that_must_be_awaited_is_refused(gate):
    with pytest.raises(TypeError, match="progress"):
        gate.batch([source(GOOD)], progress=asyncio.sleep)


def test_rounds_keep_the_base_and_the_run_and_tell_only_those_who_can_mend_it(gate):
    rounds = Rounds(gate)
    main = {"path": "Main.cs", "content": "Console.Write(new A().N);", "author": "bob"}
    first = rounds.submit({"files": [main, {"path": "A.cs", "content": BROKEN, "author": "ada"}], "protect": ["Main.cs"], "run": {}})
    assert list(rounds.feedback) == ["ada"]
    assert "CS0029" in rounds.feedback["ada"]
    with pytest.raises(Refused, match="protected_boundary"):
        rounds.submit({"delete": ["Main.cs"]})
    second = rounds.submit(source(GOOD))
    assert (second["base"], second["status"], second["run"]["stdout"], rounds.feedback) == (first["id"], "passed", "1", {})


def test_feedback_on_files_with_no_author_has_the_empty_name():
    async def main():
        async with AsyncGate() as gate:
            rounds = AsyncRounds(gate)
            await rounds.submit(source(BROKEN))
            return rounds.feedback

    assert "CS0029" in asyncio.run(main())[""]


def test_the_reward_example_scores_a_reply(gate):
    from reward import reward

    cases = [{"stdin": "1", "expect": {"stdout": "1"}}, {"stdin": "2", "expect": {"stdout": "4"}}]
    replies = [
        "```csharp\nConsole.Write(Console.ReadLine());\n```",
        "```csharp\nbroken\n```",
        "No.",
        "```cs /a/b.cs\n#:package No.Such@1.0.0\n_ = 1;\n```",
    ]
    assert [reward(gate, reply, cases, "Main.cs") for reply in replies] == [0.5, 0, 0, 0]
