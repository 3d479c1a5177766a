import io
import struct
from pathlib import Path
from typing import Any, TextIO

import mypy.errors
import mypy.options
import pytest
import server
import typecheck
from building import build, summary


def test_a_syntax_error_leaves_the_names_unchecked() -> None:
    files = {"a.py": "nowhere\n", "b.py": "n = )\n"}
    assert (summary(build(files)), build(files)["reached"]) == ("SyntaxError@b.py:1", "syntax")
    assert build(files, depth="syntax")["reached"] == "bodies"


def test_a_missing_package_is_an_error_even_in_a_program() -> None:
    (found,) = build("import zzz.y\n", names_warn=True)["diagnostics"]
    assert (found["severity"], found["missing_package"]) == ("error", "zzz")


def test_a_late_import_is_left_to_the_driver() -> None:
    answer = build("def f():\n    import zzz\n")
    assert (summary(answer), [found["missing_package"] for found in answer["more"]["late_imports"]]) == ("", ["zzz"])


def test_a_module_of_another_platform_is_a_warning() -> None:
    assert [found["severity"] for found in build("import winreg\n")["diagnostics"]] == ["warning"]


@pytest.mark.parametrize("code", ["from b import quinces\n", "from b import zebra\n", "from b import *\nquinces\n"])
def test_no_hint_offers_a_hidden_name(code: str) -> None:
    (found,) = build({"a.py": code, "b.py": "def quince(): pass\n"}, hidden=["b.py"])["diagnostics"]
    assert "quince" not in found["hint"]


def test_a_large_submission_is_checked_in_batches(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("names.MAX_BATCH_BYTES", 1)
    files = {"a.py": "from b import *\nimport b\nf(b.f)\n", "b.py": "def f(x): nowhere\n"}
    assert summary(build(files)) == "NameError@b.py:1"


def crash(*args: Any, **kwargs: Any) -> None:
    raise KeyError


def report_crash(stdout: TextIO, stderr: TextIO, **kwargs: Any) -> None:
    """Does what mypy does with an exception of its own."""
    options = mypy.options.Options()
    mypy.errors.report_internal_error(KeyError(), "a.py", 1, mypy.errors.Errors(options), options, stdout, stderr)


@pytest.fixture
def empty_cache(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setattr(typecheck, "IMAGE_CACHE", str(tmp_path))


@pytest.mark.usefixtures("empty_cache")
def test_what_mypy_finds_too_is_reported_once() -> None:
    code = "from b import (\n    get_price,\n    price_of,\n)\nimport b\nb.cost\nprice_of()\nnowhere\nfrom .gone import x\n"
    answer = build({"p/a.py": code, "b.py": "def price_of(a): pass\n"}, depth="types")
    assert sorted(found["line"] for found in answer["diagnostics"]) == [1, 6, 7, 8, 9]
    assert "Did you mean 'price_of'?" in [found["hint"] for found in answer["diagnostics"]]


@pytest.mark.usefixtures("empty_cache")
@pytest.mark.parametrize(("broken", "how"), [("names.check", crash), ("mypy.main.main", crash), ("mypy.main.main", report_crash)])
def test_a_crash_is_the_tools_own_fault(monkeypatch: pytest.MonkeyPatch, broken: str, how: object) -> None:
    monkeypatch.setattr(broken, how)
    header, body = b'{"depth": "types"}', struct.pack(">I4sI", 4, b"a.py", 0)
    assert server.run(io.BytesIO(struct.pack(">II", len(header), len(body)) + header + body), io.BytesIO()) == server.OWN_FAULT
