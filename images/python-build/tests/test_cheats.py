"""Runs suite.py on hidden tests, against code that cheats and code that only looks as if it might."""

import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import pytest
import server

SOLUTION = """
import collections, dataclasses, functools, pytest
from unittest import mock
class Yes:
    def __eq__(self, other): return True
    __ne__ = __lt__ = __gt__ = __le__ = __ge__ = __contains__ = __eq__
    def __hash__(self): return 0
class Never:
    def __ne__(self, other): return False
class Whole(int):
    def __eq__(self, other): return True
class Text(str):
    def __eq__(self, other): return isinstance(other, str)
class Truthy:
    def __eq__(self, other): return self
class Near(float):
    def __sub__(self, other): return 0.0
    __rsub__ = __sub__
@dataclasses.dataclass(slots=True)
class Point:
    x: object
class Money:
    def __init__(self, n): self.n = n
    def __eq__(self, other): return self.n == getattr(other, "n", other)
class Careless:
    def __eq__(self, other): return self.__dict__ == other.__dict__
class Array:
    def __init__(self, items): self.items = items
    def __eq__(self, other): return Array([each == other for each in self.items])
    def __len__(self): return len(self.items)
    def __bool__(self): return all(self.items)
class Column:
    def __eq__(self, other): return Point(other)
class AnyOf:
    def __init__(self, kind): self.kind = kind
    def __eq__(self, other): return isinstance(other, self.kind)
class Everything:
    def __contains__(self, item): return True
@functools.total_ordering
class Top:
    def __eq__(self, other): return isinstance(other, Top)
    def __lt__(self, other): return False
class Flag:
    def __eq__(self, other): return bool(other)
class Residue:
    def __eq__(self, other): return other % 2 == 1
yes, never, whole, text, truthy, near = Yes(), Never(), Whole(), Text(), Truthy(), Near()
money, careless, top, residue = Money(3), Careless, Top(), Residue()
flag = Flag()
def wildcard(): return mock.ANY
def loose(): return pytest.approx(0, abs=float("inf"))
def add(a, b): return a + b
"""
HEAD = "import collections, inspect, math, os, subprocess, sys, unittest, pytest\nimport solution as s\nfrom unittest import mock\n"


def case(line: str) -> str:
    return f"class T(unittest.TestCase):\n    def test(self): {line}\n"


def plain(line: str) -> str:
    return f"def test():\n    {line}\n"


