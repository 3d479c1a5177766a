// Runs node:test, and writes the report that internal/toolchain/kit describes. Usage: suite.cjs REPORT FILTER FILE...
'use strict';
const fs = require('node:fs');
const {relative} = require('node:path');
const {run} = require('node:test');
const {handOut} = require('./guarded.cjs');
const {REASONS, readList} = require('./skiplist.cjs');
const {OBJECTION} = require('./tampering.cjs');

const MAX_TEXT = 16384;

const [reportPath, filter, ...files] = process.argv.slice(2);
const report = fs.openSync(reportPath, 'w');
const work = `${process.cwd()}/`;
const unfinished = new Set(files);
/** @type {Map<string, string>} what each file wrote to standard error */
const complaints = new Map();
/** @type {Map<string, string>} why a file's passes do not count */
const objections = new Map();
const failedFiles = new Set();
const isListed = readList();
let count = 0;

/** @param {object} event */
const write = (event) => fs.writeFileSync(report, `${JSON.stringify(event)}\n`);

/**
 * Returns the innermost place in a submitted file that a stack names, with all such places as its trace.
 * @param {string} stack
 */
function placeIn(stack) {
  const trace = [];
  for (const [, name, url, path, line] of stack.matchAll(/^\s+at (?:(.*?) ?\()?(?:async )?(file:\/\/)?(\/.*?):(\d+):\d+/gm)) {
    if (!path.startsWith(work) || path.includes('/node_modules/')) continue;
    trace.push({path: url ? decodeURI(path) : path, line: Number(line), message: name ? `in ${name}` : ''});
  }
  return trace.length > 0 ? {path: trace[0].path, line: trace[0].line, trace} : {};
}

/**
 * Reports whether a guarded file declares a test's skip. The harness has judged one that was made while the test ran.
 * @type {(reasons: unknown[], file: string, line: number) => boolean}
 */
function isDeclared(reasons, file, line) {
  if (!isListed || reasons.includes(REASONS.undeclared)) return false;
  return reasons.includes(REASONS.declared) || isListed('declares', file, line);
}

/** @param {import('node:test').EventData.TestPass | import('node:test').EventData.TestFail} test */
function note(test) {
  const {name, file = '', line = 0, skip, todo, details} = test;
  const failure = 'error' in details ? details.error : undefined;
  const isExcused = skip || todo || (!failure && Reflect.get(test, 'expectFailure'));
  const isFile = files.includes(name);
  const isExplained = failure && Reflect.get(failure, 'failureType') === 'subtestsFailed';
  if (details.type === 'suite' && !isExcused && (!failure || isExplained)) return;
  if (isFile && !failure && (filter || unfinished.has(name))) return; // that it ran no test is not a pass
  const event = {id: String(++count), name: isFile ? relative(work, name) : name, file, duration_ms: Math.round(details.duration_ms)};
  if (isExcused) return write({...event, outcome: 'skipped', path: file, line, declared: isDeclared([skip, todo], file, line)});
  if (!failure) return write({...event, outcome: 'passed'});
  const cause = /** @type {Partial<Error>} */ (failure.cause ?? failure);
  const said = (isFile && complaints.get(name)) || String(cause.message ?? cause);
  write({...event, outcome: 'failed', message: said.slice(0, MAX_TEXT), path: file, line, ...placeIn(isFile ? said : String(cause.stack))});
  failedFiles.add(file);
  if (isFile) unfinished.delete(name); // its failure says why
  process.exitCode = 1;
}

/** @param {import('node:test').EventData.TestStderr} printed */
function hear({file, message}) {
  if (message.startsWith(OBJECTION)) objections.set(file, message.slice(OBJECTION.length).trim());
  else complaints.set(file, ((complaints.get(file) ?? '') + message).slice(-MAX_TEXT));
}

/** Fails each file that has an objection against it. */
function overrule() {
  for (const [file, message] of objections) {
    write({id: String(++count), name: relative(work, file), file, path: file, outcome: 'failed', message, repeats: failedFiles.has(file)});
    process.exitCode = 1;
  }
}

handOut(files);
run({files, concurrency: 1, testNamePatterns: filter || undefined, execArgv: ['--require', `${__dirname}/harness.cjs`]})
  .on('test:pass', note)
  .on('test:fail', note)
  .on('test:stderr', hear)
  .on('test:summary', ({file = ''}) => unfinished.delete(file))
  .on('end', () => {
    overrule();
    if (unfinished.size === 0) write({end: true});
    for (const file of unfinished) console.error(`${relative(work, file)} ended before its tests did.`);
  })
  .resume();
