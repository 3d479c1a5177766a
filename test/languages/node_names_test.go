package languages

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

const (
	pricingModule = "export function priceOf() {}\nexport const { rate = 1 } = {};\nfunction secret() {}\n"
	pricingScript = "module.exports = { priceOf() {} };\nmodule.exports.rate = 1;\n"
)

func TestJavaScriptNamesThatAreSureToFail(t *testing.T) {
	wrong := func(path, source, place, says string) example {
		return example{files: files{path: source, "p.mjs": pricingModule, "p.js": pricingScript}, want: "failed code " + place, says: says}
	}
	check(t, map[string]example{
		"a misspelt variable":     wrong("a.js", "function f(cart) {\n  return carts.length;\n}", "ReferenceError@a.js:2:10", "'cart'"),
		"a misspelt global":       wrong("a.js", "consoel.log(1);", "ReferenceError@a.js:1:1", "'console'"),
		"a strict assignment":     wrong("a.js", "'use strict';\nn = 1;", "ReferenceError@a.js:2:1", ""),
		"a forgotten import":      wrong("a.mjs", "priceOf();", "ReferenceError@a.mjs:1:1", "p.mjs declares"),
		"a runner's, elsewhere":   wrong("a.js", "describe();", "ReferenceError@a.js:1:1", ""),
		"require in a module":     wrong("a.mjs", "require('fs');", "ReferenceError@a.mjs:1:1", "ES module"),
		"behind a test of Node":   wrong("a.js", "if (typeof module === 'object') module.exports = { f };", "ReferenceError@a.js:1:52", ""),
		"a renamed import":        wrong("a.mjs", "import { getPrice } from './p.mjs';", "MissingExport@a.mjs:1:10", "'priceOf'"),
		"one of Node's own":       wrong("a.mjs", "import { readFileSynk, promises } from 'node:fs';", "MissingExport@a.mjs:1:10", "'readFileSync'"),
		"a default import":        wrong("a.mjs", "import p from './p.mjs';", "MissingExport@a.mjs:1:8", "priceOf, rate"),
		"a re-export":             wrong("a.mjs", "export { secret } from './p.mjs';", "MissingExport@a.mjs:1:10", "does not export"),
		"a namespace":             wrong("a.mjs", "import * as p from './p.mjs';\np.total();", "MissingExport@a.mjs:2:3", ""),
		"an awaited import":       wrong("a.mjs", "const { total } = await import('./p.mjs');", "MissingExport@a.mjs:1:9", ""),
		"an import of CommonJS":   wrong("a.mjs", "import { total } from './p.js';", "MissingExport@a.mjs:1:10", ""),
		"a destructured require":  wrong("a.js", "const { getPrice } = require('./p');", "MissingExport@a.js:1:9", "'priceOf'"),
		"a required module":       wrong("a.js", "const p = require('./p');\np.total(p.rate);", "MissingExport@a.js:2:3", ""),
		"a member that is kept":   wrong("a.js", "const f = require('./p').total;\nf();", "MissingExport@a.js:1:26", ""),
		"a misspelt file":         {files: files{"a.js": "require('./priceing');", "lib/pricing.js": "1;"}, want: "failed code ERR_MODULE_NOT_FOUND@a.js:1:9", says: "'./lib/pricing.js'"},
		"through a star, in turn": {files: files{"a.mjs": "export * from './b.mjs';\nimport { n } from './b.mjs';", "b.mjs": "export * from './a.mjs';"}, want: "failed code MissingExport@a.mjs:2:10"},
		"a script's own, in Node": {files: files{"a.js": "require('./b');\nf();", "b.js": "function f() {}"}, want: "failed code ReferenceError@a.js:2:1"},
		"beside TypeScript": {
			files: files{"a.js": "const { getPrice } = require('./p');\nlet n = 1; n = '';", "p.ts": "export function priceOf(n: number) {}"},
			want:  "failed code MissingExport@a.js:1:9", says: "'priceOf'",
		},
	})
}

