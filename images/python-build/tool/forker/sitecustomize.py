"""The forker: an interpreter that pauses in its start-up, and goes on from there in a fork for each start of a program.

The interpreter imports this module just before it would run the script. Each fork returns from that import, so the script is
found, run and ended by the interpreter's own code. The forker itself runs nothing of the submission's. It speaks the protocol
of the guest's launchers, with the names of the modules that the program imports in the place of variables.
"""

import sys

FRESH = frozenset(sys.modules)

# These come after FRESH is taken, since a new interpreter lacks some of them.
import _socket  # noqa: E402
import atexit  # noqa: E402
import ctypes  # noqa: E402
import gc  # noqa: E402
import marshal  # noqa: E402
import os  # noqa: E402

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import FrameType, ModuleType

HERE = os.path.dirname(__file__)
SOCKET = 3
PR_SET_DUMPABLE = 4
RETURN = compile("", "", "exec").co_code[-2]

script: list[FrameType] = []

libc = ctypes.PyDLL(None)
prctl, leave = libc.prctl, libc.exit
bootstrap = sys.modules["_frozen_importlib"]

# For each module that may be loaded ahead, all that importing it adds to a new interpreter's sys.modules.
with open(f"{HERE}/imports", "rb") as table:
    IMPORTS: dict[str, list[str]] = marshal.load(table)


def receive(guest: _socket.socket) -> tuple[list[str], list[int]]:
    """Return a command's fields and its descriptors. Exit when the guest has closed the socket."""
    size, control, _, _ = guest.recvmsg(4, 64, _socket.MSG_WAITALL)
    if len(size) < 4:
        os._exit(0)
    text = guest.recv(int.from_bytes(size), _socket.MSG_WAITALL)
    return os.fsdecode(text).split("\0"), memoryview(control[0][2]).cast("i").tolist()


def fork_orphan(guest: _socket.socket) -> bool:
    """Fork twice, so that the program is the guest's child, as any other is. Return true in the program's process."""
    adopted, adopting = os.pipe()
    parent = os.fork()
    if parent == 0 and os.fork() != 0:
        os._exit(0)
    if parent != 0:
        os.close(adopted)
        if os.waitpid(parent, 0)[1] != 0:
            os._exit(1)
        os.close(adopting)
        return False
    os.close(adopting)
    os.read(adopted, 1)
    os.close(adopted)
    os.setpgid(0, 0)
    guest.send(os.getpid().to_bytes(4) + bytes(4))
    guest.close()
    return True


def hide_modules() -> None:
    """Take the modules that were loaded ahead out of sys.modules, until the program imports them."""
    ahead = {name: sys.modules.pop(name) for name in sys.modules.keys() - FRESH}
    load = bootstrap._load_unlocked

    def _load_unlocked(spec: ModuleSpec) -> ModuleType:
        module = ahead.get(spec.name)
        if module is None or module.__spec__ is None or module.__spec__.origin != spec.origin:
            loaded: ModuleType = load(spec)
            return loaded
        for name in IMPORTS.get(spec.name, [spec.name]):
            if name in ahead:
                sys.modules.setdefault(name, ahead.pop(name))
        return module

    # Tracebacks and warnings pass over the frames of this file name.
    _load_unlocked.__code__ = _load_unlocked.__code__.replace(co_filename=load.__code__.co_filename)
    bootstrap._load_unlocked = _load_unlocked  # type: ignore[attr-defined]


def note_script(frame: FrameType, _event: str, _argument: object) -> None:
    """Keep the script's frame as it starts, and then stop looking."""
    if frame.f_globals is vars(sys.modules["__main__"]):
        sys.setprofile(None)
        script.append(frame)


def end_early() -> None:
    """Skip the interpreter's teardown, which takes longer than most programs, if nothing could observe it."""
    # Only a script that has run to its last instruction is known to exit with 0.
    ran_through = any(frame.f_code.co_code[frame.f_lasti] == RETURN for frame in script)
    script.clear()
    if ran_through and not any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects()))):
        try:
            for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
                stream.flush()  # type: ignore[union-attr]
        except Exception:  # the teardown reports it
            pass
        else:
            leave(0)
    gc.unfreeze()


def serve() -> None:
    """Return only in a program's process, with its descriptors, folder and arguments in place."""
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    sys.path.remove(HERE)
    del os.environ["PYTHONPATH"]
    guest = _socket.socket(fileno=SOCKET)
    while True:
        (folder, _, count, *rest), descriptors = receive(guest)
        arguments, hints = rest[: int(count)], rest[int(count) :]
        for name in hints:
            if name in IMPORTS and name not in sys.modules:
                __import__(name)
        for searched in sys.path_importer_cache.keys() - sys.path:
            del sys.path_importer_cache[searched]
        gc.freeze()
        if fork_orphan(guest):
            break
        for descriptor in descriptors:
            os.close(descriptor)
    # They were received in rising order, above the socket, so none is overwritten before it is copied.
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(folder)
    sys.argv += arguments
    sys.orig_argv += arguments
    prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)


try:
    serve()
    hide_modules()
    atexit.register(end_early)
    sys.setprofile(note_script)
except BaseException:  # the interpreter would go on to run the script, which the forker must never do
    os._exit(1)
# The interpreter takes this to mean that there is no such module, and forgets it.
raise ImportError(name=__name__)
