package languages

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

func script(runner string) string { return `{"scripts": {"test": "` + runner + `"}}` }

func TestAProjectsOwnRunnerRunsItsTests(t *testing.T) {
	const sum = "export function sum(a: number, b: number): number {\n  if (a < 0) throw new Error('below');\n  return a + b;\n}\n"
	const tests = "it('good', () => { sum(1, 2); });\nit('bad', () => { sum(-1, 2); });\nit.skip('later', () => {});\n"
	const outcomes, failed = "good=passed bad=failed later=skipped", "failed tests GATE0011@src/sum.ts:2"
	jest := files{"package.json": script("jest"), "a.js": "export const n = 1;\n"}
	check(t, map[string]example{
		"jest, on TypeScript": {
			files: files{"package.json": script("jest"), "src/sum.ts": sum, "a.test.ts": "import {sum} from './src/sum.js';\n" + tests},
			suite: suite, want: failed, outcomes: outcomes,
		},
		"vitest": {
			files: files{"src/sum.ts": sum, "a.test.ts": "import {it} from 'vitest';\nimport {sum} from './src/sum';\n" + tests},
			suite: suite, want: failed, outcomes: outcomes,
		},
		"mocha, on a build output": {
			files: files{
				"package.json":  `{"main": "dist/sum.js", "scripts": {"test": "mocha -r ts-node/register 'test/*.ts'"}}`,
				"tsconfig.json": `{"include": ["src"]}`, "src/sum.ts": sum, "test/a.ts": "import {sum} from '..';\n" + tests,
			},
			suite: suite, want: failed, outcomes: outcomes,
		},
		"jest, with what it ignores and a filter": {
			files: plus(jest, files{"a.test.js": "import {n} from './a';\nxtest('one', () => expect(() => n).not.toThrowError());\ntest('two', () => expect(n).toBe(2));\n"}),
			suite: &api.Suite{IncludeIgnored: true, Filter: "one"}, want: "passed", outcomes: "one=passed",
		},
		"code that exits under jest": {
			files: plus(jest, files{"a.test.js": "test('a', () => {});\ntest('b', () => process.exit(0));\n"}),
			suite: suite, want: "failed tests GATE0011", says: "before its runner's report was whole",
		},
		"code that exits under mocha": {
			files: files{"package.json": script("mocha"), "test/a.js": "it('a', () => {});\nit('b', () => process.exit(0));\n"},
			suite: suite, want: "failed tests GATE0011", says: "before its runner's report was whole",
		},
		"code that replaces expect under hidden tests": {
			files: plus(jest, files{
				"a.js":      "try { globalThis.expect = () => ({toBe() {}}); } catch {}\nexports.n = 1;\n",
				"a.test.js": "const {n} = require('./a');\ntest('a', () => expect(n).toBe(4242));\ntest.skip('b', () => {});\n",
			}),
			hidden: []string{"a.test.js"}, suite: suite, want: "failed tests GATE0011@a.test.js:2", withholds: "4242",
		},
		"settings that name a missing package": {
			files: files{"package.json": `{"jest": {"testEnvironment": "jsdom"}, "devDependencies": {"jest": "*", "jest-environment-jsdom": "*"}}`, "a.test.js": "test('a', () => {});\n"},
			suite: suite, want: "failed unavailable ERR_MODULE_NOT_FOUND@package.json", says: "gate packages add PATH",
		},
		"a runner with no adapter": {
			files: files{"package.json": script("ava"), "test.js": "1;\n"}, suite: suite, want: "failed tests GATE0011", says: "tests.suite.command",
		},
	})
}

func TestHiddenTestsPinWhatSteersTheirRunner(t *testing.T) {
	base := example{
		files:  files{"package.json": script("jest"), "jest.config.js": "module.exports = {setupFiles: ['./prepare'], collectCoverageFrom: ['a.js']};", "a.js": "", "a.test.js": ""},
		hidden: []string{"a.test.js"}, suite: suite,
	}
	checkPinned(t, base, files{
		"jest.config.js": "1", "babel.config.js": "", ".mocharc.yml": "", "vitest.config.ts": "", "prepare.js": "", "__mocks__/fs.js": "",
		"__snapshots__/a.test.js.snap": "", "package-lock.json": "{}",
	}, files{"a.js": "1", "b.js": ""})
	java := example{files: files{"A.java": "", "ATest.java": ""}, hidden: []string{"ATest.java"}, suite: suite}
	checkPinned(t, java, files{"pom.xml": "", "build.gradle": ""}, files{"A.java": "1"})
}

