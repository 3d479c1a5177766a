"""Writes the forker's table of the modules that it may load ahead. It runs once, as the image is built."""

import marshal
import subprocess
import sys
from pathlib import Path

# What small programs usually import. None starts a thread, or keeps the time or its process's id.
USUAL = """array bisect collections copy ctypes datetime decimal fractions functools heapq itertools json math operator random re
string typing _json _socket atexit gc"""

LIST_NEW = "import sys; fresh = set(sys.modules); __import__(sys.argv[1]); print(*(name for name in sys.modules if name not in fresh))"


def main() -> None:
    table: dict[str, list[str]] = {}
    wanted = USUAL.split()
    for name in wanted:
        table[name] = subprocess.check_output([sys.executable, "-B", "-c", LIST_NEW, name], text=True, cwd="/").split()
        wanted += [other for other in table[name] if other not in wanted and "." not in other]
    (Path(__file__).parent / "forker" / "imports").write_bytes(marshal.dumps(table))


if __name__ == "__main__":
    main()
