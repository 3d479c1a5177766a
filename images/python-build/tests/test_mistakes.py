"""Code that is sure to fail, with where it is reported and a part of what is said."""

import pytest
from building import Files, build, summary

PRICING = {"pricing.py": "RATE = 1\ndef price_of(item, region='eu'): pass\n"}
CART = "class Cart:\n    def __init__(self, owner): pass\n    def add(self, item): pass\n"
POINT = "from dataclasses import dataclass, field\n@dataclass\nclass P:\n    x: int\n    y: list = field(default_factory=list)\n"

MISTAKES: dict[str, tuple[Files, str, str]] = {
    "a misspelt name": ("def total(cart):\n    return sum(carts)\n", "NameError@a.py:2", "'cart'"),
    "a misspelt name of the library": ("from collections import OrderDict\n", "ImportError@a.py:1", "'OrderedDict'"),
    "a name that the library has lost": ("from collections import Mapping\n", "ImportError@a.py:1", ""),
    "a misspelt part of the library": ("import os.pth\n", "ModuleNotFoundError@a.py:1", "'os.path'"),
    "a misspelt builtin": ("pritn(1)\n", "NameError@a.py:1", "'print'"),
    "a forgotten import": ("math.sqrt(2)\n", "NameError@a.py:1", "import math"),
    "a forgotten name of the library": ("defaultdict(int)\n", "NameError@a.py:1", "from collections import"),
    "a forgotten name of another file": (PRICING | {"a.py": "price_of(1)\n"}, "NameError@a.py:1", "pricing.py"),
    "used before its definition": ("main()\ndef main(): pass\n", "NameError@a.py:1", "further down"),
    "a forgotten global": ("n = 0\ndef f():\n    n += 1\n", "UnboundLocalError@a.py:3", "global"),
    "a sum with no start": ("for i in (1, 2):\n    total += i\n", "NameError@a.py:2", ""),
    "a class's name in its method": ("class A:\n    n = 1\n    def f(self): return n\n", "NameError@a.py:3", ""),
    "beside a standard star import": ("from typing import *\nfrom math import *\nsqroot(Optional)\n", "NameError@a.py:3", "'sqrt'"),
    "beside a submitted star import": (PRICING | {"a.py": "from pricing import *\nprice_off(1)\n"}, "NameError@a.py:2", "'price_of'"),
    "left out of __all__": ({"b.py": "__all__ = ['x']\nx = y = 1\n", "a.py": "from b import *\nx + y\n"}, "NameError@a.py:2", ""),
    "under another handler": ("try:\n    nowhere\nexcept ValueError:\n    pass\n", "NameError@a.py:2", ""),
    "in a handler": ("try:\n    pass\nexcept Exception:\n    nowhere\n", "NameError@a.py:4", ""),
    "expecting another error": ("import pytest\nwith pytest.raises(ValueError):\n    nowhere\n", "NameError@a.py:3", ""),
    "under the main guard": ("if __name__ == '__main__':\n    nowhere()\n", "NameError@a.py:2", ""),
    "in an endless loop": ("while True:\n    nowhere()\n", "NameError@a.py:2", ""),
    "under a flag that changes": ("done = False\nwhile not done:\n    done = nowhere()\n", "NameError@a.py:3", ""),
    "after refusing an old Python": ("import sys\nif sys.version_info < (3,):\n    sys.exit()\nnowhere\n", "NameError@a.py:4", ""),
    "an attribute of that name is set": ("def f(node):\n    node.left = left\n", "NameError@a.py:2", ""),
    "deep in an expression": ("x = nowhere" + " + 1" * 2000, "NameError@a.py:1", ""),
    "a renamed function": (PRICING | {"a.py": "from pricing import get_price\n"}, "ImportError@a.py:1", "'price_of'"),
    "the module is a related place": (PRICING | {"a.py": "from pricing import x\n"}, "ImportError@a.py:1", "'path': 'pricing.py'"),
    "nothing is near": (PRICING | {"a.py": "from pricing import zebra\n"}, "ImportError@a.py:1", "has: RATE, price_of."),
    "an attribute": (PRICING | {"a.py": "import pricing as p\np.get_price(1)\n"}, "AttributeError@a.py:2", "'price_of'"),
    "a relative module": ({"p/__init__.py": "", "p/a.py": "from .missing import x\n"}, "ModuleNotFoundError@p/a.py:1", "'.missing'"),
    "a relative name": ({"p/b.py": "n = 1", "p/q/a.py": "from ..b import m\n"}, "ImportError@p/q/a.py:1", "has: n"),
    "a submodule": ({"p/__init__.py": "", "p/cart.py": "", "a.py": "import p.carts\n"}, "ModuleNotFoundError@a.py:1", "'cart'"),
    "a namespace package": ({"p/cart.py": "", "a.py": "from p import carts\n"}, "ImportError@a.py:1", "'cart'"),
    "a src layout": ({"src/p/__init__.py": "", "tests/t.py": "from p import x\n"}, "ImportError@tests/t.py:1", ""),
    "a namesake of the image's": ({"src/pluggy/__init__.py": "", "a.py": "from pluggy import HookimplMarker\n"}, "ImportError@a.py:1", ""),
    "a script in a package": (
        {"p/__init__.py": "", "p/b.py": "", "p/a.py": "from b import f\nif __name__ == '__main__': f()\n"},
        "ImportError@p/a.py:1",
        "",
    ),
    "through a star": (PRICING | {"b.py": "from pricing import *", "a.py": "from b import cost\n"}, "ImportError@a.py:1", ""),
    "a dotted attribute": ({"p/__init__.py": "", "p/b.py": "", "a.py": "import p.b\np.b.x\n"}, "AttributeError@a.py:2", ""),
    "another name is patched": (
        PRICING | {"a.py": "import pricing\ndef f(m):\n    m.setattr(pricing, 'RATE', 2)\n    pricing.cost\n"},
        "AttributeError@a.py:4",
        "",
    ),
    "too few arguments": (
        PRICING | {"a.py": "from pricing import price_of\nprice_of()\n"},
        "TypeError@a.py:2",
        "price_of(item, region=...)",
    ),
    "too many": ("def f(a): pass\nf(1, 2, *[])\n", "TypeError@a.py:2", "at most 1"),
    "a misspelt keyword": ("def f(*, region): pass\nf(regoin=1)\n", "TypeError@a.py:2", "Did you mean 'region'"),
    "an argument twice": ("def f(a): pass\nf(1, a=1)\n", "TypeError@a.py:2", "multiple values"),
    "positional only": ("def f(a, /): pass\nf(a=1)\n", "TypeError@a.py:2", "f(a, /)"),
    "a re-export": (
        {"p/__init__.py": "from .b import f", "p/b.py": "def f(): pass", "a.py": "import p\np.f(1)\n"},
        "TypeError@a.py:2",
        "'path': 'p/b.py'",
    ),
    "a nested function": ("def f():\n    def g(a): g()\n", "TypeError@a.py:2", ""),
    "a cached function": ("from functools import cache\n@cache\ndef f(a): f()\n", "TypeError@a.py:3", ""),
    "a constructor": (CART + "Cart()\n", "TypeError@a.py:4", "Cart(owner)"),
    "an inherited constructor": (CART + "class Big(Cart): pass\nBig(1, 2)\n", "TypeError@a.py:5", ""),
    "no constructor": ("class A: pass\nA(1)\n", "TypeError@a.py:2", ""),
    "a dataclass": (POINT + "P()\n", "TypeError@a.py:6", "P(x, y=...)"),
    "a method of self": (CART + "    def f(self): self.add()\n", "TypeError@a.py:4", "Cart.add(item)"),
    "a method of an instance": (CART + "cart = Cart(1)\ncart.add(1, 2)\n", "TypeError@a.py:5", ""),
    "a method with no self": ("class A:\n    def f(): pass\nA().f()\n", "TypeError@a.py:3", "self"),
    "a class method": ("class A:\n    @classmethod\n    def f(cls, a): pass\nA.f()\n", "TypeError@a.py:4", ""),
}


@pytest.mark.parametrize(("files", "where", "said"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_an_error(files: Files, where: str, said: str) -> None:
    answer = build(files)
    assert summary(answer) == where
    assert answer["diagnostics"][0]["severity"] == "error"
    assert said in str(answer["diagnostics"]).replace("\\'", "'")
    assert build(files, names_warn=True)["diagnostics"][0]["severity"] == "warning"
    assert not summary(build(files, depth="syntax"))
