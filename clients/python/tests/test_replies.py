import pytest

from buildgate import files_in

CODE = "x = 1\n"


def found(reply, path=None):
    return {file["path"]: file["content"] for file in files_in(reply, path)}


@pytest.mark.parametrize(
    "opening",
    [
        "```src/a.py",
        "```python src/a.py",
        "```python:src/a.py",
        '```python title="src/a.py"',
        "```Python filename=./src/a.py",
        "src/a.py\n```python",
        "**src/a.py**\n\n```python",
        "### `src/a.py`\n```",
        "## 2. src/a.py (new)\n```py",
        "**File:** `src\\a.py`\n```python",
        "FILE: src/a.py\n```python",
        "Here is the new `src/a.py`, which `os.path` needs:\n```python",
    ],
)
def test_a_block_is_named_on_its_fence_or_the_line_before(opening):
    assert found(f"Sure.\n\n{opening}\n{CODE}```\nDone.") == {"src/a.py": CODE}


@pytest.mark.parametrize("path", ["__init__.py", "1.py", ".github/a.py", "file.py", "path/a.py", "files/a.py"])
def test_a_heading_keeps_the_whole_name(path):
    assert list(found(f"{path}\n```python\n{CODE}```")) == [path]
    assert list(found(f"### 1. **{path}**\n```python\n{CODE}```")) == [path]


@pytest.mark.parametrize(
    ("tag", "comment", "path"),
    [("cs", "// Cart.cs", "Cart.cs"), ("python", "# file: a/b.py", "a/b.py"), ("xml", "<!-- A.csproj -->", "A.csproj")],
)
def test_a_comment_names_a_block_and_stays_so_that_line_numbers_hold(tag, comment, path):
    assert found(f"```{tag}\n{comment}\n{CODE}```") == {path: f"{comment}\n{CODE}"}


def test_commands_and_output_are_not_files():
    reply = f"a.py\n```python\n{CODE}```\nRun `a.py`:\n```bash\npython a.py\n```\nOutput of `a.py`:\n```\n1\n```\na.py\n```text\n1\n```"
    assert found(reply) == found(reply, "a.py") == {"a.py": CODE}


def test_several_files_come_back_and_the_later_of_two_versions_counts():
    reply = "go.mod\n```\nmodule m\n```\nmain.go\n```go\nold\n```\nBetter:\n```go main.go\nnew\n```"
    assert found(reply) == {"go.mod": "module m\n", "main.go": "new\n"}


def test_with_no_names_the_last_source_block_is_the_file():
    assert found("```C++\nold\n```\n```cpp\nnew\n```\n```text\n3\n```") == {"main.cpp": "new\n"}


def test_with_a_path_no_other_file_comes_back():
    reply = "```csharp Contracts.cs\ntheirs\n```\n```csharp\nmine\n```"
    assert files_in(reply, "src/Cart.cs", author="ada") == [{"path": "src/Cart.cs", "content": "mine\n", "author": "ada"}]
    assert found("```\nbare\n```", "a.py") == {"a.py": "bare\n"}
    assert found("```sh\nls\n```", "a.py") == {}


@pytest.mark.parametrize("reply", ["", "I cannot help with that.", "Use ```x``` here.", "```json\n{}\n```"])
def test_a_reply_with_no_code_has_no_files(reply):
    assert found(reply) == {}


@pytest.mark.parametrize("save", [lambda s: s.replace("\n", "\r\n"), lambda s: "\ufeff" + s, lambda s: f"\n\n{s}\n\n", str.rstrip])
def test_a_reply_reads_the_same_however_it_was_saved(save):
    assert found(save("```python a.py\nif x:\n\n    y = '\u2028\f'\n```  \n")) == {"a.py": "if x:\n\n    y = '\u2028\f'\n"}


def test_a_fence_inside_a_block_does_not_close_it():
    assert found('````python\ns = """\n```\n"""\n````') == {"main.py": 's = """\n```\n"""\n'}
    assert found('~~~python\n"""\n```\n    ~~~\n"""\n~~~') == {"main.py": '"""\n```\n    ~~~\n"""\n'}


