"""Splits a unified diff by file. The gate reads the hunks."""

import re

# Git's header, or the two names with a hunk after them.
START = re.compile(r"^(?:diff --git .*\n|--- (?P<old>.*)\n\+\+\+ (?P<new>.*)\n(?=@@))", re.MULTILINE)
HUNK = re.compile(r"^@@", re.MULTILINE)
_NEW_NAME = re.compile(r'^(?:rename|copy) to (.*)|\Adiff --git .* ("b/.*")\r?$|\Adiff --git .*? (b/.*)', re.MULTILINE)


def by_file(diff: str) -> dict[str, str]:
    """Return each file's part, under the path that the file has afterwards, or had before it was deleted."""
    starts: list[re.Match[str]] = []
    for match in START.finditer(diff):
        if (
            match["old"] is not None
            and starts
            and starts[-1]["old"] is None
            and _is_header_of(diff[starts[-1].start() : match.start()], match)
        ):
            continue
        starts.append(match)
    parts: dict[str, str] = {}
    for start, end in zip(starts, [*(match.start() for match in starts[1:]), len(diff)], strict=False):
        part = diff[start.start() : end]
        if name := _name_of(part):
            parts[name] = parts.get(name, "") + part
    return parts


def hunks_of(part: str) -> str:
    """Return a file's part without its header."""
    return part[match.start() :] if (match := HUNK.search(part)) else ""


def _is_header_of(header: str, names: re.Match[str]) -> bool:
    return not HUNK.search(header) and _file_in(names).rpartition("/")[2] in _unquote(header.partition("\n")[0])


def _name_of(part: str) -> str:
    if names := next((match for match in START.finditer(part) if match["old"] is not None), None):
        return _file_in(names)
    found = _NEW_NAME.findall(part)
    renamed, quoted, plain = found[-1] if found else ("", "", "")
    return _unquote(renamed.strip()) or _unquote((quoted or plain).strip()).removeprefix("b/")


def _file_in(names: re.Match[str]) -> str:
    old, new = (_unquote(names[side].partition("\t")[0].strip()) for side in ("old", "new"))
    if new == "/dev/null":
        return old.removeprefix("a/")
    return new.removeprefix("b/") if old == "/dev/null" or old.startswith("a/") else new


def _unquote(name: str) -> str:
    """Git quotes a name with unusual bytes, and writes those in octal."""
    if '"' not in name:
        return name
    octal = re.sub(rb"\\([0-3][0-7]{2})", lambda match: bytes([int(match[1], 8)]), name.strip('"').encode(errors="replace"))
    return octal.decode(errors="replace")
