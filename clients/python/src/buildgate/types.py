# Code generated from the OpenAPI document by "go generate ./clients/...". DO NOT EDIT.
# ruff: noqa: E501
# fmt: off
"""What crosses the wire. At run time each is a plain dict, and an answer may have more fields than these."""

from typing import Any, Literal, NotRequired, TypedDict


class Batch(TypedDict):
    cancelled: bool
    """A cancel was asked for."""
    counts: "BatchCounts"
    created_at: str
    done: int
    """The lines that were refused, or whose build has ended."""
    finished_at: NotRequired[str]
    grade: NotRequired["Grade"]
    """Only with group_by."""
    id: str
    passes: NotRequired["BatchPasses"]
    """What passing meant. Lines that an older release ended are not counted."""
    total: int
    """The lines that are not blank."""


class BatchCounts(TypedDict):
    cancelled: int
    error: int
    """The gate's faults; they say nothing about the code."""
    failed: int
    passed: int
    refused: int


class BatchList(TypedDict):
    batches: list["Batch"]
    next: NotRequired[str]
    """The cursor of the next page; absent on the last."""


class BatchPasses(TypedDict):
    compiled: int
    """They compiled, and asked for nothing more."""
    ran: int
    """Their program exited with 0. Its output was not checked."""
    tested: int
    """They passed their tests."""


class BatchResult(TypedDict):
    build: NotRequired["Build"]
    line: int
    """1-based; blank lines count."""
    refusal: NotRequired["Refusal"]


class Build(TypedDict):
    attempts: int
    """How many times a worker took the build, not counting those that it put back."""
    base: NotRequired[str]
    batch: NotRequired[str]
    """The batch that the build is a line of."""
    cached: bool
    """The verdict is that of an earlier build of the same files and options."""
    cause: NotRequired[Literal["code", "project", "unavailable", "limit", "run", "tests"]]
    """Why a failed build failed."""
    changed_by: NotRequired[list[str]]
    """On a round that failed: the authors who changed a file in it."""
    checked: NotRequired[dict[str, Literal["none", "syntax", "declarations", "bodies", "build", "run", "tests"]]]
    """On a build that failed to compile: how far each folder's sources got. One that is not listed is like the folder above it."""
    complete: bool
    """True only when no error can be hiding others."""
    counts: "Counts"
    created_at: str
    cut: NotRequired[bool]
    """The tenant had no room for the whole verdict. It keeps its status, its true counts and its first errors."""
    diagnostics: list["Diagnostic"]
    """Errors first, then by path, line and column."""
    evidence: "Evidence"
    exit_code: NotRequired[int]
    """The build tool's; absent if it did not run to its end."""
    finished_at: NotRequired[str]
    fixed: NotRequired[list["Diagnostic"]]
    """The base's diagnostics that this round checked, and no longer has. Their places are the old ones."""
    id: str
    labels: NotRequired[dict[str, str]]
    lane: Literal["fast", "full"]
    limits: "Limits"
    options: NotRequired["Options"]
    """Those in force that differ from the defaults."""
    output: str
    """The start and end of what the build printed."""
    output_truncated: bool
    owners: NotRequired[dict[str, str]]
    """The owners in force, by glob."""
    progress: NotRequired["Progress"]
    """On a running build that has got past compiling."""
    protect: NotRequired[list[str]]
    """The globs in force."""
    ref: NotRequired[str]
    run: NotRequired["RunResult"]
    """Present once the program ran."""
    started_at: NotRequired[str]
    status: Literal["queued", "running", "passed", "failed", "error", "cancelled"]
    tests: NotRequired["TestReport"]
    """Present once the tests have started."""
    timings: "Timings"
    toolchain: NotRequired[str]
    """The one that builds, runs and tests it."""
    toolchains: NotRequired[list[str]]
    """Every toolchain that checks it, with that one first."""
    unchecked: NotRequired[list["Unchecked"]]
    """Earlier diagnostics that this round did not get far enough to check."""


class BuildList(TypedDict):
    builds: list["Build"]
    next: NotRequired[str]
    """The cursor of the next page; absent on the last."""


