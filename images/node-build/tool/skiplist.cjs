// The list in which a build tells its suite which skips the guarded files declare.
'use strict';
const fs = require('node:fs');
const {resolve} = require('node:path');
const {fileURLToPath} = require('node:url');

/**
 * @typedef {object} Lines the lines of one guarded file on which the tested code has no say
 * @property {number[]} declares declare a test as skipped, to do or expected to fail
 * @property {number[]} skips call `t.skip()` or `t.todo()`
 * @property {number[]} passes hand a test's context to a helper
 */

const LIST = '.gate-skips.json';
/** What the harness gives as the reason of a skip that is made while a test runs. */
const REASONS = {declared: 'declared by a guarded file', undeclared: 'not declared by a guarded file'};

/**
 * Returns a function that reports whether a line is on the list, or nothing if there is no list. It must be called
 * before any submitted code has run.
 * @returns {((kind: keyof Lines, file: string, line: number) => boolean) | undefined}
 */
function readList() {
  if (!fs.existsSync(LIST)) return undefined;
  /** @type {Record<string, Lines>} */
  const list = JSON.parse(fs.readFileSync(LIST, 'utf8'));
  const byFile = new Map(Object.entries(list).map(([path, lines]) => [resolve(path), lines]));
  return (kind, file, line) => Boolean(byFile.get(file.startsWith('file:') ? fileURLToPath(file) : file)?.[kind].includes(line));
}

module.exports = {LIST, REASONS, readList};
