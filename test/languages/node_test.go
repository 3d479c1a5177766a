package languages

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestTypeScriptSources(t *testing.T) {
	const wrong = "export const n: number = 'x';\n"
	check(t, map[string]example{
		"as a benchmark has it": {
			files: files{"a.ts": "declare var require: any;\nconst assert = require('node:assert');\nfunction name(n) { let s: string = null; return n; }\nassert.equal(name(1), 1);\nconsole.log(1);\n"},
			want:  "passed", prints: "1\n",
		},
		"each file is a module": {files: files{"a.ts": "const n = 1;\n", "b.ts": "const n = 2;\n"}, want: "passed"},
		"saved on Windows":      {files: files{"a.ts": windows(wrong)}, want: "failed code TS2322@a.ts:1:14"},
		"UTF-16":                {files: files{"a.ts": inUTF16(wrong)}, want: "failed code TS2322@a.ts:1:14"},
		"a fence":               {files: files{"a.ts": "```ts\nconst n = 1;\n```\n"}, want: "failed code TS2349@a.ts:1:1", says: "fence"},
		"cut off":               {files: files{"a.ts": "function f() {\n"}, want: "failed code TS1005@a.ts:2:1", says: "cut off"},
		"a related place": {
			files: files{"a.ts": "import { f } from './b';\nf();\n", "b.ts": "export function f(n: number) {}\n"}, want: "failed code TS2554@a.ts:2:1", says: "b.ts 1 19",
		},
		"a script beside it":    {files: files{"a.ts": "1;", "b.js": "const n = ;\n"}, want: "failed code SyntaxError@b.js:1:11"},
		"strict, with comments": {files: files{"a.ts": "export const f = (n) => n;\n", "tsconfig.json": windows("{ // yes\n\"compilerOptions\": {\"strict\": true}}")}, want: "failed code TS7006@a.ts:1:19"},
		"noCheck":               {files: files{"a.ts": wrong, "tsconfig.json": `{"compilerOptions": {"noCheck": true}}`}, want: "failed code TS2322@a.ts:1:14"},
		"ts-nocheck":            {files: files{"a.ts": "// @ts-nocheck\n" + wrong}, want: "failed project GATE0001@a.ts"},
		"skipLibCheck":          {files: files{"a.d.ts": "declare const n: Missing;\n", "tsconfig.json": `{"compilerOptions": {"skipLibCheck": true}}`}, want: "failed code TS2304@a.d.ts:1:18"},
		"a wrong option":        {files: files{"a.ts": "1;", "tsconfig.json": `{"compilerOptions": {"target": "x"}}`}, want: "failed project TS6046@tsconfig.json:1:32"},
		"a base from a package": {files: files{"a.ts": "1;", "tsconfig.json": `{"extends": "@absent/base"}`}, want: "failed unavailable TS6053@tsconfig.json:1:13"},
		"references": {
			files: files{"app/a.ts": wrong, "app/tsconfig.json": "{}", "tsconfig.json": `{"files": [], "references": [{"path": "app"}]}`}, want: "failed code TS2322@app/a.ts:1:14",
		},
		"hidden data": {
			files:  files{"a.ts": "import all from './secret.json';\nconst n: number = all;\n", "secret.json": `{"quince": 1}`},
			hidden: []string{"secret.json"}, want: "failed code TS2322@a.ts:2:7", withholds: "quince",
		},
		"an alias that leads nowhere": {
			files: files{"a.ts": "import 'app/b';\n", "tsconfig.json": `{"compilerOptions": {"paths": {"app/*": ["./*"]}}}`}, want: "failed code TS2882@a.ts:1:8",
		},
	})
}

func TestNothingOfOneTypeScriptBuildReachesTheNext(t *testing.T) {
	check(t, map[string]example{"declares": {files: files{"a.ts": "declare global { interface String { quince: 1 } }\n"}, want: "passed"}})
	check(t, map[string]example{"uses": {files: files{"b.ts": "import './a';\n''.quince;\n"}, want: "failed code TS2882@b.ts:1:8 TS2339@b.ts:2:4"}})
}