class Case(TypedDict):
    args: NotRequired[list[str]]
    arguments: NotRequired[Any]
    """With call: a list, or an object for named arguments."""
    expect: NotRequired["Expect"]
    group: NotRequired[str]
    """The cases of one group earn their weights only if all of them pass."""
    hidden: NotRequired[bool]
    """No answer gives back its input, its expectation, its output or its message."""
    name: NotRequired[str]
    """Its number, from 1, by default."""
    stdin: NotRequired[str]
    weight: NotRequired[float]
    """Its part in the score; 1 by default."""


class CaseGiven(TypedDict):
    args: NotRequired[list[str]]
    arguments: NotRequired[Any]
    """Arguments or a value that had to be cut are a string that ends in an ellipsis."""
    expect: "Expect"
    stdin: NotRequired[str]


class Check(TypedDict):
    detail: str
    name: str
    outcome: Literal["held", "violated", "unknown"]


class Checker(TypedDict):
    args: NotRequired[list[str]]
    """They follow those that the protocol gives it."""
    files: list["File"]
    interactive: NotRequired[bool]
    """It talks with the program, and a case's stdin goes to it alone."""
    protocol: Literal["kattis", "testlib"]
    toolchain: NotRequired[str]
    """By default, the one whose source files there are."""


class CodeCount(TypedDict):
    code: str
    count: int


class Counts(TypedDict):
    errors: int
    fixed: NotRequired[int]
    """On a build with a base: how many of the base's diagnostics were checked, and are gone."""
    omitted: int
    """How many the list leaves out."""
    warnings: int


class Diagnostic(TypedDict):
    author: NotRequired[str]
    """Who can mend it: its file's author or, if that file is protected, a related one's."""
    code: NotRequired[str]
    column: NotRequired[int]
    """1-based, in UTF-16 units."""
    end_column: NotRequired[int]
    """The first column after the span."""
    end_line: NotRequired[int]
    generated: NotRequired[bool]
    """The build made the file at path."""
    hint: NotRequired[str]
    """Advice on how to mend it."""
    line: NotRequired[int]
    message: str
    missing_package: NotRequired[str]
    """On an error about a package that the gate lacks: its name."""
    new: NotRequired[bool]
    """On a build with a base: the base did not have it, nor carry it as unchecked."""
    origin: Literal["compiler", "build", "gate"]
    path: NotRequired[str]
    """The submitted path, or what a #line directive maps it to."""
    related: NotRequired[list["Related"]]
    """Other places that it is about, the nearest first."""
    severity: Literal["error", "warning"]
    test: NotRequired[int]
    """On an error about one test: its place in tests.results, from 1."""
    test_name: NotRequired[str]
    """That test's name."""


class Evidence(TypedDict):
    build_logic: Literal["gate", "submission"]
    """submission if anything in it is off the declarative allowlist."""
    compiled_earlier: NotRequired[bool]
    """The worker had compiled this program for an earlier run or earlier cases."""
    depth: NotRequired[Literal["syntax", "names", "types"]]
    """How deeply the sources were checked. Absent in a language whose compiler always checks types."""
    image: NotRequired[str]
    """The digest of the sandbox's image."""
    isolation: NotRequired["Isolation"]
    """Absent until a sandbox was checked."""
    shallow: NotRequired[list[str]]
    """The paths of the first 100 of sources.shallow."""
    sources: "Sources"


class Expect(TypedDict):
    exit_code: NotRequired[int]
    stdout: NotRequired[str]
    """If it is absent, output is not compared. An explicit null is refused."""
    value: NotRequired[Any]
    """With call: what the function must return. Here null is a value."""


class Feedback(TypedDict):
    authors: dict[str, str]
    """Each author's, by name."""
    concerned: NotRequired[list[str]]
    """Those of the authors whose feedback has an error or a failed test in full, and who so have something to mend."""
    status: Literal["queued", "running", "passed", "failed", "error", "cancelled"]
    text: str
    """The whole build's."""


class File(TypedDict):
    author: NotRequired[str]
    """Comes back on this file's diagnostics."""
    content: NotRequired[str]
    content_base64: NotRequired[str]
    """For bytes that are not UTF-8."""
    hidden: NotRequired[bool]
    """No answer gives back its content, and no round may change it."""
    patch: NotRequired[str]
    """In a round, in place of content: a unified diff of this one file, or just its hunks. So one round can hold the diffs of several authors."""
    path: str


