// Checks the imports and the names of the JavaScript files, once all of them parse.
'use strict';
const {Exports} = require('./exports.cjs');
const imports = require('./imports.cjs');
const {notExported} = require('./members.cjs');
const {Names} = require('./undefined.cjs');

/** @import {Finding} from './findings.cjs' */
/** @import {Submission} from './submission.cjs' */

/** @type {(submission: Submission, paths: string[]) => {imports: Finding[], names: Finding[]}} */
function check(submission, paths) {
  const scripts = paths.flatMap((path) => submission.scriptAt(path) ?? []);
  const [names, exports] = [new Names(submission), new Exports(submission)];
  return {
    imports: scripts.flatMap((script) => imports.missing(script, submission)),
    names: scripts.flatMap((script) => [...notExported(script, submission, exports), ...names.undefinedIn(script)]),
  };
}

module.exports = {check};