func TestTypeScriptPrograms(t *testing.T) {
	const unit = "export enum Price { Unit = 7 }\n"
	check(t, map[string]example{
		"import beside require": {files: files{"main.ts": "import { Price } from './b.ts';\nif (require.main === module) console.log(Price.Unit);\n", "b.ts": unit}, want: "passed", prints: "7\n"},
		"top-level await":       {files: files{"main.ts": "import { Price } from './b';\nconsole.log(await Price.Unit);\n", "b.ts": unit}, want: "passed", prints: "7\n"},
		"a project for TypeScript 5": {
			files: files{
				"src/index.ts": "import { Price } from './b';\nconsole.log(Price.Unit, process.argv.length);\n", "src/b.ts": unit,
				"tsconfig.json": `{"compilerOptions": {"module": "commonjs", "moduleResolution": "node", "outDir": "dist", "declaration": true}, "include": ["src"]}`,
			},
			want: "passed", prints: "7 2\n",
		},
		"a crash": {
			files: files{"main.ts": "import { f } from './é b';\nf();\n", "é b.ts": "type A = 1;\ntype B = 2;\nexport function f() {\n  JSON.parse('');\n}\n"}, run: run,
			want: "failed run GATE0008@é b.ts:4", says: "SyntaxError",
		},
		"a hidden suite": {
			files: files{
				"calc.ts":      "export const twice = (n: number) => n;\n",
				"calc.test.ts": "import test from 'node:test';\nimport assert from 'node:assert';\nimport { twice } from './calc';\ntest('two words', () => {\n  assert.equal(twice(2), 4, 'quince');\n});\n",
			},
			hidden: []string{"calc.test.ts"}, suite: suite, want: "failed tests GATE0011@calc.test.ts:5", outcomes: "two words=failed", withholds: "quince",
		},
	})
}

func TestJavaScriptSources(t *testing.T) {
	check(t, map[string]example{
		"either kind of module":   {files: files{"a.js": "#!/usr/bin/env node\nreturn;\n", "b.js": "export default await 1;\n"}, want: "passed"},
		"the package's kind":      {files: files{"lib/a.js": "return;\n", "package.json": `{"type": "module"}`}, want: "failed code SyntaxError@lib/a.js:1:1"},
		"the name's kind":         {files: files{"a.cjs": "export {};\n"}, want: "failed code SyntaxError@a.cjs:1:1"},
		"inside an idle function": {files: files{"a.js": "function f() { let n; let n; }\n"}, want: "failed code SyntaxError@a.js:1:27"},
		"saved on Windows":        {files: files{"a.js": windows("let n = ;\n")}, want: "failed code SyntaxError@a.js:1:9"},
		"UTF-16":                  {files: files{"a.js": inUTF16("let n;\n")}, want: "failed code SyntaxError@a.js:1:1", says: "not UTF-8"},
		"a fence":                 {files: files{"a.js": "```js\nlet n;\n```\n"}, want: "failed code SyntaxError@a.js:1", says: "between the fences"},
		"cut off":                 {files: files{"a.js": "function f() {\n"}, want: "failed code SyntaxError@a.js:2:1", says: "cut off"},
		"an optional package":     {files: files{"a.js": "try { require('absent'); } catch {}\nrequire('fs/promises');\n"}, want: "passed"},
		"a missing file":          {files: files{"a.js": "require('./b');\nrequire('./c');\n", "c/index.js": "1;"}, want: "failed code ERR_MODULE_NOT_FOUND@a.js:1:9"},
		"a dependency": {
			files: files{"a.js": "1;", "package.json": `{"dependencies": {"absent": "1"}, "devDependencies": {"linter": "1"}}`},
			want:  "failed unavailable ERR_MODULE_NOT_FOUND@package.json", says: "absent",
		},
		"a broken manifest": {files: files{"a.js": "1;", "package.json": "{\n,}"}, want: "failed project ERR_INVALID_PACKAGE_CONFIG@package.json:2"},
	})
}

func TestJavaScriptPrograms(t *testing.T) {
	check(t, map[string]example{
		"the package's main": {files: files{"a.js": "console.log(1)", "index.js": "1;", "package.json": `{"main": "./a.js"}`}, want: "passed", prints: "1\n"},
		"a failed assertion": {files: files{"é a.mjs": "import assert from 'assert';\nassert.deepEqual([1], [2]);\n"}, run: run, want: "failed run GATE0008@é a.mjs:2", says: "AssertionError"},
		"a thrown string":    {files: files{"a.js": "\nthrow 'oh';\n"}, run: run, want: "failed run GATE0008@a.js:2", says: "oh"},
		"an endless descent": {files: files{"a.js": "function f() { f(); }\nf();\n"}, run: run, want: "failed run GATE0008@a.js:1", says: "call stack"},
		"a late require":     {files: files{"a.js": "(() => require('absent'))();\n"}, run: run, want: "failed unavailable GATE0008@a.js:1"},
		"a full heap":        {files: files{"a.js": "for (const kept = [];;) kept.push(new Array(1e5).fill(0));\n"}, run: inLittleMemory, want: "failed run GATE0004"},
	})
}