class FileList(TypedDict):
    files: list["File"]


class Grade(TypedDict):
    group_by: str
    """The label's name."""
    groups: int
    """How many values the label has."""
    lacked_packages: NotRequired[int]
    """The samples that lacked a package, framework or SDK. They count as failed. Lines that an older release ended are not counted."""
    left_out: "GradeLeftOut"
    pass_at_k: list["PassAtK"]
    """By rising k."""
    passed: int
    """Those of them that passed."""
    refused_samples: NotRequired[int]
    """The samples that were refused for files that are too large or protected, or for a patch that does not apply. They count as failed."""
    samples: int
    """The lines that have the label, and count as passed or failed."""


class GradeLeftOut(TypedDict):
    cancelled: int
    error: int
    """The gate's faults."""
    refused: int
    unfinished: int
    """Until this is 0, the grade can change."""
    unlabelled: int
    """They passed or failed, but the label is missing or empty."""


class Grant(TypedDict):
    scopes: list[str]
    tenant: str


class Health(TypedDict):
    status: Literal["ok"]


class Isolation(TypedDict):
    checks: list["Check"]
    claim: NotRequired[Literal["verified", "withheld", "none"]]
    """Absent if the checks stopped the build."""
    reason: NotRequired[str]
    """Why the claim is not verified."""
    reused: bool
    """The sandbox that built it, or that ran its program, had served an earlier build of this tenant."""


class Limits(TypedDict):
    cpus: NotRequired[float]
    memory_mb: NotRequired[int]
    pids: NotRequired[int]
    timeout_ms: NotRequired[int]
    """Covers the whole build, but not its wait in the queue."""


class Options(TypedDict):
    all_errors: NotRequired[bool]
    """Goes on past declaration errors, where the gate can."""
    allow_uncompiled: NotRequired[list[str]]
    """Globs of source files that may stay out of the build."""
    cache: NotRequired[bool]
    """false builds afresh."""
    defines: NotRequired[list[str]]
    """c and cpp: macros, each as NAME or NAME=VALUE."""
    framework: NotRequired[str]
    """dotnet only: of each project's target frameworks, build just this one or the nearest compatible. With no project, that of the supplied one."""
    implicit_usings: NotRequired[bool]
    """dotnet only: a setting of the project that the gate supplies; true by default."""
    lane: NotRequired[Literal["auto", "full"]]
    """full forces the language's own build tool, in a single-use sandbox."""
    network: NotRequired[bool]
    """true is always refused."""
    nullable: NotRequired[bool]
    """dotnet only: a setting of the project that the gate supplies; true by default."""
    standard: NotRequired[str]
    """c and cpp: the language standard, such as c17, c++20 or gnu++17."""
    syntax_only: NotRequired[bool]
    """python, javascript and typescript: checks syntax alone. TypeScript's types are stripped."""
    type_check: NotRequired[bool]
    """python and javascript: runs a type checker too."""
    unsafe: NotRequired[bool]
    """dotnet only: a setting of the project that the gate supplies; false by default."""
    warnings_as_errors: NotRequired[bool]
    """Does what -p:TreatWarningsAsErrors=true does."""


class OutputEvent(TypedDict):
    text: str


class Package(TypedDict):
    name: str
    version: str


class PassAtK(TypedDict):
    groups: int
    """The groups that have at least k samples. The value is their mean."""
    k: int
    too_few: int
    """The other groups, which have no unbiased estimate."""
    value: NotRequired[float]
    """From 0 to 1. Absent if no group has k samples."""


class Point(TypedDict):
    at: str
    cancelled: int
    error: int
    failed: int
    p50_ms: int
    """Of total_ms, as the upper edge of a histogram's bucket. Cancelled builds are left out; with no other, it is 0."""
    p99_ms: int
    passed: int
    queue_depth: int
    """The most unfinished builds seen."""


class Pool(TypedDict):
    busy: int
    evicted: NotRequired[int]
    """How many had to make room for another tenant's, since the worker started."""
    idle: int
    name: str
    """What its sandboxes do, such as compiler or run. But for the default toolchain's, it starts with the toolchain, as in go.run."""
    starting: int


class Progress(TypedDict):
    done: int
    """How many tests have ended. A suite's count only as each start of its runner ends."""
    phase: Literal["running", "testing"]
    total: NotRequired[int]
    """How many there are, if that is known."""


