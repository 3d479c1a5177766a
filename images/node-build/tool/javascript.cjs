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
  const [names, exports] = [new Names(submission), new Exports(submission)];
  const found = paths.map((path) => {
    const script = submission.scriptAt(path);
    if (!script) return {imports: [], names: []};
    return {imports: imports.missing(script, submission), names: [...notExported(script, submission, exports), ...names.undefinedIn(script)]};
  });
  return {imports: found.flatMap((some) => some.imports), names: found.flatMap((some) => some.names)};
}

module.exports = {check};
