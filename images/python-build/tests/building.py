from typing import Any

import server

Files = str | dict[str, str]


def build(files: Files, **options: Any) -> dict[str, Any]:
    """Text alone is the file a.py."""
    named = {"a.py": files} if isinstance(files, str) else files
    sources = [path for path in named if path.endswith(".py")]
    return server.build({"sources": sources} | options, {path: content.encode() for path, content in named.items()})


def summary(answer: dict[str, Any]) -> str:
    return " ".join(f"{found['code']}@{found['path']}:{found['line']}" for found in answer["diagnostics"])
