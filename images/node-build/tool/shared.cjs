// Works out the globals that the submitted files make for each other.
'use strict';
const {addedBy} = require('./additions.cjs');
const {COMMONJS, GLOBAL_OBJECT} = require('./environments.cjs');
const {conditionsOf, isTested} = require('./guards.cjs');
const {readPages} = require('./pages.cjs');
const {ancestry, calledName, isAssigned, isTopThis, keyOf, parentOf} = require('./tree.cjs');

/** @import {Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */

/** The functions that run text as a script, whose declarations become globals. */
const RUNS_TEXT = /^(eval|runInThisContext|importScripts)$/;

/**
 * Reports a file that a browser could load with a script tag. It may look for CommonJS before it uses it.
 * @param {Script} script
 */
function isClassic(script) {
  const uses = script.free.map(({identifier}) => identifier).filter(({name}) => COMMONJS.has(name));
  return !script.isModule && uses.every((use) => isTested(use) || conditionsOf(use).length > 0);
}

/**
 * In a plain function of sloppy code, too, `this` is the global object.
 * @type {(script: Script, node: Node) => boolean}
 */
function isGlobalObject(script, node) {
  if (node.type !== 'ThisExpression') return script.isFree(node) && GLOBAL_OBJECT.has(node.name);
  const owner = ancestry(node).find(([above]) => /^(Function|ClassBody)/.test(above.type))?.[0];
  return !script.isModule && (isTopThis(node) || (owner !== undefined && Reflect.get(parentOf(owner), 'callee') === owner));
}

/**
 * Returns the variables that may hold the value of an expression: `root` in `const root = self ?? this`, and in `(function (root) {})(this)`.
 * @type {(node: Node) => Node[]}
 */
function aliasesOf(node) {
  const [above, child] = ancestry(node).find(([{type}]) => type !== 'LogicalExpression' && type !== 'ConditionalExpression') ?? [];
  if (above?.type === 'VariableDeclarator') return [above.id];
  if (above?.type === 'AssignmentExpression') return [above.left];
  if (above?.type !== 'CallExpression' || !('params' in above.callee)) return [];
  return above.callee.params.filter((_, i) => above.arguments[i] === child);
}

class Shared {
  /** @type {Set<string>} what any file can use */
  #everywhere = new Set();
  /** @type {Set<string>} the top-level names of classic scripts */
  #classic = new Set();
  /** Some code makes globals whose names only a run can tell. */
  #isOpen = false;
  #runsText = false;
  #pages;

  /** @param {Submission} submission */
  constructor(submission) {
    this.#pages = readPages(submission);
    for (const name of this.#pages.names) this.#everywhere.add(name);
    for (const path of submission.sources) {
      const script = submission.scriptAt(path);
      if (script?.isBound) this.#read(script);
      else for (const [word] of submission.textOf(path).matchAll(/[\p{ID_Continue}$]+/gu)) this.#everywhere.add(word);
    }
  }

  /** @param {Script} script */
  #read(script) {
    for (const use of script.free) {
      if (!use.from.isStrict && !use.isRead()) this.#everywhere.add(use.identifier.name);
    }
    if (isClassic(script)) for (const {name} of script.scopes[1].variables) this.#classic.add(name);
    this.#runsText ||= script.nodes.some((node) => RUNS_TEXT.test(calledName(node) ?? '') || (script.isFree(node) && node.name === 'eval'));
    const uses = new Set(script.nodes.filter((node) => isGlobalObject(script, node))); // it grows by each alias
    let escapes = false;
    for (const use of uses) {
      const added = addedBy(use);
      if (Array.isArray(added)) for (const name of added) this.#everywhere.add(name);
      this.#isOpen ||= added === 'any';
      if (added !== 'escapes') continue;
      escapes = true;
      for (const read of aliasesOf(use).flatMap((alias) => script.readsOf(alias))) uses.add(read);
    }
    // The global object went where it cannot be followed, so any assignment to a property may be to it.
    for (const node of escapes ? script.nodes : []) {
      if (node.type === 'MemberExpression' && isAssigned(node)) this.#everywhere.add(keyOf(node) ?? '');
    }
  }

  /**
   * Returns a function that reports whether the other files may give this one a name.
   * @type {(script: Script) => (name: string) => boolean}
   */
  seenBy(script) {
    const isInPage = isClassic(script) || (script.isModule && this.#pages.exist);
    const isOpen = this.#isOpen || (isInPage && this.#pages.hasLibrary);
    return (name) => isOpen || this.#everywhere.has(name) || ((isInPage || this.#runsText) && this.#classic.has(name));
  }
}

module.exports = {RUNS_TEXT, Shared};
