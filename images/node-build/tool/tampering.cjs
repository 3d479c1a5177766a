// Keeps the submitted code from switching off the assertions or the runner of a guarded file, and tells the runner if it tries.
'use strict';
const assert = require('node:assert');
const {AsyncResource, executionAsyncResource} = require('node:async_hooks');
const {writeSync} = require('node:fs');
const {createRequire} = require('node:module');
const test = require('node:test');
const {fileURLToPath} = require('node:url');
const util = require('node:util');

/** @import {Sources} from './guarded.cjs' */

/** Starts the line of standard error that says why a file's passes do not count. */
const OBJECTION = 'gate objects: ';
const LIBRARIES = ['assert', 'assert/strict', 'node:assert', 'node:assert/strict', 'node:test'];
const {getCallSites} = util;

/** Controls that no right code upsets, for the built-in functions on which checks rest. @type {Record<string, () => boolean>} */
const CONTROLS = {
  stringify: () => JSON.stringify([1, {a: 2}]) !== JSON.stringify([1, {a: 3}]) && JSON.stringify([1]) !== JSON.stringify([2]),
  abs: () => Math.abs(-5) === 5,
  is: () => !Object.is(1, 2),
  isDeepStrictEqual: () => !util.isDeepStrictEqual([1], [2]),
  every: () => ![0].every(Boolean),
};

/** @param {string} why */
function object(why) {
  writeSync(2, `\n${OBJECTION}${why}\n`);
}

/** Returns the file of the nearest caller outside the gate's own, which is empty for code that was made from a string. */
function caller() {
  const name = getCallSites(8, {sourceMap: false}).find(({scriptName}) => !scriptName.startsWith(`${__dirname}/`))?.scriptName ?? '';
  return name.startsWith('file:') ? fileURLToPath(name) : name;
}

/** @param {Sources} sources */
function watch(sources) {
  const text = [...sources.values()].join('\n');
  // What the tests may replace themselves, as with mock.method, is theirs to replace.
  const patched = new Set([...text.matchAll(/(?:method|stub|spyOn|spy|replace|defineProperty)\(\s*[\w.$]+\s*,\s*['"`](\w+)|\.(\w+)\s*=(?![=>])/g)].map((m) => m[1] ?? m[2]));
  /** @param {string} what */
  const refuse = (what) => object(`The submitted code replaced ${what}, so these tests prove nothing.`);
  const isAllowed = () => sources.has(caller()) || caller().startsWith('node:');

  /** @type {(owner: object, title: string, names?: string[]) => void} */
  function lock(owner, title, names = Object.getOwnPropertyNames(owner)) {
    for (const name of names) {
      const was = Object.getOwnPropertyDescriptor(owner, name);
      if (!was?.configurable || name === 'constructor' || patched.has(name)) continue;
      if (was.get) Object.defineProperty(owner, name, {configurable: false});
      if (typeof was.value !== 'function') continue;
      let {value} = was;
      Object.defineProperty(owner, name, {
        configurable: false, enumerable: was.enumerable, get: () => value,
        set(given) {
          if (this !== owner && (title === 'AsyncResource' || isAllowed())) {
            Object.defineProperty(this, name, {value: given, writable: true, configurable: true, enumerable: true});
          } else if (isAllowed()) {
            value = given;
          } else if (given !== value) {
            refuse(`${title}.${name}`);
          }
        },
      });
    }
  }

  const {register} = test.assert;
  test.assert.register = (name, check) => (name in assert && !isAllowed() ? refuse(`t.assert.${name}`) : register(name, check));
  lock(test.assert, 'test.assert');
  lock(assert, 'assert');
  lock(assert.strict, 'assert.strict');
  lock(test, 'test');
  if (text.includes('console.assert')) lock(console, 'console', ['assert']);
  lock(AsyncResource.prototype, 'AsyncResource', ['runInAsyncScope']);
  test.before((context) => {
    lock(Object.getPrototypeOf(context), 'TestContext', ['assert', 'test', 'plan']);
    let kind = Object.getPrototypeOf(executionAsyncResource());
    for (; kind instanceof AsyncResource; kind = Object.getPrototypeOf(kind)) lock(kind, 'Test');
  });

  const load = createRequire(process.argv[1]);
  const libraries = LIBRARIES.map((name) => load(name));
  function control() {
    for (const [name, holds] of Object.entries(CONTROLS)) {
      if (!patched.has(name) && !holds()) refuse(`the built-in function ${name}`);
    }
    LIBRARIES.forEach((name, i) => load(name) === libraries[i] || refuse(`the module ${name}`));
  }
  test.after(control);
  // A file of plain assertions fails only by its exit code, which other code can set.
  if (!text.includes('uncaughtException')) {
    process.on('uncaughtExceptionMonitor', (error) => error instanceof assert.AssertionError && object('An assertion failed, and the failure was suppressed.'));
  }
}

module.exports = {OBJECTION, caller, watch};