func TestJavaScriptNamesThatMayExist(t *testing.T) {
	const uses = "const { f } = require('./b');\nf();"
	examples := map[string]example{}
	for name, submitted := range map[string]files{
		"every environment's":   {"a.js": "document; importScripts; process; __dirname; structuredClone; arguments;"},
		"assigned globals":      {"a.mjs": "a; b; c; d;", "b.js": "globalThis.a = 1; Object.assign(window, { b: 1 }); (function (root) { root.c = 1; })(this); d = 1;"},
		"a computed global":     {"a.mjs": "a;", "b.js": "for (const name of ['a']) global[name] = 1;"},
		"TypeScript's global":   {"a.js": "a;", "b.ts": "(globalThis as any).a = 1;"},
		"guards":                {"a.js": "if (typeof a === 'function') a(b); try { c; } catch {} if (window.d) d(); 0 && e;"},
		"comments":              {"a.js": "/* global a, b:writable */\n/* eslint-env jquery */\na(b, $);"},
		"classic scripts":       {"a.js": "f(n);", "b.js": "function f() {}\nconst n = 1;\nif (typeof module === 'object') module.exports = f;"},
		"a page's":              {"a.js": "board; n;", "a.html": "<div id=board></div><script>var n;</script><script src='a.js'></script>"},
		"a page's library":      {"a.js": "new Chart();", "a.html": "<script src='lib/chart.js'></script>"},
		"a test runner's":       {"a.test.js": "describe('a', () => it('b', () => expect(jest.fn())));"},
		"with and eval":         {"a.js": "with (Math) max(1); function f() { eval('var n'); return n; }"},
		"a function in a block": {"a.js": "if (1) { function f() {} }\nf();"},
		"Object.assign":         {"a.js": uses, "b.js": "Object.assign(exports, require('fs'));"},
		"a spread":              {"a.js": uses, "b.js": "module.exports = { ...require('fs') };"},
		"a value":               {"a.js": uses, "b.js": "module.exports = class { static f() {} };"},
		"__exportStar":          {"a.js": uses, "b.js": "const __exportStar = Object;\n__exportStar(require('fs'), exports);"},
		"UMD":                   {"a.js": uses, "b.js": "(function (make) { make(typeof exports === 'object' ? exports : {}); })((e) => { e.f = 1; });"},
		"a redeclared exports":  {"a.js": uses, "b.js": "var exports = exports || {};\nexports.f = 1;"},
		"a mocked module":       {"a.test.js": "jest.mock('./b', () => ({ f() {} }));\n" + uses, "b.js": "exports.g = 1;"},
		"a getter":              {"a.js": uses, "b.js": "Object.defineProperty(exports, 'f', { get() {} });"},
		"added by another file": {"a.js": uses, "b.js": "exports.g = 1;", "c.js": "require('./b').f = () => {};"},
		"optional exports": {
			"a.js": "const p = require('./p');\nconst { a = 1, b } = p;\nif (b) b();\nif (p.c) p.c();\np.d?.();\np.e;\np.toString();", "p.js": pricingScript,
		},
		"a package's star":  {"a.mjs": "import { join } from './b.mjs';", "b.mjs": "export * from 'node:path';"},
		"a very large file": {"a.js": "let n;" + strings.Repeat("n=n+n;", 500_000)},
		"a very long sum":   {"a.js": "const n = 1" + strings.Repeat(" + 1", 3000) + ";", "b.js": "n;"},
		"a very long chain": {"a.js": "Promise.resolve()" + strings.Repeat(".then()", 1500) + ";"},
	} {
		examples[name] = example{files: submitted, options: strict, want: "passed"}
	}
	check(t, examples)
}

