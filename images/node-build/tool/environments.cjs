// The globals that a file may use without declaring them.
'use strict';
const globals = require('globals');

/** @import {Script} from './script.cjs' */

/** @type {(...environments: string[]) => string[]} */
const namesIn = (...environments) => environments.flatMap((name) => (Object.hasOwn(globals, name) ? Object.keys(Reflect.get(globals, name)) : []));

/** Those of the language, Node, browsers and workers, with the one name by which another runtime offers its own. */
const STANDARD = new Set([
  ...namesIn('builtin', 'node', 'browser', 'worker', 'serviceworker', 'sharedWorker', 'audioWorklet', 'webextensions'),
  ...Object.getOwnPropertyNames(globalThis), ...Object.getOwnPropertyNames(Object.prototype), 'Deno', 'Bun',
]);
const COMMONJS = new Set(['require', 'module', 'exports', '__dirname', '__filename']);
const GLOBAL_OBJECT = new Set(['globalThis', 'global', 'window', 'self']);
const RUNNERS = new Set([...namesIn('mocha', 'jest', 'jasmine', 'vitest', 'qunit', 'chai'), 'cy', 'Cypress']);
const TEST_FILE = /(^|[/._-])([tT]est(s|ing)?|[sS]pecs?|mocks|e2e|cy|cypress|jest|vitest)[/._A-Z\d-]|[a-z](Tests?|Spec)\.\w+$/;

/**
 * Returns the globals that only this file has: a test runner's, and those that its comments declare.
 * @param {Script} script
 */
function globalsFor({path, comments}) {
  const declared = comments.flatMap(({value}) => {
    const [, directive, list = ''] = /^[\s*]*(globals?|eslint-env)\s(.*)/s.exec(value) ?? [];
    const words = list.match(/[\p{ID_Continue}$-]+/gu) ?? [];
    return directive === 'eslint-env' ? words.flatMap((word) => namesIn(word)) : words;
  });
  return new Set(TEST_FILE.test(path) ? [...RUNNERS, ...declared] : declared);
}

module.exports = {COMMONJS, GLOBAL_OBJECT, STANDARD, globalsFor};