def test_a_block_in_a_list_loses_the_lists_indent():
    assert found("1. `a.py`\n   ```python\n   if x:\n       y\n   ```") == {"a.py": "if x:\n    y\n"}


def test_a_reply_that_was_cut_off_gives_what_there_is():
    assert found("```python\ndef f(") == {"main.py": "def f(\n"}


@pytest.mark.parametrize("draft", ["try: ```\nx\n```\n", "```python\nnever closed\n", "```python\nx\n``` so."])
def test_a_draft_need_not_close_its_fences(draft):
    assert found(f"<think>{draft}</think>\r\n```python\n{CODE}```") == {"main.py": CODE}


def test_code_may_mention_the_end_of_a_thought():
    assert found("```python\nx = s.split('</think>')\n```") == {"main.py": "x = s.split('</think>')\n"}


@pytest.mark.parametrize(("before", "after"), [("<answer>", "</answer>"), ("<answer>\n", " </answer>\n"), ("Here it is: ", "")])
def test_a_fence_may_touch_a_tag_or_end_a_sentence(before, after):
    assert found(f"{before}```python\n{CODE}```{after}") == {"main.py": CODE}


def test_named_data_does_not_push_out_the_unnamed_program():
    assert found(f"```python\n{CODE}```\n**input.txt**\n```\n1 2\n```") == {"main.py": CODE, "input.txt": "1 2\n"}


def test_a_whole_path_wins_over_the_same_name_in_another_folder():
    assert found("```rust a/mod.rs\na\n```\n```rust b/mod.rs\nb\n```", "a/mod.rs") == {"a/mod.rs": "a\n"}


def test_drafts_in_a_models_reasoning_are_left_out():
    assert found(f"<think>\n```python draft.py\nno\n```\n</think>```python\n{CODE}```") == {"main.py": CODE}


ADD = "def add(a, b):\n    return a + b\n"


@pytest.mark.parametrize(
    ("path", "solution", "example"),
    [
        ("main.py", ADD, "print(add(1, 2))  # 3\n"),
        ("main.py", ADD, ">>> add(1, 2)\n3\n"),
        ("main.py", ADD, "from solution import add\n\ndef test_add():\n    assert add(1, 2) == 3\n"),
        ("main.py", "class Solution:\n    def f(self): ...\n", "s = Solution()\nprint(s.f())\n"),
        ("main.py", "print(input())\n", "# Example usage\nrun('a')\n"),
        ("main.js", "const add = (a, b) => a + b;\n", "const sum = add(1, 2);\nconsole.log(sum);\n"),
        ("main.go", "func Add(a, b int) int { return a + b }\n", "func main() {\n\tif Add(1, 2) {\n\t}\n}\n"),
        ("main.cpp", "vector<int> add(int a)\n{\n}\n", "int main() {\n    for (int x : add(1)) {}\n}\n"),
        ("main.java", "class Sum { static int add(int a) { } }\n", "class Main { public static void main(String[] a) { Sum.add(1); } }\n"),
        ("main.rs", "fn add(a: i32) -> i32 { a }\n", "fn main() { add(1); }\n"),
    ],
)
def test_a_closing_usage_example_is_not_the_solution(path, solution, example):
    tag = path.partition(".")[2]
    for name in "", " " + path:
        reply = f"```{tag}{name}\n{solution}```\nFor example:\n```{tag}{name}\n{example}```"
        assert found(reply) == found(reply, path) == {path: solution}


@pytest.mark.parametrize(
    "later", ["def add(a, b):\n    return b + a\nprint(add(1, 2))\n", "def plus(a, b): ...\n", "print(1 + 2)  # no add()\n"]
)
def test_a_later_solution_still_counts(later):
    assert found(f"```python\n{ADD}```\nWith less memory usage:\n```python\n{later}```") == {"main.py": later}