const nodeTest = "const test = require('node:test');\nconst { twice } = require('./calc');\ntest('twice', () => require('assert').equal(twice(2), 4));\n"

func TestJavaScriptSuites(t *testing.T) {
	escaping := func(calc, want string) example {
		return example{files: files{"calc.js": calc, "calc.test.js": nodeTest, "own.test.js": "require('node:test')('own');"}, hidden: []string{"calc.test.js"}, suite: suite, want: want}
	}
	const groups = `const { describe, it } = require('node:test');
describe('group', () => {
  it('good', () => {});
  it('bad', () => { throw new Error('oh'); });
  it.skip('later');
});
`
	check(t, map[string]example{
		"groups":            {files: files{"a.spec.js": groups}, suite: suite, want: "failed tests GATE0011@a.spec.js:4", outcomes: "good=passed bad=failed later=skipped", says: "oh"},
		"a filter":          {files: files{"a.spec.js": groups}, suite: &api.Suite{Filter: "good"}, want: "passed", outcomes: "good=passed"},
		"plain assertions":  {files: files{"test.js": "require('assert').ok(1);\n"}, suite: suite, want: "passed", outcomes: "test.js=passed"},
		"a crash on import": {files: files{"calc.js": "\nexports.twice = null.n;\n", "calc.test.js": nodeTest}, suite: suite, want: "failed tests GATE0011@calc.js:2", says: "TypeError"},
		"console.assert":    {files: files{"test.js": "\nconsole.assert(1 > 2);\n"}, suite: suite, want: "failed tests GATE0011@test.js:2"},
		"hidden assertions under another name": {
			files: files{"a.spec.js": "require('assert').ok(0);\n", "own.test.js": "require('node:test')('own');"}, hidden: []string{"a.spec.js"},
			suite: suite, want: "failed tests GATE0011@a.spec.js:1",
		},
		"a name that quotes a hidden test": {
			files:  files{"a.test.js": "'quince'", "own.test.js": "require('node:test')(require('fs').readFileSync('a.test.js', 'utf8').replace(/\\W/g, '_'));"},
			hidden: []string{"a.test.js"}, suite: suite, want: "passed", withholds: "quince",
		},
		"hidden tests":      escaping("exports.twice = (n) => 2 * n;", "passed"),
		"an exit on import": escaping("exports.twice = process.exit(0);", "failed tests GATE0011"),
		"an exit in a test": escaping("exports.twice = () => process.exit(0);", "failed tests GATE0011"),
		"only its own test": escaping("require('node' + ':test').only('own'); exports.twice = () => 0;", "failed tests GATE0011@calc.test.js:3"),
	})
}

func TestWhatSteersNodeIsPinned(t *testing.T) {
	base := example{
		files:  files{"calc.ts": "", "calc.test.ts": "", "check/index.ts": "", "tsconfig.json": `{"extends": "./base.json"}`},
		hidden: []string{"calc.test.ts", "check/index.ts"}, suite: suite,
	}
	refused := files{"package.json": "{}", "tsconfig.json": "{}", "base.json": "{}", "node_modules/a/index.js": "", "check.ts": "", "calc.test.js": ""}
	checkPinned(t, base, refused, files{"calc.ts": "export {};", "helper.ts": "", "data.json": "{}"})
}

func TestAHiddenTestRunsWhateverTheProjectsRunner(t *testing.T) {
	const onlyOwn = `{"scripts": {"test": "jest"}, "jest": {"testMatch": ["**/own.test.js"]}}`
	with := func(hidden string) files {
		return files{"package.json": onlyOwn, "own.test.js": `test("own", () => {})`, "a.test.js": hidden}
	}
	hidden := []string{"a.test.js"}
	check(t, map[string]example{
		"one for another runner": {files: files{"package.json": onlyOwn, "a.test.js": `const t = require("node:test"); t("a", () => {})`}, hidden: hidden, suite: suite, want: "passed", outcomes: "test #1=passed"},
		"one that is left out":   {files: with(`const n = 1; test("a", () => {})`), hidden: hidden, suite: suite, want: "failed tests GATE0011@a.test.js"},
	})
}
