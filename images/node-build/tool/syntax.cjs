// Parses one script with V8, as Node would before it ran it.
'use strict';
const inspector = require('node:inspector');
const vm = require('node:vm');
const {error} = require('./findings.cjs');

/** @import {Finding, Place} from './findings.cjs' */

const parsers = {
  commonjs: (/** @type {string} */ text) => vm.compileFunction(text, ['exports', 'require', 'module', '__filename', '__dirname']),
  module: (/** @type {string} */ text) => new vm.SourceTextModule(text),
};

const session = new inspector.Session();
session.connect();

/**
 * Only the inspector says where a syntax error is. On this thread, it answers at once.
 * @param {SyntaxError} thrown
 */
function placeOf(thrown) {
  /** @type {Place} */
  let place = {};
  Object.assign(globalThis, {thrown});
  session.post('Runtime.evaluate', {expression: 'thrown', objectGroup: 'errors'}, (_, {result}) => {
    session.post('Runtime.getExceptionDetails', {errorObjectId: result.objectId}, (_, answer) => {
      const details = /** @type {inspector.Runtime.EvaluateReturnType | undefined} */ (answer)?.exceptionDetails;
      if (details) place = {line: details.lineNumber + 1, column: details.columnNumber + 1};
    });
  });
  session.post('Runtime.releaseObjectGroup', {objectGroup: 'errors'});
  return place;
}

/** @type {(path: string, text: string, type: keyof parsers) => Finding | undefined} */
function parse(path, text, type) {
  try {
    parsers[type](text);
    return undefined;
  } catch (thrown) {
    const {name, message} = /** @type {Error} */ (thrown);
    return error(name, message, {path, ...(thrown instanceof SyntaxError ? placeOf(thrown) : {})});
  }
}

/**
 * A pair of code fences parses, as a call of an empty string.
 * @type {(path: string, text: string) => Finding | undefined}
 */
function fenceIn(path, text) {
  const fence = /^(\s*)```/.exec(text);
  return fence ? error('SyntaxError', 'Unexpected code fence', {path, line: fence[1].split('\n').length}) : undefined;
}

/**
 * Returns the file's error, if it has one. With no type it may be of either, and the one that parses further is meant.
 * @type {(path: string, text: string, type: keyof parsers | undefined) => Finding | undefined}
 */
function check(path, text, type) {
  const fence = fenceIn(path, text);
  if (fence) return fence;
  const first = parse(path, text, type ?? 'commonjs');
  if (!first || type) return first;
  const second = parse(path, text, 'module');
  if (!second) return undefined;
  const lead = (second.line ?? 0) - (first.line ?? 0) || (second.column ?? 0) - (first.column ?? 0);
  return lead > 0 ? second : first;
}

module.exports = {check, fenceIn};
