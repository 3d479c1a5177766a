"""Code that looks wrong, and is not sure to fail."""

import pytest
from building import Files, build, summary

F = "def f(a): pass\n"
B = {"b.py": F}
A = "class A:\n    def m(self): pass\n    def n(self): self.m(1)\n"

RIGHT: dict[str, Files] = {
    "caught": "try:\n    unicode\nexcept (OSError, NameError):\n    pass\n",
    "the library's own": "import os.path, collections.abc\nfrom json import tool\nfrom os import startfile\n",
    "put into the library": "import collections\ncollections.Mapping = dict\nfrom collections import Mapping\n",
    "caught broadly": F + "try:\n    f()\nexcept Exception:\n    pass\n",
    "caught by a variable": "ERRORS = (NameError,)\ntry:\n    unicode\nexcept ERRORS:\n    pass\n",
    "caught by a caller": "def f(): unicode\ntry:\n    f()\nexcept NameError:\n    pass\n",
    "suppressed": B | {"a.py": "import contextlib\nwith contextlib.suppress(ImportError):\n    from b import g\n"},
    "pytest.raises": F + "import pytest\nwith pytest.raises(TypeError):\n    f()\n",
    "assertRaises": F + "def test(t):\n    t.assertRaises(TypeError, lambda: f())\n",
    "an expected failure": F + "import pytest\n@pytest.mark.xfail\ndef test(): f()\n",
    "a version": "import sys\nif sys.version_info < (3,):\n    long\n",
    "a platform, through a variable": "import os\nNT = os.name == 'nt'\nx = WindowsError if NT else OSError\n",
    "an early return": "import sys\ndef f():\n    if sys.version_info >= (3,):\n        return str\n    return unicode\n",
    "type checking": B | {"a.py": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from b import T\n"},
    "hasattr": B | {"a.py": "import b\nhasattr(b, 'g') and b.g()\n"},
    "a flag set by an import": "try:\n    import zzz\n    ok = True\nexcept ImportError:\n    ok = False\nif ok:\n    zzz_thing\n",
    "switched off": "DEBUG = False\nif DEBUG:\n    nowhere\nif 0:\n    nowhere\n",
    "IPython's own": "def f():\n    try:\n        get_ipython\n    except NameError:\n        return\n    get_ipython()\n",
    "after a probe": "try:\n    unicode\nexcept NameError:\n    pass\nelse:\n    text = unicode\n",
    "a fallback for an old Python": "try:\n    import json\nexcept ImportError:\n    unicode\n",
    "never reached": "def f():\n    return\n    nowhere\n",
    "a package that adds to itself": {"p/__init__.py": "def f(k):\n    import p\n    setattr(p, k, 1)\n", "a.py": "from p import x\n"},
    "annotations": "def f(a: List[int], b: 'Tree') -> Out:\n    c: Also = 1\nx: Lazy = 1\ntype T = Later\n",
    "type parameters": "class A[T]:\n    def f[U](self): return T, U\ntype Pair[V] = tuple[V, V]\nprint(Pair)\n",
    "bound further down a loop": "for i in range(2):\n    if i:\n        print(last)\n    last = i\n",
    "bound in a function": "def f():\n    global n\n    n = 1\nf()\nprint(n)\n",
    "bound by a walrus": "print(y if (y := 1) else 0, [z := 1 for _ in 'a'], z)\n",
    "a builtin, before it is replaced": "input = input\n",
    "what a class and a module have": "class A:\n    q = __qualname__, __module__\n    def f(self): return __class__, __file__\n",
    "globals()": "globals()['n'] = 1\nprint(n)\n",
    "exec": "exec('n = 1')\nprint(n)\n",
    "an added builtin": {"b.py": "import builtins\nbuiltins.n = 1\n", "a.py": "import b\nprint(n)\n"},
    "gettext": "import gettext\ngettext.install('a')\n_('x')\n",
    "a global set from outside": {"b.py": "def f(): return n\n", "a.py": "import b\nb.n = 1\nb.f()\nfrom b import n\n"},
    "setattr": B | {"a.py": "import b\nfor k in 'xy':\n    setattr(b, k, 1)\nb.x\n"},
    "setattr in a helper": B | {"a.py": "import b\ndef fill(m, k): setattr(m, k, 1)\nfill(b, 'x')\nb.x\n"},
    "a file that is run with globals": {"settings.py": "define(1)\n", "a.py": "exec(open('settings.py').read(), {'define': print})\n"},
    "a star import of a package": "from pytest import *\nanything\n",
    "a cycle of stars": {"a.py": "from b import *\nx\n", "b.py": "from a import *\n"},
    "a cycle of imports": {"a.py": "from b import x\nx()\n", "b.py": "from a import x\n"},
    "an __all__ that grows": {"b.py": "__all__ = []\n__all__.append('x')\nx = 1\n", "a.py": "from b import *\nx\n"},
    "a module's __getattr__": {"b.py": "def __getattr__(n): pass\n", "a.py": "from b import x\n"},
    "a submodule's name in its package": {"p/__init__.py": "from .b import f\nprint(b)\n", "p/b.py": F},
    "a function with its module's name": {"p/__init__.py": "from .f import f\n", "p/f.py": F, "a.py": "from p import f\nf.__name__, f.x\n"},
    "an extension": {"p/__init__.py": "from ._c import x\n", "p/_c.cpython-314-x86_64-linux-gnu.so": ""},
    "a package that extends its path": {"p/__init__.py": "__path__.append('x')\n", "a.py": "import p.other\n"},
    "a stubbed package": "import sys\nsys.modules['zzz'] = sys\nimport zzz\n",
    "importorskip": "import pytest\npytest.importorskip('zzz')\nimport zzz\n",
    "a changed path": B | {"lib2/b.py": "g = 1", "a.py": "import sys\nsys.path.insert(0, 'lib2')\nfrom b import g\n"},
    "the nearest of two namesakes": {"x/b.py": "g = 1", "y/b.py": "", "x/a.py": "from b import g\n"},
    "a namesake of the library in a package": {"p/__init__.py": "", "p/json.py": "", "p/a.py": "from json import dumps\n"},
    "a namesake of the image's in a fixture": {"tests/data/pluggy.py": "", "a.py": "from pluggy import HookimplMarker\n"},
    "a wrapper named as the package it wraps": {"p/__init__.py": "", "p/yaml.py": "", "p/a.py": "import yaml\nyaml.load\n"},
    "above the submission": "from ..other import x\n",
    "a decorator": "def d(f): return print\n@d\ndef f(a): pass\nf()\n",
    "a decorator named as a standard one": "def cache(f): return print\n@cache\ndef f(a): pass\nf()\n",
    "rebinding": F + "f = print\nf()\n",
    "a parameter of that name": F + "def g(f): f()\n",
    "unpacked arguments": F + "f(*[1])\nf(**{'a': 1})\n",
    "changed defaults": F + "f.__defaults__ = (1,)\nf()\n",
    "a mock": B | {"a.py": "import b\nfrom unittest.mock import patch\nwith patch('b.f'):\n    b.f()\n"},
    "an override": A + "class B(A):\n    def m(self, x): pass\n",
    "an attribute in a method's place": A + "    def __init__(self): self.m = print\n",
    "a property": "class A:\n    @property\n    def m(self): return print\n    def n(self): self.m(1)\n",
    "a metaclass": "class M(type):\n    def __call__(cls, *a): pass\nclass A(metaclass=M): pass\nclass B(A): pass\nB(1)\n",
    "__new__": "class A:\n    def __new__(cls, a): pass\nA(1)\n",
    "an unknown base": "import enum\nclass E(enum.Enum):\n    def __init__(self, a, b): pass\nE(1)\n",
    "an exception": "class E(Exception): pass\nE(1, 2)\n",
    "inherited fields": "import dataclasses as d\n@d.dataclass\nclass A:\n    x: int\n@d.dataclass\nclass B(A):\n    y: int\nB(1, 2)\n",
    "a static method": "class A:\n    @staticmethod\n    def m(a): pass\n    def n(self): self.m(1)\nA.n(A())\n",
}


@pytest.mark.parametrize("files", RIGHT.values(), ids=RIGHT)
def test_nothing_is_reported(files: Files) -> None:
    answer = build(files)
    assert (summary(answer), answer["reached"]) == ("", "bodies")