class Refusal(TypedDict):
    detail: str
    execution_state: Literal["not_started", "unknown"]
    labels: NotRequired[dict[str, str]]
    limit: NotRequired[int]
    """The limit that was passed."""
    reason: Literal["invalid_request", "invalid_path", "unauthenticated", "expired_grant", "disabled", "denied", "insufficient_scope", "protected_boundary", "not_found", "conflict", "too_large", "queue_full", "unavailable"]
    ref: NotRequired[str]
    status: int
    target: NotRequired[str]
    """The field at fault."""
    title: str
    type: NotRequired[str]
    """A URI that stands for the reason: urn:buildgate:refusal:REASON."""


class Related(TypedDict):
    author: NotRequired[str]
    cause: NotRequired[bool]
    """A change here, in this round or an earlier one, brought the error about. The author is who made it."""
    column: NotRequired[int]
    """Absent on a crash's frame."""
    line: int
    message: str
    path: str


class Run(TypedDict):
    args: NotRequired[list[str]]
    cpu_ms: NotRequired[int]
    """Processor time; no limit by default."""
    entry: NotRequired[str]
    """A file or folder of the program to start, where there are several."""
    env: NotRequired[dict[str, str]]
    """Variables to add. A name that the gate sets itself is refused."""
    fetch: NotRequired[list[str]]
    """Globs of regular files, in the program's folder when it ends, to give back."""
    memory_mb: NotRequired[int]
    """The build's limit by default."""
    output_bytes: NotRequired[int]
    """Of both streams together. By default none for a run, and for tests 16 MiB or twice the longest expected output."""
    stack_mb: NotRequired[int]
    """By default 256, less in a managed runtime, and at most three quarters of the memory."""
    stdin: NotRequired[str]
    timeout_ms: NotRequired[int]
    """The program's own time limit; 10000 by default."""


class RunResult(TypedDict):
    cpu_ms: NotRequired[int]
    """The processor time of the program and its children."""
    duration_ms: int
    """By the wall clock, less its wait for a processor that others held."""
    exit_code: int
    """128 plus the signal's number if a signal ended it."""
    files: NotRequired[list["File"]]
    """With fetch: the files that matched, by their paths in the program's folder."""
    files_omitted: NotRequired[bool]
    """Some that matched did not fit the bound, or could not be read."""
    memory_kb: NotRequired[int]
    """Their peak memory."""
    stderr: str
    stdout: str
    truncated: bool
    withheld: NotRequired[bool]
    """The output is left out, since the program could have read a hidden file."""


class Sources(TypedDict):
    compiled: int
    """Those that went through a whole compilation, as submitted, where nothing of the submission runs."""
    shallow: NotRequired[int]
    """Those that the project's own tool leaves out of this build, or that need a package which no manifest declares. They were checked as far as they can be without it, and at least for syntax."""
    submitted: int
    unchecked: NotRequired[int]
    """The other files that look like source, such as those of a language that no worker serves. Each has the warning GATE0010."""


class Stats(TypedDict):
    p50_ms: NotRequired[int]
    """As in a point, but over all of them."""
    p99_ms: NotRequired[int]
    points: list["Point"]
    """One for each step, oldest first."""
    step_seconds: int
    stored_bytes: int
    tenants: NotRequired[list["Usage"]]
    """Only with the scope admin: every tenant's usage, by name."""
    top_errors: list["CodeCount"]
    """The commonest error codes in that time, counted once a build."""
    unfinished: int
    """Builds queued or running now."""
    usage: NotRequired["Usage"]


class StatusEvent(TypedDict):
    id: str
    status: Literal["queued", "running", "passed", "failed", "error", "cancelled"]


