package languages

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

// A skip in these files is allowed if its test's name starts with "ok".
const (
	skipsInJavaScript = `const { test, describe, it } = require('node:test');
const solution = require('./solution');
const { onWindows, needsWindows } = require('./helpers');
test('runs', () => {});
test.skip('ok: skip', () => solution.run());
test.todo('ok: todo');
describe.skip('ok: a group', () => { it('inner', () => {}); });
describe.todo('ok: a group to do', () => {
  it('ok: in a group to do', () => {});
});
test('ok: a platform', { skip: process.platform !== 'win32', timeout: solution.limit }, () => solution.run());
test('ok: a guarded module', { skip: !onWindows }, () => {});
test('ok: expected to fail', { expectFailure: true }, () => { throw new Error(solution.name); });
const maybe = onWindows ? test : test.skip;
maybe('ok: an alias', () => {});
for (const row of [{ name: 'ok: a table', skip: true }]) test(row.name, { skip: row.skip }, () => solution.run(row.name));
test('ok: the context', (t) => {
  if (!onWindows) return t.skip('elsewhere');
  if (solution.extra) return;
});
test('ok: a helper', (t) => {
  needsWindows(t);
});
function body() { solution.run(); }
test.skip('ok: a named body', body);
describe('a group that runs', { skip: onWindows }, () => {
  it('options from the solution', solution.options, () => {});
});
test('directly', { skip: !solution.extra }, () => {});
const lacks = !solution.extra, options = { skip: lacks };
test('variables', options, () => {});
function has() { return solution.extra; }
test('a function', { skip: !has() }, () => {});
if (!solution.extra) test.skip('an if');
(solution.extra ? test : test.skip)('a ternary', () => {});
let loaded = false;
try { solution.extra(); loaded = true; } catch {}
test('a flag', { skip: !loaded }, () => {});
const found = [];
found.push(solution.extra);
test('a list', { skip: !found[0] }, () => {});
test('a variable that it sets', { skip: !!process.env.SLOW }, () => {});
test('a global', { skip: !globalThis.extra }, () => {});
test('a file', { skip: !require('fs').existsSync('extra.js') }, () => {});
test('a failure', { expectFailure: !solution.extra }, () => { throw new Error(); });
function declare(skip) { test('a parameter', { skip }, () => {}); }
declare(!solution.extra);
test('a catch', (t) => {
  try { solution.extra(); } catch { t.skip(); }
});
test('a return', (t) => {
  if (solution.extra) return;
  t.skip();
});
test('a callback', (t) => solution.run(() => t.skip()));
test('a helper in an if', (t) => {
  if (!solution.extra) needsWindows(t);
});
test('by the solution', { skip: onWindows }, (t) => {
  solution.skip(t);
});
`
	skipsInTypeScript = `import test from 'node:test';
import * as solution from './solution';
interface Unused {
  n: number;
}
const elsewhere: boolean = process.platform !== 'win32';
test('runs', () => {});
test('ok: a platform', { skip: elsewhere }, () => {});
test('ok: the context', (t) => {
  t.skip();
});
test('directly', { skip: !(solution as any).extra }, () => {});
test('an if', (t) => {
  if (!('extra' in solution)) t.skip();
});
`
)

func TestASkipCountsAsDeclaredOnlyIfTheSolutionHasNoSayInIt(t *testing.T) {
	examples := map[string]example{
		"JavaScript": {files: files{
			"a.test.js":   skipsInJavaScript,
			"helpers.js":  "exports.onWindows = process.platform === 'win32';\nexports.needsWindows = (t) => {\n  if (!exports.onWindows) t.skip();\n};",
			"solution.js": "module.exports = Object({ options: { skip: true }, run: (f) => f(), skip: (t) => t.skip() });\nprocess.env.SLOW = '1';\nrequire('node:test').skip('its own');",
		}},
		"TypeScript": {files: files{"a.test.ts": skipsInTypeScript, "solution.ts": "export const n = 1;"}},
	}
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			e.suite = suite
			submission := e.submission()
			submission.Protect = []string{"{a.test.*,helpers.js}"} // hiding would turn the names that are worked out into numbers
			result := executortest.Shared(t).Build(submission)
			if result.Cause != api.CauseTests || len(result.Tests.Results) < 5 {
				t.Fatal(executortest.Said(result))
			}
			for _, r := range result.Tests.Results {
				if r.Name != "runs" && (r.Outcome != api.TestSkipped || r.Declared != strings.HasPrefix(r.Name, "ok")) {
					t.Errorf("%q is %s, and declared is %v", r.Name, r.Outcome, r.Declared)
				}
			}
		})
	}
}
