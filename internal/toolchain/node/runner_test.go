package node

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
)

func jobOf(files map[string]string) *buildgate.Job {
	job := &buildgate.Job{}
	for _, p := range slices.Sorted(maps.Keys(files)) {
		job.Files = append(job.Files, buildgate.NewFile(p, []byte(files[p])))
	}
	return job
}

func TestTheRunnerIsTheProjectsOwn(t *testing.T) {
	for _, c := range []struct{ manifest, test, want string }{
		{`{"scripts": {"test": "tsc && NODE_ENV=test jest --config a.js | cat"}}`, "", "jest --config a.js"},
		{`{"scripts": {"test": "nyc mocha 'test/**/*.js'"}, "devDependencies": {"jest": "*"}}`, "", "mocha test/**/*.js"},
		{`{"scripts": {"test": "run-s mocha types", "mocha": "mocha spec"}}`, "", "mocha spec"},
		{`{"scripts": {"test": "node --test"}, "devDependencies": {"jest": "*"}}`, "", ""},
		{`{"scripts": {"test": "other-tool"}, "devDependencies": {"vitest": "*"}}`, "", "vitest"},
		{`{"devDependencies": {"jest": "*"}}`, `require("node:test")`, ""},
		{`{"scripts": {"test": "ava"}}`, "", "ava"},
		{"{}", `import {it} from "vitest"`, "vitest"},
		{"{}", "test('a', () => expect(1).toBe(1))", "jest"},
		{"{}", "describe('a', () => it('b', () => assert(1)))", "mocha"},
		{"{}", "function test() {}\ntest('a')", ""},
		{"{}", "const test = require('tape')\ntest('a')", ""},
	} {
		r := runnerOf(jobOf(map[string]string{"package.json": c.manifest, "a.test.js": c.test}))
		if got := strings.Join(append([]string{r.name}, r.script...), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestABuildOutputStandsForItsSource(t *testing.T) {
	for _, c := range []struct{ manifest, test, want string }{
		{`{"main": "dist/shop.js", "types": "index.d.ts", "source": "src/index.ts"}`, "", "dist/shop.d.ts dist/shop.js index.d.ts"},
		{`{"exports": {"./cart": {"import": "./dist/esm/cart.mjs"}}}`, "", "dist/esm/cart.d.mts dist/esm/cart.mjs"},
		{`{"main": "lib/index.js"}`, `require("../lib/cart"); require("../lib/gone")`, "lib/cart.d.ts lib/cart.js lib/index.d.ts lib/index.js"},
		{`{"main": "dist/none/x.js"}`, `import type {A} from "../dist/cart.mts"`, "dist/cart.d.mts dist/cart.mjs dist/none/x.d.ts dist/none/x.js"},
		{`{"main": "src/index.js"}`, `require("../dist/cart")`, ""},
		{`{"main": "../out/index.js"}`, "", ""},
	} {
		var got []string
		for _, f := range standIns(jobOf(map[string]string{"package.json": c.manifest, "test/a.js": c.test, "src/index.ts": "", "src/cart.ts": ""}), scriptOf) {
			got = append(got, f.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