class Submission(TypedDict):
    base: NotRequired[str]
    """An earlier build whose files, entry, options, limits, tests, labels and authors carry over."""
    delete: NotRequired[list[str]]
    """Paths of the base to drop."""
    entry: NotRequired[str]
    """The project, solution, module or single-file app to build."""
    files: NotRequired[list["File"]]
    """The files to build. With a base, the files to add or replace."""
    labels: NotRequired[dict[str, str]]
    """The caller's own tags, returned on every answer about this build. A round has its base's too, and its own win."""
    limits: NotRequired["Limits"]
    options: NotRequired["Options"]
    owners: NotRequired[dict[str, str]]
    """From a glob to the only author who may write its files in a later round. The longest glob that matches counts."""
    patch: NotRequired[str]
    """A unified diff against the base, as git diff writes it. It stands for the files and deletions that it gives."""
    patch_author: NotRequired[str]
    """The author of the files that the patch writes."""
    protect: NotRequired[list[str]]
    """Globs that no later build on this base may add, change or delete."""
    ref: NotRequired[str]
    """The caller's own id, returned on every answer about this build."""
    run: NotRequired["Run"]
    """After a good build, run the program in a new sandbox."""
    tests: NotRequired["Tests"]
    """After a good build, run these tests. A submission has run or tests, not both."""
    toolchain: NotRequired[Literal["dotnet", "go", "python", "typescript", "javascript", "java", "rust", "cpp", "c"]]
    """Asks for this language alone. By default, every language among the files is checked."""
    webhook: NotRequired[str]
    """A URL, on the operator's allowlist, that gets the finished build."""


class Suite(TypedDict):
    command: NotRequired[list[str]]
    """The project's own test command, as a list of arguments, in place of the language's runner. It needs the scope build_logic."""
    filter: NotRequired[str]
    """Goes to the runner, in its own syntax."""
    include_ignored: NotRequired[bool]
    """Also run the tests that the runner ignores by default."""
    may_fail: NotRequired[list[str]]
    """Names of tests whose failure does not fail the build. A name covers its test's rows and subtests."""
    report: NotRequired[str]
    """With command: a glob for the JUnit XML that it writes. With none, its exit code is the one result."""
    require: NotRequired[list[str]]
    """Names of tests that must each be reported as passed."""


class TestCounts(TypedDict):
    failed: int
    passed: int
    skipped: int
    """Those that were skipped or not run."""
    total: int


class TestReport(TypedDict):
    counts: "TestCounts"
    omitted: NotRequired[int]
    """How many of a very large suite's results the list leaves out."""
    proof: Literal["outside", "reported"]
    results: list["TestResult"]
    """In the order of the cases, or of the runner's report."""
    score: NotRequired[float]
    """The weight earned, as a share from 0 to 1. A suite has none."""


class TestResult(TypedDict):
    cpu_ms: NotRequired[int]
    declared: NotRequired[bool]
    """On a skipped test: a hidden or protected file declares the skip or the expected failure, on a condition that names nothing else that was submitted."""
    duration_ms: NotRequired[int]
    exit_code: NotRequired[int]
    """A case's, once it ran."""
    given: NotRequired["CaseGiven"]
    """On the first few cases that failed."""
    hidden: NotRequired[bool]
    """The case is hidden."""
    line: NotRequired[int]
    may_fail: NotRequired[bool]
    """It did not pass, and the suite's may_fail allows that."""
    memory_kb: NotRequired[int]
    message: NotRequired[str]
    """Why it did not pass; for wrong output, where the first difference is."""
    missing_package: NotRequired[str]
    """It failed for want of this package, which the gate lacks."""
    name: str
    new: NotRequired[bool]
    """On a test that fails a round: it was not failing in the base."""
    outcome: Literal["passed", "wrong_output", "crashed", "timed_out", "out_of_memory", "output_limit", "failed", "checker_failed", "skipped", "not_run"]
    path: NotRequired[str]
    """Where a suite's test failed, if the runner says."""
    returned: NotRequired[str]
    """With call: the start of the JSON that a case's function returned."""
    stderr: NotRequired[str]
    stdout: NotRequired[str]
    trace: NotRequired[list["Related"]]
    """On a failed test: the places in submitted files that its stack trace or its message names."""
    truncated: NotRequired[bool]
    """It printed more than is kept. All of it was compared."""
    withheld: NotRequired[bool]
    """Its output and message are left out, since they could show what is hidden."""


