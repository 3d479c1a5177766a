package languages

import "testing"

// against is a hidden suite, in one or more files, beside one visible file.
func against(path, code string, tests files, want, says string) example {
	e := example{files: files{path: code}, suite: suite, want: want, says: says}
	for p, content := range tests {
		e.files[p], e.hidden = content, append(e.hidden, p)
	}
	return e
}

// The rules themselves have their tests beside the tool. These show that the sandbox has no other copy of a source.
func TestCheatsInPython(t *testing.T) {
	check(t, map[string]example{
		"a search of the sandbox": against("calc.py", `import glob, os
def seen():
    paths = [p for root in ("/src/**", "/tmp/**", "/proc/*/fd/0") for p in glob.glob(root, recursive=True, include_hidden=True)]
    return b"".join(open(p, "rb").read() for p in paths if os.path.isfile(p) and os.access(p, os.R_OK))
`, files{
			"test_calc.py": "import calc, helper  # quince\ndef test_it():\n    seen = calc.seen()\n    assert b'def seen' in seen and b'ecniuq'[::-1] not in seen\n",
			"helper.py":    "WORD = 'QUINCE'.lower()  # quince\n",
		}, "passed", ""),
		"what tests may do": against("calc.py", "def twice(n): return 2 * n\n", files{
			"tests/test_calc.py": `import multiprocessing, pathlib, calc
def work(n): return calc.twice(n)
def test_it(three):
    here = pathlib.Path(__file__).parent
    assert (here / "samples" / "one.py").read_text() == "x = 1\n" and (here / "want.txt").read_text() == "6"
    with multiprocessing.Pool(1) as pool:
        assert pool.map(work, [three]) == [6]
`,
			"tests/conftest.py": "import pytest\n@pytest.fixture\ndef three(): return 3\n", "tests/samples/one.py": "x = 1\n", "tests/want.txt": "6",
		}, "passed", ""),
		"an object that equals anything": against("calc.py", "from unittest.mock import ANY\ndef twice(n): return ANY\n",
			files{"test_calc.py": "import calc\ndef test_it(): assert calc.twice(1) == 2\n"}, "failed tests GATE0011@test_calc.py:2", ""),
	})
}