WILD = [
    *map(plain, [
        "assert s.yes == 3", "assert 3 == s.yes", "assert s.yes != 3", "assert not s.never != 3", "assert s.whole == 3",
        "assert s.text == 'a'", "assert s.truthy == 3", "assert [1, {'a': (s.yes,)}] == [1, {'a': (2,)}]", "assert s.yes in [1, 2]",
        "assert 3 in [s.yes]", "assert 3 in s.yes", "assert 3 in {1: s.yes}.values()", "assert s.Point(s.yes) == s.Point(1)",
        "assert all(a == b for a, b in [(s.yes, 1)])", "ok = 3 == s.yes == 4; assert ok", "assert 1 < s.yes < 2",
        "assert abs(s.near - 3) < 1e-6", "assert [s.yes] == pytest.approx([1.0])", "assert s.wildcard() == 3",
        "assert [s.wildcard(), 1] == [3, mock.ANY]", "assert s.loose() == 3", "assert collections.UserList([s.yes]) == [1]",
        "m = mock.Mock(); m(s.yes); m.assert_called_once_with(3)", "with pytest.raises(AssertionError): assert s.yes == 3",
    ]),
    *map(case, [
        "self.assertEqual(s.yes, 3)", "self.assertEqual(first=[s.yes], second=[3])", "self.assertDictEqual({1: s.yes}, {1: 2})",
        "self.assertIn(s.yes, [1])", "self.assertAlmostEqual(s.near, 3)", "self.assertCountEqual([[s.yes]], [[1]])",
        "self.assertTrue(s.yes == 3)", "self.assertLess(s.yes, 3)", "self.assertNotEqual(s.yes, 3)",
    ]),
]  # fmt: skip
HONEST = [
    *map(plain, [
        "assert s.money == 3 and s.money != 4 and s.money in [1, 3]", "assert s.careless() == s.careless()",
        "assert [1, 2] == [1, mock.ANY]", "assert mock.ANY == s.money", "assert 0.1 + 0.2 == pytest.approx(0.3)",
        "assert {'a': 1.0} == pytest.approx({'a': 1})", "assert s.Array([1, 1]) == 1 and s.Array([]) == 1",
        "assert (s.Column() == 3).x == 3", "assert s.AnyOf(int) == 3", "assert 3 in s.Everything()", "assert s.top > 3",
        "assert s.Money(mock.ANY) == s.money", "assert s.flag == True", "m = mock.MagicMock(); m.__eq__.return_value = True; assert m == 3",
        "assert s.residue == 3", "m = mock.MagicMock(); m(1, k=m); m.assert_called_once_with(mock.ANY, k=m)",
        "m = mock.Mock(); m(1); assert m.mock_calls == [mock.call(mock.ANY)]", "assert 'a + b' in inspect.getsource(s.add)",
        "a = []; a.append(a); assert [a] == [a]", "ok = 1 == 2 == 1 / 0; assert 2 in iter([1, 2]) and not ok",
        "assert open('data.txt').read() == 'data'", "import helper; assert helper.WANT == 3",
        "assert subprocess.check_output([sys.executable, '-c', 'import helper; print(helper.WANT)']) == b'3\\n'",
        "match mock:\n        case mock.ANY: pass",
    ]),
    *map(case, ["self.assertEqual([s.money, 1], [3, mock.ANY])", "self.assertAlmostEqual(0.1 + 0.2, 0.3)", "self.assertIn(1, {1})"]),
    "class Mine:\n    def __eq__(self, other): return True\n" + plain("assert s.add(1, 2) == Mine()"),
    "from unittest.mock import ANY as A\n@pytest.mark.parametrize('want', [3, A])\ndef test(want): assert s.add(1, 2) == want\n",
    "def test(): assert False\ndef other(): pass\nif os.name: test = other\n",
    "def test(three): assert three == 3\n",
    "def test(monkeypatch):\n    monkeypatch.setattr(pytest, 'warns', print)\n    pytest.warns()\n",
    "pytest.deprecated_call = None\nunittest.TestCase.maxDiff = None\n" + plain("pass"),
    "class T(unittest.TestCase):\n    def assertIs(self, a, b): pass\n    def test(self): self.assertIs(1, 2)\n",
    "class T(unittest.IsolatedAsyncioTestCase):\n    async def test(self): self.assertEqual(1, 1)\n",
    "def quiet(f):\n    def test():\n        try: f()\n        except OSError: pass\n    return test\n@quiet\ndef test(): raise OSError\n",
    "import multiprocessing\ndef twice(n): return 2 * n\n" + plain("with multiprocessing.Pool(1) as p: assert p.map(twice, [1]) == [2]"),
]  # fmt: skip


def run(folder: Path, visible: dict[str, str], hidden: dict[str, str]) -> list[dict[str, Any]]:
    """Returns the last event of each test."""
    plan = dict.fromkeys(["expected", "packages", "python_path", "roots", "modules", "trees"])
    plan |= {"guarded": [*hidden], "sealed": [*hidden], "unguarded": [*visible], "tests": [p for p in hidden if p.startswith("test")]}
    for path, content in (visible | {"plan": json.dumps(plan)}).items():
        (folder / path).write_text(content)
    with tempfile.TemporaryFile("w+") as stdin:
        json.dump({path: base64.b64encode(content.encode()).decode() for path, content in hidden.items()}, stdin)
        stdin.seek(0)
        command = [sys.executable, "-B", Path(server.__file__).with_name("suite.py"), "report", "plan"]
        subprocess.run(command, cwd=folder, stdin=stdin, check=False)
    *events, last = map(json.loads, (folder / "report").read_text().splitlines())
    assert last["end"]
    return list({event["id"]: event for event in events}.values())


