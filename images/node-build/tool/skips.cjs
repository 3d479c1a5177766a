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
 * Reports a function, or the name of one.
 * @type {(script: Script, node: Node) => boolean}
 */
function isFunctionIn(script, node) {
  const declared = script.variableOf(node)?.defs.find(({type, name}) => type !== 'Parameter' && script.isConstant(name))?.node;
  return isFunction((declared?.type === 'VariableDeclarator' ? declared.init : declared) ?? node);
}

/**
 * Returns the parts of a call that can say to skip: what is called, and the options. The test's name and body cannot.
 * @type {(script: Script, call: Call) => Node[]}
 */
function settingsOf(script, {callee, arguments: given}) {
  const options = given.flatMap(/** @returns {Node[]} */ (argument, i) => {
    if (argument.type === 'ObjectExpression') return argument.properties.filter((part) => SKIP.test(keyOf(part) ?? 'skip'));
    const isBody = isFunctionIn(script, argument) || (i === given.length - 1 && i > 0 && argument.type === 'MemberExpression');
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
  const declaring = calls.filter((call) => mentionsSkip(script, settingsOf(script, call)));
  /** @param {Call} call */
  const declaresFreely = (call) => alone.isFreeOfIt(call, settingsOf(script, call));
  // The tests in a group that is to do are to do as well.
  const inGroups = declaring.filter(declaresFreely).flatMap(nodesIn).filter((node) => node.type === 'CallExpression');
  const inheriting = inGroups.filter((call) => call.arguments.some((argument) => isFunctionIn(script, argument)));

  /** @param {Call} call */
  const inputsOf = (call) => call.arguments.filter((argument) => !isFunction(argument));
  const skipping = calls.filter((call) => SKIP.test(keyOf(call.callee) ?? ''));
  const handingOn = calls.filter((call) => call.arguments.some((argument) => script.variableOf(argument)?.defs[0]?.type === 'Parameter'));
  return {
    declares: freeLines([...declaring, ...inheriting], declaresFreely),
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
  if (!sources.some((path) => /skip|todo|expectFailure/.test(submission.textOf(path)))) return;
  const trust = new Trust(submission, guarded);
  const entries = sources.flatMap((path) => {
    const script = submission.scriptAt(path);
    return script?.isBound ? [[path, linesIn(script, submission, trust)]] : [];
  });
  made.set(LIST, Buffer.from(JSON.stringify(Object.fromEntries(entries))));
}

module.exports = {addList};
