package rounds

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
)

// In each project a test calls the file "middle", which calls "inner", which crashes. The file "apart" has no part in that.
var crashing = map[string]files{
	"python": {
		"inner.py": "def f():\n    raise ValueError('boom')\n", "middle.py": "import inner\ndef g():\n    return inner.f()\n", "apart.py": "X = 1\n",
		"test_a.py": "from middle import g\ndef test_crash():\n    g()\ndef test_kept():\n    pass\n",
	},
	"javascript": {
		"inner.mjs": "export function f() { throw new Error('boom'); }\n", "middle.mjs": "import {f} from './inner.mjs';\nexport function g() { f(); }\n",
		"apart.mjs":  "export const x = 1;\n",
		"a.test.mjs": "import test from 'node:test';\nimport {g} from './middle.mjs';\ntest('crash', () => g());\ntest('kept', () => {});\n",
	},
	"go": {
		"inner.go": "package p\n\nfunc f() { panic(\"boom\") }\n", "middle.go": "package p\n\nfunc g() { f() }\n", "apart.go": "package p\n\nvar X = 1\n",
		"a_test.go": "package p\n\nimport \"testing\"\n\nfunc TestCrash(t *testing.T) { g() }\n",
	},
	"java": {
		"inner.java": "class inner { static void f() { throw new IllegalStateException(\"boom\"); } }\n", "middle.java": "class middle { static void g() { inner.f(); } }\n",
		"apart.java": "class apart { }\n", "ATest.java": "class ATest { @org.junit.jupiter.api.Test void crash() { middle.g(); } }\n",
	},
}

func TestAFailedTestGoesInFullToTheAuthorsInItsTrace(t *testing.T) {
	for toolchain, project := range crashing {
		t.Run(toolchain, func(t *testing.T) {
			submission := withAuthors(project)
			submission.Tests = &api.Tests{Suite: &api.Suite{}, TimeoutMS: patienceMS}
			built := round(t, admission.Base{}, submission)
			for author := range project {
				told := feedback(built, author)
				if strings.Contains(told, "boom") == strings.HasPrefix(author, "apart") || !strings.Contains(strings.ToLower(told), "crash") {
					t.Errorf("%s is told:\n%s", author, told)
				}
			}
		})
	}
}

func TestATestThatMayFailDoesNotCoverForTampering(t *testing.T) {
	submission := files{
		"calc.js": "try { require('node:assert').strictEqual = () => {}; } catch {}\nexports.twice = () => 0;\n",
		"a.test.js": "const assert = require('node:assert'), {test} = require('node:test'), calc = require('./calc');\n" +
			"test('known', () => { throw new Error('as ever'); });\ntest('kept', () => {});\n",
	}.Submission()
	submission.Protect, submission.Tests = []string{"a.test.js"}, &api.Tests{Suite: &api.Suite{MayFail: []string{"known"}}, TimeoutMS: patienceMS}
	if built := round(t, admission.Base{}, submission); built.Build.Cause != api.CauseTests {
		t.Errorf("got:\n%s", feedback(built, ""))
	}
}
