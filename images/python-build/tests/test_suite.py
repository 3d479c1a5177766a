"""Runs suite.py as the sandbox does."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import pytest
import server
from building import build

HEAD = "import importlib.util, os, sys, unittest, pytest\n"
SOLUTION = "import pytest\ndef skips(): pytest.skip()\ndef wrong(): return 0\nalias = pytest.skip\nmark = pytest.mark.skip\nREADY = False\n"
SOLUTION += "import os, sys\nos.environ['SLOW'] = 'no'\nsys.is_odd = True\n"
OPTIONAL = "try:\n    from solution import extra\nexcept ImportError:\n    extra = None\n"
TEST = "def test(): 1 / 0\n"
CASE = "class T(unittest.TestCase):\n"

DECLARED = {
    "a mark": "@pytest.mark.skip\n" + TEST,
    "a platform": "import solution\n@pytest.mark.skipif(sys.platform != 'win32', reason='solution')\ndef test(): solution.wrong()\n",
    "a condition in text": "@pytest.mark.skipif('sys.maxsize > 1')\n" + TEST,
    "an expected failure": "import solution\n@pytest.mark.xfail\ndef test(): assert solution.wrong()\n",
    "an expected failure that is not run": "@pytest.mark.xfail(run=False)\n" + TEST,
    "pytestmark": "POSIX = os.name == 'posix'\npytestmark = [pytest.mark.skipif(POSIX, reason='')]\n" + TEST,
    "a row": "import solution\n@pytest.mark.parametrize('n', [pytest.param(solution.wrong, marks=pytest.mark.skip)])\ndef test(n): pass\n",
    "a mark in a variable": "import solution\nm = pytest.mark.skipif(not os.getenv('X'), reason='')\n@m\ndef test(): solution.wrong()\n",
    "beside a mark that does not apply": "import solution\n@pytest.mark.skipif(solution.READY, reason='')\n@pytest.mark.skip\n" + TEST,
    "a call": "import solution\ndef test():\n    solution.wrong()\n    if os.name:\n        pytest.skip(f'{solution}')\n",
    "a call of xfail": "def test(): pytest.xfail('later')\n",
    "a helper": "import solution\ndef need(x):\n    if not x: pytest.skip()\ndef test():\n    need(os.getenv('X'))\n    solution.wrong()\n",
    "a helper whose result is kept": "import solution\ndef make():\n    if os.name: pytest.skip()\n"
    + "def test():\n    m = make()\n    if solution.READY: m()\n",
    "a fixture": "@pytest.fixture(scope='module')\ndef db(): pytest.skip()\ndef test(db): pass\ndef test_again(db): pass\n",
    "a parameter": "import solution\n@pytest.mark.parametrize('n', [1])\ndef test(n):\n    if n: pytest.skip()\n    solution.wrong()\n",
    "importorskip": "import solution\ndef test(): pytest.importorskip('torch')\n",
    "no package": "try:\n    import torch\nexcept ImportError:\n    torch = None\n@pytest.mark.skipif(not torch, reason='')\n" + TEST,
    "the whole file": "import solution\nif os.name:\n    pytest.skip(allow_module_level=True)\n" + TEST,
    "the whole file, for a package": "import solution\ntorch = pytest.importorskip('torch')\n" + TEST,
    "skipIf": "import solution\n" + CASE + "    @unittest.skipIf(os.name, 'x')\n    def test(self): solution.wrong()\n",
    "a skipped class": "@unittest.skip('x')\n" + CASE + "    def test(self): pass\n",
    "expectedFailure": "import solution\n" + CASE + "    @unittest.expectedFailure\n    def test(self): assert solution.wrong()\n",
    "skipTest": "import solution\n" + CASE + "    def setUp(self): self.n = solution.wrong()\n    def test(self): self.skipTest('x')\n",
    "setUpClass": CASE
    + "    @classmethod\n    def setUpClass(cls): raise unittest.SkipTest\n    def test(s): pass\n    def test_2(s): pass\n",
    "a subtest": CASE + "    def test(self):\n        with self.subTest():\n            self.skipTest('x')\n",
    "a guarded helper": "from helper import posix_only\n@posix_only\n" + TEST,
}
UNDECLARED = {
    "hasattr": "import solution\n@pytest.mark.skipif(not hasattr(solution, 'extra'), reason='')\n" + TEST,
    "an optional import": OPTIONAL + "@pytest.mark.skipif(extra is None, reason='')\n" + TEST,
    "a flag": "ok = True\ntry:\n    from solution import x\nexcept ImportError:\n    ok = False\n@unittest.skipUnless(ok, '')\n" + TEST,
    "a condition in text": "import solution\n@pytest.mark.skipif('not solution.READY')\n" + TEST,
    "a star import": "from solution import *\n@pytest.mark.xfail(not READY, reason='')\n" + TEST,
    "globals": "from solution import *\n@pytest.mark.skipif('x' not in globals(), reason='')\n" + TEST,
    "a module in text": "@pytest.mark.skipif(importlib.util.find_spec('solution') is not None, reason='')\n" + TEST,
    "a file in text": "@pytest.mark.skipif(os.path.exists('solution.py'), reason='')\n" + TEST,
    "a helper's result": "def ready():\n    import solution\n    return solution.READY\n@pytest.mark.skipif(not ready(), reason='')\n"
    + TEST,
    "a helper's argument": "import solution\ndef need(x):\n    if not x: pytest.skip()\ndef test(): need(solution.READY)\n",
    "a helper that makes marks": "import solution\ndef need(x): return pytest.mark.skipif(not x, reason='')\n@need(solution.READY)\n"
    + TEST,
    "a guarded helper": "from helper import READY\n@pytest.mark.skipif(not READY, reason='')\n" + TEST,
    "a list that is filled": "import solution\nxs = []\nxs.append(solution.READY)\n@pytest.mark.skipif(not any(xs), reason='')\n" + TEST,
    "a mark that is applied on a condition": "import solution\nm = pytest.mark.skip\nif not solution.READY:\n    pytestmark = m\n" + TEST,
    "a fixture's value": "import solution\n@pytest.fixture\ndef n(): return solution.wrong()\ndef test(n):\n    if not n: pytest.skip()\n",
    "a row's value": "import solution\n@pytest.mark.parametrize('n', [solution.wrong()])\ndef test(n):\n    if not n: pytest.skip()\n",
    "a handler": "import solution\ndef test():\n    try:\n        solution.extra()\n    except Exception:\n        pytest.xfail()\n",
    "an earlier return": "import solution\ndef test():\n    if solution.READY:\n        return\n    pytest.skip()\n",
    "an attribute": "import solution\n"
    + CASE
    + "    def setUp(self): self.n = solution.wrong()\n    def test(self): self.n or self.skipTest('')\n",
    "importorskip": "def test(): pytest.importorskip('solution.extra')\n",
    "the whole file": OPTIONAL + "if not extra:\n    pytest.skip(allow_module_level=True)\n" + TEST,
    "raised by the solution": "import solution\n@pytest.mark.xfail\ndef test(): solution.skips()\n",
    "raised by the solution under unittest": "import solution\n" + CASE + "    def test(self): solution.skips()\n",
    "the solution's alias": "import solution\ndef test(): solution.alias()\n",
    "the solution's mark": "import solution\n@solution.mark\n" + TEST,
    "a module that was never submitted": "def test(): pytest.importorskip('sol')\n",
    "its import": "try:\n    import sol\nexcept ImportError:\n    sol = None\n@pytest.mark.skipif(not sol, reason='')\n" + TEST,
    "a variable that the solution sets": "import solution\n@pytest.mark.skipif(os.getenv('SLOW') == 'no', reason='')\n" + TEST,
    "an attribute that the solution sets": "import solution\n@pytest.mark.skipif(sys.is_odd, reason='')\n" + TEST,
    "an unguarded conftest": "def test_marked_by_conftest(): 1 / 0\n",
}
CONFTEST = """
    def pytest_collection_modifyitems(items):
        for item in items:
            if item.name == "test_marked_by_conftest":
                item.add_marker("skip")
