// Writes Mocha's results in the form of Jest's.
'use strict';
const fs = require('node:fs');

/** @import {Test, TestFile} from './runners.cjs' */
/** @typedef {{title: string, file?: string, duration?: number, parent?: {file?: string}, fullTitle(): string}} Runnable */

/** @type {{results: string}} */
const {results} = JSON.parse(process.env.GATE_SUITE ?? '');
const {writeFileSync} = fs; // a test may replace it

module.exports = class {
  /** @param {import('node:events').EventEmitter} runner */
  constructor(runner) {
    /** @type {Map<string, TestFile>} */
    const files = new Map();
    let cutShort = true;
    /** @type {(status: Test['status']) => (test: Runnable, failure?: Error) => void} */
    const note = (status) => (test, failure) => {
      const name = test.file ?? test.parent?.file ?? '';
      const file = files.get(name) ?? {name, status: 'passed', assertionResults: []};
      const trace = String(failure?.stack ?? '');
      const failureMessages = failure ? [trace.includes(failure.message) ? trace : `${failure.message ?? failure}\n${trace}`] : [];
      files.set(name, file);
      file.assertionResults.push({title: test.title, fullName: test.fullTitle(), status, duration: test.duration, failureMessages});
    };
    runner.on('pass', note('passed')).on('fail', note('failed')).on('pending', note('pending')).on('end', () => (cutShort = false));
    process.on('exit', () => writeFileSync(results, JSON.stringify({testResults: [...files.values()], cutShort})));
  }
};
