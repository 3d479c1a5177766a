// Finds the skips that guarded files declare, on conditions in which the code under test has no say.
'use strict';
const {Influence} = require('./influence.cjs');
const {LIST} = require('./skiplist.cjs');
const {isFunction, keyOf, nodesIn} = require('./tree.cjs');
const {Trust} = require('./trust.cjs');

/** @import {Files} from './findings.cjs' */
/** @import {Script} from './script.cjs' */
/** @import {Lines} from './skiplist.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */
/** @typedef {import('acorn').CallExpression} Call */

const SKIP = /^(skip|todo|expectFailure)$/;

/**
 * Returns the parts of a call that can say to skip: what is called, and the options. The test's name and body cannot.
 * @type {(call: Call) => Node[]}
 */
function settingsOf({callee, arguments: given}) {
  const options = given.flatMap(/** @returns {Node[]} */ (argument, i) => {
    if (argument.type === 'ObjectExpression') return argument.properties.filter((part) => SKIP.test(keyOf(part) ?? 'skip'));
    const isBody = isFunction(argument) || (i === given.length - 1 && i > 0 && argument.type === 'MemberExpression');
    return i === 0 || isBody ? [] : [argument];
  });
  return [callee, ...options];
}

/**
 * Reports whether these expressions, or what their variables are given, speak of skipping.
 * @type {(script: Script, expressions: Node[]) => boolean}
 */
function mentionsSkip(script, expressions) {
  const parts = new Set(expressions); // it grows by what each variable holds
  for (const part of parts) {
    for (const node of nodesIn(part)) {
      const isImported = node.type === 'ImportSpecifier' && node.imported.type === 'Identifier' && SKIP.test(node.imported.name);
      if (isImported || SKIP.test(keyOf(node) ?? '')) return true;
      const variable = script.variableOf(node);
      for (const {writeExpr} of variable?.references ?? []) if (writeExpr) parts.add(writeExpr);
      for (const def of variable?.defs ?? []) if (def.type !== 'Parameter') parts.add(def.node);
    }
  }
  return false;
}

/** @type {(script: Script, submission: Submission, trust: Trust) => Lines} */
function linesIn(script, submission, trust) {
  /** @type {(position: import('acorn').Position | undefined) => number} */
  const lineOf = (position) => (position ? submission.lineOf(script.path, position) : 0);
  // V8 places a call at the name that is called, or at the bracket after an expression.
  /** @param {Call} call */
  const lineOfCall = ({callee}) => lineOf((callee.type === 'MemberExpression' ? callee.property.loc?.start : undefined) ?? callee.loc?.end);
  /**
   * The runner gives only lines, so each of these calls on a line must be free.
   * @type {(some: Call[], isFree: (call: Call) => boolean) => number[]}
   */
  const freeLines = (some, isFree) => [...Map.groupBy(some, lineOfCall)].filter(([, onLine]) => onLine.every(isFree)).map(([line]) => line);

  const calls = script.nodes.filter((node) => node.type === 'CallExpression');
  const [alone, withCallers] = [false, true].map((checksCallers) => new Influence(script, trust, checksCallers));
  const declaring = calls.filter((call) => mentionsSkip(script, settingsOf(call)));
  const allowed = new Set(declaring.filter((call) => alone.isFreeOfIt(call, settingsOf(call))));
  const refused = new Set(declaring).difference(allowed);
  // The tests in a group that is to do are to do as well.
  const inGroups = [...allowed].filter((call) => call.arguments.some(isFunction)).flatMap(nodesIn);
  const inheriting = inGroups.filter((node) => node.type === 'CallExpression');

  /** @param {Call} call */
  const inputsOf = (call) => call.arguments.filter((argument) => !isFunction(argument));
  const skipping = calls.filter((call) => SKIP.test(keyOf(call.callee) ?? ''));
  const handingOn = calls.filter((call) => call.arguments.some((argument) => script.variableOf(argument)?.defs[0]?.type === 'Parameter'));
  return {
    declares: freeLines([...declaring, ...inheriting], (call) => !refused.has(call)),
    skips: freeLines(skipping, (call) => withCallers.isFreeOfIt(call, [call.callee])),
    passes: freeLines(handingOn, (call) => withCallers.isFreeOfIt(call, inputsOf(call))),
  };
}

/**
 * Adds the list that the suite reads, if any guarded file speaks of skipping.
 * @type {(made: Files, submission: Submission, guarded: string[]) => void}
 */
function addList(made, submission, guarded) {
  const sources = [...new Set(guarded).intersection(new Set(submission.sources))];
  const maySkip = sources.some((path) => /skip|todo|expectFailure/.test(submission.textOf(path)));
  const trust = new Trust(submission, guarded);
  const scripts = maySkip ? sources.flatMap((path) => submission.scriptAt(path) ?? []).filter(({isBound}) => isBound) : [];
  const list = Object.fromEntries(scripts.map((script) => [script.path, linesIn(script, submission, trust)]));
  if (maySkip) made.set(LIST, Buffer.from(JSON.stringify(list)));
}

module.exports = {addList};