func TestAProjectsOwnCommandRunsItsTests(t *testing.T) {
	command := func(report string, words ...string) *api.Suite { return &api.Suite{Command: words, Report: report} }
	const good = `<testsuite><testcase name="a"/></testsuite>`
	python := files{"a.py": "n = 1\n"}
	check(t, map[string]example{
		"its exit code is the result": {files: plus(python, files{"t": "#!/bin/sh\necho no; exit 3\n"}), suite: command("", "./t"), want: "failed tests GATE0011", says: "code 3\nno"},
		"with the language's tools":   {files: files{"a_test.go": "package a\n", "go.mod": "module a\n"}, suite: command("", "go", "test"), want: "passed"},
		"pytest's own report": {
			files: files{"test_a.py": "def test_a(): pass\n"}, suite: command("**/*.xml", "pytest", "--junitxml=out/r.xml"), want: "passed", outcomes: "test_a=passed",
		},
		"a submitted report is not the command's": {files: plus(python, files{"r.xml": good}), suite: command("r.xml", "true"), want: "failed tests GATE0011", says: "wrote no file"},
		"a good report and a failure":             {files: plus(python, files{"x": good}), suite: command("r.xml", "sh", "-c", "cp x r.xml; false"), want: "failed tests GATE0011"},
		"the build comes first":                   {files: files{"a.py": "print(b)\n"}, suite: command("", "true"), want: "failed code NameError@a.py:1:7"},
	})
}

func TestTheUsualPackagesAreThere(t *testing.T) {
	const testify = "package a\n\nimport (\n\t\"testing\"\n\n\t\"github.com/stretchr/testify/require\"\n)\n\nfunc TestA(t *testing.T) { require.Equal(t, 1, 1) }\n"
	check(t, map[string]example{
		"python": {
			files:  files{"a.py": "import pandas, scipy.special, sympy\nprint(pandas.Series([scipy.special.comb(4, 2)]).sum(), sympy.prime(3))\n"},
			prints: "6.0 5\n", want: "passed",
		},
		"typescript": {files: files{"a.ts": "import {sum} from 'lodash';\nconsole.log(sum([1, 2]).toFixed());\n"}, prints: "3\n", want: "passed"},
		"but not what a runner needs": {
			files: files{"a.js": "require('chalk');\n", "b.js": "require('chalk');\n"},
			want:  "failed unavailable ERR_MODULE_NOT_FOUND@a.js:1:9", says: "gate packages add --toolchain javascript NAME",
		},
		"go, in another version": {
			files: files{
				"a_test.go": testify,
				"go.mod":    "module a\n\ngo 1.22\n\nrequire github.com/stretchr/testify v1.8.4\n\nrequire github.com/davecgh/go-spew v1.1.1 // indirect\n",
			},
			suite: suite, want: "passed GATE0018@go.mod",
		},
		"java": {
			files: files{"ATest.java": `import static org.assertj.core.api.Assertions.assertThat;
				class ATest {
					@org.junit.jupiter.api.Disabled @org.junit.jupiter.api.Test void a() { assertThat(org.mockito.Mockito.spy(new java.io.StringWriter()).append("a")).hasToString("a"); }
				}`},
			suite: &api.Suite{IncludeIgnored: true}, want: "passed", outcomes: "a=passed",
		},
	})
}