func TestHowDeeplyNodeChecks(t *testing.T) {
	syntax, types := api.Options{SyntaxOnly: new(true)}, api.Options{TypeCheck: new(true)}
	check(t, map[string]example{
		"syntax alone":           {files: files{"a.js": "require('absent'); n;", "package.json": `{"dependencies": {"absent": "1"}}`}, options: syntax, want: "passed"},
		"TypeScript's syntax":    {files: files{"a.ts": "type A = 1;\nlet n: A;\nlet n;"}, options: syntax, want: "failed code SyntaxError@a.ts:3:5"},
		"a fence, with no types": {files: files{"a.ts": "```ts\nlet n;\n```\n"}, options: syntax, want: "failed code SyntaxError@a.ts:1"},
		"stripped types": {
			files:   files{"main.ts": "import { E, T } from './b';\nconst n: T = await E.A;\nconsole.log(n);", "b.ts": "export enum E { A = 7 }\nexport type T = string;"},
			options: syntax, want: "passed", prints: "7\n",
		},
		"types, each error once": {
			files:   files{"a.js": "const { total } = require('./p');\n(1).trim(n);", "p.js": "exports.rate = 1;"},
			options: types, want: "failed code MissingExport@a.js:1:9 TS2339@a.js:2:5 ReferenceError@a.js:2:10",
		},
		"types of right code": {files: files{"a.test.js": "try { require('absent'); } catch {}\nit(require('./b').n.toFixed());", "b.js": "exports.n = 1;"}, options: types, want: "passed"},
		"a type in a comment": {files: files{"a.js": "/** @type {Absent} */\nlet n;"}, options: types, want: "failed code TS2304@a.js:1:12"},
		"behaviour decides":   {files: files{"a.js": "function idle() { n; }\nconsole.log(1);"}, want: "passed ReferenceError@a.js:1:19", prints: "1\n"},
	})
}

func TestASyntaxErrorLeavesJavaScriptNamesUnchecked(t *testing.T) {
	submitted := files{"a.js": "n;", "lib/b.js": "let n = ;"}
	result := executortest.Shared(t).Expect(submitted.Submission(), "failed code SyntaxError@lib/b.js:1:9")
	if result.Complete || result.Checked["."] != api.StageSyntax {
		t.Errorf("complete is %v, and checked is %v", result.Complete, result.Checked)
	}
}

func TestWhoIsBlamedForAMissingNodePackage(t *testing.T) {
	importing := func(name, cause, says string) example {
		submitted := files{"app/a.js": "require('" + name + "');", "pricing.js": "1;", "redis.js": "1;", "package.json": `{"devDependencies": {"utill": "1"}}`}
		return example{files: submitted, want: "failed " + cause + " ERR_MODULE_NOT_FOUND@app/a.js:1:9", says: says}
	}
	check(t, map[string]example{
		"near Node's":          importing("pathh", "code", "'path'"),
		"with Node's prefix":   importing("node:fss", "code", "'node:fs'"),
		"below one of Node's":  importing("fs/promise", "code", "'node:fs/promises'"),
		"a file with no path":  importing("pricing", "code", "'../pricing.js'"),
		"near a file":          importing("priceing", "code", "'../pricing.js'"),
		"a folder":             importing("app/b", "code", "by its path"),
		"well known":           importing("xpath", "unavailable", "offline"),
		"well known, and ours": importing("redis", "unavailable", "offline"),
		"declared":             importing("utill", "unavailable", "offline"),
		"in TypeScript":        {files: files{"a.ts": "import 'pathh';"}, want: "failed code TS2882@a.ts:1:8", says: "'path'"},
		"while it runs":        {files: files{"a.js": "(() => require('pathh'))();"}, run: run, want: "failed run GATE0008@a.js:1"},
	})
}

func TestASubmittedNodePackageWinsOverTheImages(t *testing.T) {
	const test = `const assert = require('assert');
require('node:test')('ours', async () => {
  assert.equal(require('acorn').own, 1);
  assert.equal((await import('acorn')).own, 1);
  assert.throws(() => require('acorn/dist/acorn.js'));
});`
	check(t, map[string]example{
		"by its own name": {files: files{"a.test.js": test, "src/a.js": "exports.own = 1;", "package.json": `{"name": "acorn", "main": "src/a.js"}`}, suite: suite, want: "passed"},
		"in a workspace": {
			files: files{"main.ts": "import { own } from 'acorn';\nconsole.log(own);", "p/index.ts": "export const own = 1;", "p/package.json": `{"name": "acorn"}`},
			want:  "passed", prints: "1\n",
		},
		"in the name check": {files: files{"a.js": "require('acorn').parse();", "index.js": "exports.own = 1;", "package.json": `{"name": "acorn"}`}, want: "failed code MissingExport@a.js:1:18"},
	})
}
