"""Calls a submitted function for each line on descriptor 3, and answers on descriptor 4. Usage: call.py FILE CLASS NAME"""

import os
import sys

import plain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any


def load(file: str) -> ModuleType:
    """Import the file, so that what it does only as a main program is left undone."""
    folder, name = os.path.split(file.removesuffix(".py"))
    names = [] if name == "__init__" else [name]
    while os.path.exists(f"{folder}/__init__.py") and folder != os.getcwd():
        folder, package = os.path.split(folder)
        names.insert(0, package)
    sys.path[0] = folder
    del sys.modules["plain"]
    if folder != os.path.dirname(file):
        __import__(".".join(names))
        return sys.modules[".".join(names)]
    module = type(sys)("submission" if name in sys.modules else name)
    module.__file__, sys.modules[module.__name__] = file, module
    with open(file, "rb") as source:
        code = compile(source.read(), file, "exec", dont_inherit=True)
    try:  # noqa: SIM105 (contextlib takes longer to import than a call does)
        exec(code, vars(module))
    except (EOFError, SystemExit):  # a usage example at its end reads input, or runs tests; the function is judged all the same
        pass
    return module


def find(module: ModuleType, class_name: str, name: str) -> Callable[[], Any] | None:
    """Return what gets the function for one call. A model may have put it in a class, or left the class out."""
    names = vars(module)
    own_classes = [kind for kind in names.values() if isinstance(kind, type) and kind.__module__ == module.__name__]
    for owner in [names.get(class_name), module, *own_classes]:
        member = getattr(owner, name, None) if owner is not None else None
        if not callable(member):
            continue
        is_method = isinstance(owner, type) and not isinstance(vars(owner).get(name), (staticmethod, classmethod))
        return (lambda: getattr(owner(), name)) if is_method else (lambda: member)  # type: ignore[misc, operator]  # noqa: B023
    return None


def answer(get_function: Callable[[], Any], line: bytes) -> dict[str, object]:
    positional, named = plain.read(line)
    try:
        value = get_function()(*positional, **named)
        if type(value).__name__ == "coroutine":
            value = __import__("asyncio").run(value)
    except Exception as error:
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        sys.__excepthook__(type(error), error, error.__traceback__)
        return {"raised": [kind.__name__ for kind in type(error).__mro__], "message": str(error)[:2000]}
    try:
        return {"value": plain.tagged(value)}
    except plain.NotPlain as error:
        return {"unfit": f"it returned a value of the type {error}, which is not plain data"}
    except RecursionError:
        return {"unfit": "it returned a value that contains itself, or is nested too deeply"}


def main() -> None:
    file, class_name, name = sys.argv[1:4]
    sys.argv = [file]
    del globals()["__file__"]  # or multiprocessing's children would run this file again
    with open(3, "rb") as calls, open(4, "wb") as answers:
        get_function = find(load(file), class_name, name)
        for line in calls:
            answers.write(plain.line_of(answer(get_function, line) if get_function else {"missing": True}))
            answers.flush()
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()
    os._exit(0)


main()