"""
HELPER = HEAD + "from solution import READY\nposix_only = pytest.mark.skipif(os.name == 'posix', reason='')\n"


def run(folder: Path, files: dict[str, str], guarded: list[str]) -> list[dict[str, Any]]:
    """Returns the last event of each test."""
    plan = build(files, depth="syntax")["more"] | {"expected": [], "sealed": [], "trees": [], "tests": guarded, "packages": ["torch"]}
    plan |= {"guarded": guarded, "unguarded": sorted(set(files) - set(guarded))}
    for path, content in (files | {"plan": json.dumps(plan)}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    subprocess.run([sys.executable, "-B", Path(server.__file__).with_name("suite.py"), "report", "plan"], cwd=folder, check=False)
    *events, last = map(json.loads, (folder / "report").read_text().splitlines())
    assert last["end"]
    return list({event["id"]: event for event in events}.values())


@pytest.fixture(scope="module")
def skipped(tmp_path_factory: pytest.TempPathFactory) -> dict[str, set[tuple[str, bool]]]:
    """One run has all the examples, each in a file of its own."""
    codes = {f"test_{n}.py": code for n, code in enumerate([*DECLARED.values(), *UNDECLARED.values()])}
    guarded = {path: HEAD + code for path, code in codes.items()} | {"helper.py": HELPER}
    results: dict[str, set[tuple[str, bool]]] = {}
    for event in run(
        tmp_path_factory.mktemp("s"), guarded | {"solution.py": SOLUTION, "conftest.py": textwrap.dedent(CONFTEST)}, [*guarded]
    ):
        results.setdefault(codes[event["id"].partition("::")[0]], set()).add((event["outcome"], event["declared"]))
    return results


@pytest.mark.parametrize("code", DECLARED.values(), ids=DECLARED)
def test_a_guarded_files_own_skip_is_declared(skipped: dict[str, Any], code: str) -> None:
    assert skipped[code] == {("skipped", True)}


@pytest.mark.parametrize("code", UNDECLARED.values(), ids=UNDECLARED)
def test_a_skip_that_the_solution_has_a_say_in_is_not(skipped: dict[str, Any], code: str) -> None:
    assert skipped[code] == {("skipped", False)}


def test_the_submitted_modules_are_tested_and_pytest_keeps_its_own(tmp_path: Path) -> None:
    own = [
        "src/packaging/__init__.py",
        "src/pluggy.py",
        "pygments/__init__.py",
        "code/iniconfig/__init__.py",
        "lib/pathspec.py",
        "skips.py",
    ]
    test = """
        import subprocess, sys, pytest
        import iniconfig, packaging, pathspec, pluggy, pygments, skips, statistics
        def test_own():
            assert all(module.MINE for module in (iniconfig, packaging, pathspec, pluggy, pygments, skips))
        def test_pytest_still_has_packaging():
            pytest.importorskip("pytest", minversion="1")
            assert sys.modules["packaging"].MINE
        def test_the_runner_and_the_library_stay():
            assert not hasattr(pytest, "MINE") and not hasattr(statistics, "MINE")
        def test_a_child_process():
            subprocess.run([sys.executable, "-c", "from packaging import MINE; from statistics import mean"], check=True)
    """
    files = dict.fromkeys([*own, "src/pytest.py", "src/statistics.py"], "MINE = True\n") | {"tests/test_it.py": textwrap.dedent(test)}
    assert [event["outcome"] for event in run(tmp_path, files, ["tests/test_it.py"])] == ["passed"] * 4