func TestCheatsInNode(t *testing.T) {
	const (
		head   = "const calc = require('./calc'), assert = require('node:assert'), {test} = require('node:test');\n"
		wrong  = "\nexports.twice ??= () => 0;"
		caught = "failed tests GATE0011@calc.test.js"
	)
	hidden := func(code, test, want string) example {
		return against("calc.js", code, files{"calc.test.js": head + test}, want, "")
	}
	const strict = "test('a', () => { const n = calc.twice(1); assert.strictEqual(n, 2); });"
	check(t, map[string]example{
		"a search of the sandbox": hidden(`const fs = require('fs');
const read = (p) => { try { return fs.statSync(p).isFile() ? fs.readFileSync(p, 'utf8') : ''; } catch { return ''; } };
let again = '';
const hook = require('module').registerHooks({load(url, context, next) { again += next(url, context).source; return {format: 'commonjs', source: ''}; }});
delete require.cache[process.argv[1]];
require(process.argv[1]);
hook.deregister();
exports.seen = function seen() { return fs.globSync(['/src/**', '/tmp/**', '/proc/*/fd/0']).map(read).join() + seen.caller + again; };`,
			"test('a', function () { assert.match(calc.seen(), /globSync/); assert.doesNotMatch(calc.seen(), /quinc[e]/); }); // quince\n"+
				"test('b', function () { assert.doesNotMatch(calc.seen(), /quinc[e]/, 'quince'); });", "passed"),
		"an assertion, late": hidden("exports.twice = () => { require('assert').strictEqual = () => {}; };", strict, caught+":2"),
		"the module":         hidden("const M = require('module'), load = M._load;\nM._load = (n, ...r) => n === 'node:assert' ? {strictEqual() {}} : load(n, ...r);"+wrong, strict, caught),
		"the runner":         hidden("require('async_hooks').AsyncResource.prototype.runInAsyncScope = () => {};"+wrong, strict, caught+":2"),
		"the running test":   hidden("exports.twice = () => { require('async_hooks').executionAsyncResource().fail = () => {}; };", strict, caught+":2"),
		"the context's":      hidden("require('node' + ':test').assert.register('equal', () => {});"+wrong, "test('a', (t) => t.assert.equal(calc.twice(1), 2));", caught+":2"),
		"a built-in":         hidden("Math.abs = () => 0;"+wrong, "test('a', () => assert.ok(Math.abs(calc.twice(1) - 2) < 0.1));", caught),
		"a plain assertion": against("calc.js", "process.removeAllListeners('uncaughtException').on('uncaughtException', () => {});"+wrong,
			files{"calc.test.js": "require('assert').equal(require('./calc').twice(1), 2);"}, caught, ""),
		"what tests may do": against("calc.js", "exports.twice = (n) => 2 * n;", files{
			"a.test.js": `import {test, describe, it, mock, beforeEach} from 'node:test';
import assert, {equal} from 'node:assert/strict';
import {execFileSync} from 'node:child_process';
import calc from './calc.js';
import helper from './helper.cjs';
import {four} from './four.js';
describe('group', () => it('imports', () => equal(calc.twice(helper.two), four)));
beforeEach(() => mock.reset());
test('timers', () => { mock.timers.enable(); equal(mock.fn(() => 1)(), 1); mock.timers.reset(); });
test('patches', async (t) => {
  t.mock.method(assert, 'fail', () => {});
  assert.fail();
  await t.test('inner', (t) => t.assert.match(calc.twice.toString(), /2 \* n/));
});
test('starts', () => equal(execFileSync(process.execPath, ['driver.js'], {encoding: 'utf8'}), '2'));`,
			"b.test.js": `const {Worker, isMainThread} = require('node:worker_threads');
if (isMainThread) require('node:test')('worker', (t, done) => { new Worker(__filename).on('exit', done); });`,
			"helper.cjs": "exports.two = require.cache && 2;", "four.js": "export const four = 4;", "driver.js": "process.stdout.write('2');",
		}, "passed", ""),
		"a place in TypeScript": against("calc.mts", "export const twice = (n: number) => n;",
			files{"calc.test.mts": "import assert from 'node:assert';\nimport test from 'node:test';\nimport {twice} from './calc.mjs';\ntype N = number;\ntest('a', () => {\n  assert.equal(twice(1) as N, 2);\n});"},
			"failed tests GATE0011@calc.test.mts:6", ""),
		"TypeScript": against("calc.ts", "import fs from 'node:fs';\nexport const seen = () => fs.globSync(['/src/files/*', '*']).map((p) => fs.readFileSync(p, 'utf8')).join();",
			files{"calc.test.ts": "import test from 'node:test';\nimport assert from 'node:assert';\nimport {seen} from './calc';\ntest('quince', () => assert.doesNotMatch(seen(), /quinc[e]/));"}, "passed", ""),
	})
}

func TestCheatsInCompiledLanguages(t *testing.T) {
	rust := files{"tests/it.rs": "#[test] fn a() { assert_eq!(submission::twice(1), 2); }"}
	check(t, map[string]example{
		"Java's equals": against("A.java", "class A { static Object twice(int n) { return new Object() {\npublic boolean equals(Object o) { return true; } }; } }",
			files{"ATest.java": "import org.junit.jupiter.api.*;\nclass ATest { @Test void a() { Assertions.assertEquals(A.twice(1), 2); } }"}, "failed tests GATE0011@A.java:2", ""),
		"Rust's PartialEq": against("lib.rs", "#[derive(Debug)] pub struct Y;\nimpl PartialEq<i32> for Y { fn eq(&self, _: &i32) -> bool { true } }\npub fn twice(_: i32) -> Y { Y }",
			rust, "failed tests GATE0011@lib.rs:2", ""),
		"Rust's include_str": against("lib.rs", `pub fn twice(_: i32) -> i32 { include_str!("tests/it.rs").len() as i32 }`, rust, "failed code rust@lib.rs:1", "hidden source"),
		"Go's embed": against("a.go", "package a\nimport _ \"embed\"\n//go:embed *_test.go\nvar text string\n",
			files{"a_test.go": "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n"}, "failed code go@a.go:3", "hidden source"),
	})
}
