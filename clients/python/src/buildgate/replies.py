"""Finds the files in a model's reply."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from . import _diffs
from .types import File

# Each language's tags, with the extensions of its files. The first extension is that of a block with no name.
_LANGUAGES = {
    "csharp cs c#": ".cs",
    "go golang": ".go .mod",
    "python py python3": ".py",
    "typescript ts": ".ts .mts .cts .tsx",
    "tsx": ".tsx",
    "javascript js node nodejs": ".js .mjs .cjs",
    "java": ".java",
    "rust rs": ".rs",
    "cpp c++ cc cxx": ".cpp .cc .cxx .hpp .hh .h",
    "c": ".c .h",
}
_EXTENSIONS = {tag: extensions.split() for tags, extensions in _LANGUAGES.items() for tag in tags.split()}
_SOURCES = {extension for extensions in _EXTENSIONS.values() for extension in extensions} - {".mod"}
_DIFF_TAGS = ("diff", "patch", "udiff")
_LIKE_A_DIFF = re.compile(r"^(?:\*\*\* Begin Patch|--- .*\n\+\+\+ |@@ -\d)", re.MULTILINE)

_PATH = r"(?P<path>[\w@+./\\-]{1,1024}\.[A-Za-z]\w{0,9})"
_LABEL = r"(?:(?:file ?name|file|path)\**[: ])?"
_OPENING = re.compile(r"(?P<indent> *(?:[-*+] +|\d+[.)] +)?)(?P<fence>`{3,}(?!.*`)|~{3,})(?P<info>.*)")
# A fence can touch a tag such as <answer>, or end a sentence if it names a language.
_TAG_BEFORE = re.compile(r"^<\w+> *(?=```)")
_TAG_AFTER = re.compile(r" *</\w+>$")
_SENTENCE_BEFORE = re.compile(rf"([^`]*[^`\s]) *(```(?:{'|'.join(map(re.escape, _EXTENSIONS))})) *", re.IGNORECASE)
_END_OF_THOUGHT = re.compile(r"(?:^[ `]*</think>|</think> *(?:```.*)?\r?$)", re.MULTILINE)
_IN_INFO = re.compile(rf"""(?:^|[\s:={{])["']?{_PATH}["'}}]*(?:\s|$)""")
_IN_COMMENT = re.compile(rf"(?://+|#|/\*|<!--) ?{_LABEL} ?{_PATH} ?(?:\*/|-->)?", re.IGNORECASE)
_AS_HEADING = re.compile(rf"[-#>*\d.) ]{{0,12}}?{_LABEL}[*` ]{{0,6}}{_PATH}[*`: ]{{0,6}}(?:\(.*\)[*: ]{{0,4}})?", re.IGNORECASE)
_IN_SENTENCE = re.compile(rf"(?:`|\*\*){_PATH}(?:`|\*\*)")
_LONGEST_NAMING_LINE = 2000

_COMMENT_OR_STRING = re.compile(r"""(?:#|//).*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""")
# A declaration has a keyword, or is a function that is assigned, or a signature with a type before it and a brace after.
_DECLARATION = re.compile(
    r"\b(?:def|class|struct|function|fn|func(?: ?\([^()\n]{0,200}\))?)[ \t]+(\w+)"
    r"|^(?:export )?(?:(?:const|let|var) )?(\w+)(?::[^=\n]{0,200})? = (?:async )?"
    r"(?:function\b|lambda\b|(?:\([^()]{0,400}\)[^=\n]{0,80}|\w+ ?)=>)"
    r"|(?<=[\w>\]*&])(?<!\bnew)(?<!\belse)(?<!\bif)(?<!\bwhile)(?<!\bin)(?<!\bmatch)(?<!\brange)"
    r"[ *&]{1,4}(?!(?:if|for|foreach|while|switch|catch|using|range)\b)(\w+) ?\([^(){};]{0,400}\)"
    r"\s{0,40}(?:const\s{0,40}|throws [\w, ]{1,200})?(?:\{|=>)",
    re.MULTILINE,
)
# An example declares these only to have somewhere to make its calls.
_SCAFFOLD = re.compile(r"(?i:main|program|(?:test|example|demo|usage)\w*|\w+_(?:tests?|example|demo))|\w+(?:Tests?|Example|Demo)")
_USAGE = re.compile(r"\b(?:example|sample) usage\b|\busage example|^\W*usage\W*$", re.IGNORECASE)


@dataclass
class _Block:
    info: str
    line_before: str
    lines: list[str] = field(default_factory=list)
    closed: bool = False

    @property
    def tag(self) -> str:
        word = re.split(r"[\s:,{]", self.info, maxsplit=1)[0].lower()
        return "" if "." in word or "=" in word else word

    @property
    def is_diff(self) -> bool:
        start = "".join(self.lines[:3])
        return self.tag in _DIFF_TAGS or start.startswith("@@ -") or bool(_diffs.START.match(start))

    @property
    def diff(self) -> str:
        """With no last line feed, the gate refuses a diff that was cut off."""
        text = "".join(self.lines)
        return text if self.closed else text.removesuffix("\n")

    def is_in_language_of(self, path: str) -> bool:
        return PurePosixPath(path).suffix.lower() in _EXTENSIONS.get(self.tag, ())

    def could_be(self, path: str) -> bool:
        """A shell command or a program's output is not the source file that is named beside it."""
        of_no_language = self.tag not in _EXTENSIONS and PurePosixPath(path).suffix.lower() not in _SOURCES
        return not self.tag or self.is_diff or of_no_language or self.is_in_language_of(path)

    @cached_property
    def code(self) -> str:
        return _COMMENT_OR_STRING.sub("", "".join(line[:_LONGEST_NAMING_LINE] for line in self.lines))

    @cached_property
    def declared(self) -> set[str]:
        return {"".join(names) for names in _DECLARATION.findall(self.code)}

    @cached_property
    def used(self) -> set[str]:
        return set(re.findall(r"\b(\w+)(?=[(.<]|::)", self.code)) - self.declared

    def shows_use_of(self, names: set[str]) -> bool:
        """Whether this only shows how to use earlier code, which declares the names."""
        first_line = self.lines[0].strip()[:_LONGEST_NAMING_LINE] if self.lines else ""
        if first_line.startswith(">>>"):
            return True
        if not all(_SCAFFOLD.fullmatch(name) for name in self.declared):
            return False
        announced = _USAGE.search(self.line_before) or (first_line.startswith(("#", "//")) and _USAGE.search(first_line))
        return not self.used.isdisjoint(names) or bool(announced and not self.declared)

    def name(self) -> str | None:
        if match := _IN_INFO.search(self.info):
            return match["path"]
        first_line = self.lines[0].strip() if self.lines else ""
        for match in _AS_HEADING.fullmatch(self.line_before), _IN_COMMENT.fullmatch(first_line):
            if match and self.could_be(match["path"]):
                return match["path"]
        mentioned = {path for path in _IN_SENTENCE.findall(self.line_before) if self.is_diff or self.is_in_language_of(path)}
        return mentioned.pop() if len(mentioned) == 1 and self.line_before.rstrip("*").endswith(":") else None


def files_in(reply: str, path: str | None = None, *, author: str | None = None) -> list[File]:
    """Return the files in a reply's fenced blocks. Of two blocks with one name, the later counts.

    A block is named on its fence, on the line before it, or by a comment on its first line. If no source is named, the last
    block in a language that the gate builds is the file `main`, with that language's extension. A block that only shows how to
    use an earlier one never takes its place.

    With `path`, the reply is for that one file, and no other is returned. It is the block of that name, or else the last
    in its language that has no name, or else the last that could be it. A reply with no such block gives an empty list.

    A unified diff, fenced or bare, gives files with a `patch` in place of their `content`, for a round to apply to its base.
    """
    blocks, diffs = [], _bare_diff(reply)
    if not diffs:
        every = _blocks(reply)
        blocks, diffs = [block for block in every if not block.is_diff], _fenced_diffs(every, path)
    if path:
        diffs = _one_diff(diffs, path)
    if diffs:  # beside a diff, a block with no name only shows how the code reads or is used
        blocks = [block for block in blocks if block.name()]
        blocks = [block for block in blocks if not path or _clean(block.name() or "") == _clean(path)]
    found = _one_file(blocks, path) if path else _all_files(blocks)
    if diffs and found:  # a block that comes before a diff of its file is a quotation
        every = _blocks(reply)
        found = {name: block for name, block in found.items() if not _is_patched_later(name, block, every, path)}
    files: list[File] = [{"path": name, "content": "".join(block.lines)} for name, block in found.items()]
    files += [{"path": name, "patch": diff} for name, diff in diffs.items() if name not in found]
    if author is not None:
        for file in files:
            file["author"] = author
    return files


def _is_patched_later(name: str, block: _Block, every: list[_Block], path: str | None) -> bool:
    last = max(i for i, other in enumerate(every) if other == block)
    later = _fenced_diffs(every[last + 1 :], path)
    return bool(_one_diff(later, path)) if path else name in later


def unread_diff(reply: str) -> str:
    """What is meant as a diff but gives `files_in` no file. A sketch that a whole file follows does not count."""
    if _bare_diff(reply):
        return ""
    blocks, unread = _blocks(reply), ""
    for block in blocks:
        if block.is_diff or _LIKE_A_DIFF.match(block.diff):
            start = _diffs.START.search(block.diff)
            if start and _LIKE_A_DIFF.search(before := block.diff[: start.start()]):
                unread += before
            elif not _fenced_diffs([block], None):
                unread += block.diff
        elif block.name():
            unread = ""
    if not blocks and _LIKE_A_DIFF.search(text := _after_thought(reply)):
        return text
    return unread if unread.strip() else ""


def _bare_diff(reply: str) -> dict[str, str]:
    """The files of a diff that starts before any fence does."""
    text = _after_thought(reply.removeprefix("\ufeff"))
    start = _diffs.START.search(text)
    return {} if not start or re.search("```|~~~", text[: start.start()]) else _diffs.by_file(text[start.start() :])


def _fenced_diffs(blocks: list[_Block], path: str | None) -> dict[str, str]:
    """Hunks with no header are for the file that their block names, or else for `path`."""
    diffs: dict[str, str] = {}
    for block in (block for block in blocks if block.is_diff):
        parts = _diffs.by_file(block.diff)
        if not parts and (hunks := _diffs.hunks_of(block.diff)) and (name := block.name() or path):
            parts = {_clean(name): hunks}
        for file, part in parts.items():
            diffs[file] = diffs.get(file, "") + part
    return diffs


def _one_diff(diffs: dict[str, str], path: str) -> dict[str, str]:
    if _clean(path) in diffs:
        return {path: diffs[_clean(path)]}
    alike = [part for name, part in diffs.items() if PurePosixPath(name).name == PurePosixPath(_clean(path)).name]
    return {path: hunks} if len(alike) == 1 and (hunks := _diffs.hunks_of(alike[0])) else {}


def _all_files(blocks: list[_Block]) -> dict[str, _Block]:
    versions: dict[str, list[_Block]] = {}
    for block in blocks:
        if name := block.name():
            versions.setdefault(_clean(name), []).append(block)
    named = {name: _solution(same) for name, same in versions.items()}
    sources = [block for block in blocks if block.tag in _EXTENSIONS and not block.name()]
    if not sources or any(PurePosixPath(name).suffix.lower() in _SOURCES for name in named):
        return named
    solution = _solution(sources)
    return named | {"main" + _EXTENSIONS[solution.tag][0]: solution}


def _solution(blocks: list[_Block]) -> _Block:
    """The last of the blocks that is no example of how to use an earlier one."""
    solution, names = blocks[0], set(blocks[0].declared)
    for block in blocks[1:]:
        if not block.shows_use_of(names):
            solution = block
            names |= block.declared
    return solution


def _one_file(blocks: list[_Block], path: str) -> dict[str, _Block]:
    unnamed = [block for block in blocks if not block.name()]
    candidates = (
        [block for block in blocks if _clean(block.name() or "") == _clean(path)]
        or [block for block in blocks if PurePosixPath(_clean(block.name() or "")).name == PurePosixPath(_clean(path)).name]
        or [block for block in unnamed if block.is_in_language_of(path)]
        or [block for block in blocks if block.is_in_language_of(path)]
        or [block for block in unnamed if block.could_be(path)]
    )
    return {path: _solution(candidates)} if candidates else {}


def _clean(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")


def _after_thought(reply: str) -> str:
    """What comes before </think> is a draft, whose fences need not be in pairs. Code can have that tag in mid-line."""
    ends = [reply.index("</think>", match.start()) + len("</think>") for match in _END_OF_THOUGHT.finditer(reply)]
    return reply[ends[-1] :] if ends else reply


def _blocks(reply: str) -> list[_Block]:
    """A block that is never closed runs to the end, and the gate then says that the file looks cut off."""
    blocks: list[_Block] = []
    fence, indent, line_before = "", 0, ""
    # str.splitlines would also split at a form feed or U+2028 in the code.
    for line in re.split(r"\r?\n", _after_thought(reply.removeprefix("\ufeff")).removesuffix("\n").removesuffix("\r")):
        text = line.strip()
        if fence:
            margin = len(line) - len(line.lstrip(" "))
            is_fence = text.startswith(fence) and not _TAG_AFTER.sub("", text[:_LONGEST_NAMING_LINE]).strip(fence[0])
            if is_fence and margin < indent + (1 if blocks[-1].is_diff else 4):  # in a diff, a space before a fence makes it context
                fence, line_before, blocks[-1].closed = "", "", True
            else:
                blocks[-1].lines.append(line[min(margin, indent) :] + "\n")
            continue
        if "</think>" in line:
            blocks, line = [], line.rpartition("</think>")[2]
        start = _TAG_BEFORE.sub("", line[:_LONGEST_NAMING_LINE])
        if not _OPENING.fullmatch(start) and (sentence := _SENTENCE_BEFORE.fullmatch(start)):
            line_before, start = sentence[1].strip(), sentence[2]
        if opening := _OPENING.fullmatch(start):
            fence, indent = opening["fence"], len(opening["indent"])
            blocks.append(_Block(opening["info"].strip(), line_before))
        elif text:
            line_before = line.strip()[-_LONGEST_NAMING_LINE:]
    return blocks