class Tests(TypedDict):
    call: NotRequired[str]
    """A function, as name or Class.method, that the cases or the script call. The submission then needs no main and no exports."""
    cases: NotRequired[list["Case"]]
    """The program is built once, and started once for each."""
    checker: NotRequired["Checker"]
    """A program that judges each case in place of the comparison."""
    compare: NotRequired[Literal["lines", "tokens", "exact"]]
    """How a case's output is compared; lines by default."""
    cpu_ms: NotRequired[int]
    """Processor time; no limit by default."""
    entry: NotRequired[str]
    """A file or folder of the program to start, where there are several."""
    env: NotRequired[dict[str, str]]
    """Variables to add. A name that the gate sets itself is refused."""
    hidden: NotRequired[bool]
    """Hides the script, or every case."""
    ignore_case: NotRequired[bool]
    """Compares text without regard to letter case."""
    memory_mb: NotRequired[int]
    """The build's limit by default."""
    output_bytes: NotRequired[int]
    """Of both streams together. By default none for a run, and for tests 16 MiB or twice the longest expected output."""
    script: NotRequired[str]
    """With call: Python assertions, which run in a sandbox of their own. The function is bound to its own name and to candidate."""
    stack_mb: NotRequired[int]
    """By default 256, less in a managed runtime, and at most three quarters of the memory."""
    stop_on_failure: NotRequired[bool]
    """After a failure, the remaining cases are not run."""
    suite: NotRequired["Suite"]
    """Runs the language's own test runner."""
    timeout_ms: NotRequired[int]
    """For each case or for the script, 10000 by default; or for the whole suite, 60000 by default."""
    tolerance: NotRequired[float]
    """With tokens or call: two numbers agree within this absolute or relative difference."""
    total_ms: NotRequired[int]
    """For the sum of the cases' times, in their order. Past it, the rest are not run."""


class Timings(TypedDict):
    build_ms: int
    queued_ms: int
    total_ms: int


class Toolchain(TypedDict):
    bare_digest: NotRequired[str]
    """The same without the feed, for the verdicts of builds that refer to no package."""
    digest: str
    """Covers the gate's version, the image and the feed's content: all that a cached verdict depends on."""
    frameworks: list[str]
    image: str
    name: str
    packages: list["Package"]
    sdk: str


class Toolchains(TypedDict):
    ceilings: "Limits"
    defaults: "Limits"
    toolchains: list["Toolchain"]
    """Empty while no worker is up."""


class Unchecked(TypedDict):
    author: NotRequired[str]
    """Who can mend it: its file's author or, if that file is protected, a related one's."""
    code: NotRequired[str]
    column: NotRequired[int]
    """1-based, in UTF-16 units."""
    end_column: NotRequired[int]
    """The first column after the span."""
    end_line: NotRequired[int]
    generated: NotRequired[bool]
    """The build made the file at path."""
    hint: NotRequired[str]
    """Advice on how to mend it."""
    line: NotRequired[int]
    message: str
    missing_package: NotRequired[str]
    """On an error about a package that the gate lacks: its name."""
    needs: Literal["none", "syntax", "declarations", "bodies", "build", "run", "tests"]
    """The stage that a round must get through to check it."""
    new: NotRequired[bool]
    """On a build with a base: the base did not have it, nor carry it as unchecked."""
    origin: Literal["compiler", "build", "gate"]
    path: NotRequired[str]
    """The submitted path, or what a #line directive maps it to."""
    related: NotRequired[list["Related"]]
    """Other places that it is about, the nearest first."""
    severity: Literal["error", "warning"]
    test: NotRequired[int]
    """On an error about one test: its place in tests.results, from 1."""
    test_name: NotRequired[str]
    """That test's name."""


class Usage(TypedDict):
    builds: int
    """Builds that have ended, expired and deleted ones included."""
    max_stored_bytes: int
    max_unfinished: int
    stored_bytes: int
    tenant: str
    unfinished: int
    weight: float
    """Its share of that time while tenants compete, against the others' weights."""
    worker_ms: int
    """The time that its builds have held workers' slots."""


class Worker(TypedDict):
    concurrency: int
    """Builds at once in each lane."""
    host: str
    id: str
    pools: list["Pool"]
    ready: bool
    """Its engine answers and its first sandboxes are warm."""
    running: int
    seen_at: str
    started_at: str
    toolchain: "Toolchain"
    """The first of toolchains."""
    toolchains: NotRequired[list["Toolchain"]]
    """All that it serves."""
    version: str


class WorkerList(TypedDict):
    workers: list["Worker"]