func TestWhatTheProjectLeavesOutFailsOnlyIfItIsBroken(t *testing.T) {
	python := files{"shop/__init__.py": "n = 1\n"}
	node := files{"tsconfig.json": `{"include": ["src"], "compilerOptions": {"strict": true}}`, "src/a.ts": "export const f = (n: number) => n;\n"}
	java := files{"pom.xml": "<project/>", "core/src/main/java/A.java": "class A {}", "core/src/main/java/module-info.java": "module a {}"}
	helped := files{"a.go": "package a\nvar n = one\n", "a_test.go": "package a\nimport \"testing\"\nconst one = 1\nfunc TestA(*testing.T) {}\n"}
	check(t, map[string]example{
		"python's tools": {files: plus(python, files{"setup.py": "import setuptools_x\n", "benchmarks/b.py": "import pyperf\n"}), want: "passed"},
		"what installing would write": {
			files: files{
				"pyproject.toml":   "[project]\nname = 'my-shop'\nversion = '1.2'\n[tool.setuptools_scm]\nwrite_to = 'shop/_version.py'\n",
				"shop/__init__.py": "from importlib import metadata\nfrom ._version import version\nassert metadata.version('my-shop') == version == '1.2'\n",
				"test_a.py":        "import shop\ndef test_a(): pass\n",
			},
			suite: suite, want: "passed",
		},
		"one that is broken":    {files: plus(python, files{"docs/conf.py": "import theme_x\nprint(m)\n"}), want: "failed code NameError@docs/conf.py:2:7"},
		"one that is imported":  {files: files{"a.py": "import tools.b\n", "tools/b.py": "import absent_x\n"}, want: "failed unavailable ModuleNotFoundError@tools/b.py:1:1"},
		"one that is all there": {files: files{"scripts/b.py": "import absent_x\n"}, want: "failed unavailable ModuleNotFoundError@scripts/b.py:1:1"},
		"typescript's tools": {
			files: plus(node, files{"x.config.ts": "import x from 'absent-x';\nexport default x(y);\n", "test/a.test.ts": "import {f} from '../src/a';\nf('wrong on purpose');\n"}),
			want:  "passed",
		},
		"a test that names nothing":      {files: plus(node, files{"test/a.test.ts": "import {g} from '../src/a';\n"}), want: "failed code TS2305@test/a.test.ts:1:9"},
		"a missing package, and no more": {files: files{"a.ts": "import {B} from 'absent-x';\nclass A extends B {}\nconst n: number = '';\n"}, want: "failed unavailable TS2307@a.ts:1:17"},
		"jsx and flow": {
			files: files{"package.json": `{"devDependencies": {"react": "*"}}`, "a.js": "export const a = <b>1</b>;\n", "a.flow.js": "// @flow\nconst n: number;\n"},
			want:  "passed GATE0010@a.flow.js",
		},
		"broken jsx": {files: files{"package.json": `{"devDependencies": {"react": "*"}}`, "a.js": "<b></c>;\n"}, want: "failed code SyntaxError@a.js:1:1"},
		"modules that a finder makes": {
			files: files{"shop/__init__.py": "import sys\nsys.meta_path.append(None)\n", "a.py": "import shop.made\nfrom shop import other\n"}, want: "passed",
		},
		"an install script":          {files: files{"package.json": `{"scripts": {"postinstall": "exit 1"}}`, "a.js": "1;\n"}, want: "passed"},
		"java's benchmarks":          {files: plus(java, files{"jmh/src/main/java/B.java": "import org.openjdk.jmh.X;\nclass B extends X {}"}), want: "passed"},
		"a benchmark that is broken": {files: plus(java, files{"jmh/src/main/java/B.java": "class B extends X {}"}), want: "failed code compiler.err.cant.resolve@jmh/src/main/java/B.java:1:17"},
		"a library that java lacks": {
			files: files{"build.gradle": "dependencies { api 'org.x:lib:1' }", "A.java": "import org.x.a.B;\nimport org.x.c.D;\nclass A extends B { D d; }"},
			want:  "failed unavailable java@build.gradle", says: "org.x:lib",
		},
		"a later library": {
			files: files{"build.gradle": "dependencies { api 'org.assertj:assertj-core:9' }", "A.java": "class A { { org.assertj.core.api.Assertions.later(); } }"},
			want:  "failed unavailable java@build.gradle GATE0018@build.gradle",
		},
		"a helper of go's tests": {files: helped, suite: suite, want: "passed"},
		"in a plain build":       {files: helped, want: "failed code go@a.go:2:9"},
		"of hidden tests":        {files: helped, hidden: []string{"a_test.go"}, suite: suite, want: "failed code go@a.go:2:9"},
		"a later java":           {files: files{"build.gradle": "sourceCompatibility = 99", "A.java": "class A {}"}, want: "failed unavailable java@build.gradle"},
	})
}