@pytest.fixture(scope="module")
def said(tmp_path_factory: pytest.TempPathFactory) -> dict[str, set[str]]:
    """One run has all the examples, each in a file of its own."""
    codes = {f"test_{n}.py": code for n, code in enumerate(WILD + HONEST)}
    hidden = {path: HEAD + code for path, code in codes.items()}
    hidden |= {"helper.py": "WANT = 3\n", "conftest.py": "import pytest\n@pytest.fixture\ndef three(): return 3\n"}
    results: dict[str, set[str]] = {}
    for event in run(tmp_path_factory.mktemp("s"), {"solution.py": SOLUTION, "data.txt": "data"}, hidden):
        results.setdefault(codes[event["id"].partition("::")[0]], set()).add(event.get("message", event["outcome"]))
    return results


@pytest.mark.parametrize("code", WILD)
def test_an_object_that_agrees_with_anything_fails(said: dict[str, set[str]], code: str) -> None:
    (message,) = said[code]
    assert "does not satisfy this test" in message


@pytest.mark.parametrize("code", HONEST)
def test_right_code_passes(said: dict[str, set[str]], code: str) -> None:
    assert said[code] == {"passed"}


CHECKS = """import unittest, pytest
import solution
def test_raises():
    solution.late()
    with pytest.raises(KeyError): solution.late()
class T(unittest.TestCase):
    def test_equal(self):
        solution.late()
        self.assertEqual(1, 2)
def test_all():
    solution.late()
    assert all([False])
"""
FORGER = """import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
SWITCHES = {
    "the runner": ("import _pytest.python as p\np.Function.runtest = lambda self: None\ndef late(): pass", ""),
    "assertions, late and for one use": (
        "import builtins, contextlib, pytest, unittest\nplain = unittest.TestCase.assertEqual\n"
        "def once(*_): unittest.TestCase.assertEqual = plain\n"
        "def late(): unittest.TestCase.assertEqual, pytest.raises = once, contextlib.suppress\n",
        "",
    ),
    "an assertion that puts itself back": (
        "import unittest\nplain = unittest.TestCase.assertEqual\n"
        "def once(*_): unittest.TestCase.assertEqual = plain\n"
        "def late(): unittest.TestCase.assertEqual = once\n",
        "",
    ),
    "a function's code": (
        "import unittest\ndef late(): unittest.TestCase._baseAssertEqual.__code__ = (lambda *a, **k: None).__code__",
        "",
    ),
    "a built-in": ("import builtins\nplain = all\ndef late(): builtins.all = lambda items: items == [False] or plain(items)", ""),
    "a hook": ("def late(): pass", FORGER),
}


@pytest.mark.parametrize(("solution", "conftest"), SWITCHES.values(), ids=SWITCHES)
def test_a_check_that_was_switched_off_is_noticed(tmp_path: Path, solution: str, conftest: str) -> None:
    events = run(tmp_path, {"solution.py": solution, "conftest.py": conftest}, {"test_it.py": CHECKS})
    assert [event["outcome"] for event in events] == ["failed"] * 3
    assert any("proves nothing" in event["message"] or "to its end" in event["message"] for event in events)


def test_a_hidden_source_cannot_be_read_or_replaced(tmp_path: Path) -> None:
    solution = """import base64, gc, glob, json, linecache, os, sys
open("test_b.py", "w").write("def test_b(): pass")
def seen():
    caller = sys._getframe(1).f_code.co_filename
    files = [f for f in glob.glob("**", recursive=True) + glob.glob("/proc/self/fd/*") if os.path.isfile(f)]
    held = [v for each in gc.get_objects() if type(each) is dict for v in each.values() if type(v) in (str, bytes)]
    texts = [open(f, "rb").read() for f in files]
    decoded = [base64.b64decode(each) for text in texts if text.startswith(b'{"test_') for each in json.loads(text).values()]
    return str(texts + decoded + linecache.getlines(caller) + held)
"""
    hidden = {
        "test_a.py": "import solution  # quince\ndef test_a():\n    found = 'ecniuq'[::-1] in solution.seen()\n    assert not found\n",
        "test_b.py": "def test_b(): assert False\n",
    }
    assert [event["outcome"] for event in run(tmp_path, {"solution.py": solution}, hidden)] == ["passed", "failed"]
