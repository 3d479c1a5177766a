// Works out what each submitted module exports, where that is certain.
'use strict';
const {addedBy} = require('./additions.cjs');
const {loadsIn} = require('./loads.cjs');
const {ancestry, calledName, isAssigned, isTopThis, keyOf, keysOf, memberOn, nameIn, nodesIn, parentOf, stringIn} = require('./tree.cjs');

/** @import {Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */
/** @typedef {{names: Set<string>, isModule: boolean}} Exported */

const ANY = Symbol('any name');

/**
 * Returns the names that one use of `exports` or `module.exports` gives the module, unless only a run can tell.
 * @type {(use: Node) => string[] | undefined}
 */
function exportedBy(use) {
  const parent = parentOf(use);
  if (parent.type !== 'AssignmentExpression' || parent.left !== use) {
    const added = addedBy(use);
    return Array.isArray(added) ? added : undefined;
  }
  // In `exports = module.exports = {...}` the inner assignment has the names.
  if (parent.right.type === 'AssignmentExpression') return keyOf(parent.right.left) === 'exports' ? [] : undefined;
  const above = parentOf(parent);
  const staysHere = above.type === 'AssignmentExpression' ? nameIn(above.left) === 'exports' : ['ExpressionStatement', 'LogicalExpression'].includes(above.type);
  return staysHere ? keysOf(parent.right) : undefined;
}

/** @type {(script: Script, node: Node) => string[] | undefined} */
function commonNamesAt(script, node) {
  if (isTopThis(node)) return exportedBy(node);
  if (node.type === 'ThisExpression') { // in a method of the exported object, it is that object
    const owner = ancestry(node).find(([above]) => /^(Function|ClassBody)/.test(above.type))?.[0];
    const isMethod = owner?.type === 'FunctionExpression' && /^(Property|AssignmentExpression)$/.test(parentOf(owner).type);
    const added = isMethod ? addedBy(node) : [];
    return added === 'any' ? undefined : added === 'escapes' ? [] : added;
  }
  if (!script.isFree(node)) return [];
  if (node.name === 'exports') return exportedBy(node);
  if (node.name === 'eval' || node.name === 'define') return undefined;
  if (node.name !== 'module') return [];
  const member = memberOn(node);
  if (!member) return Array.isArray(addedBy(node)) && !calledName(parentOf(node)) ? [] : undefined;
  if (keyOf(member) === 'exports') return exportedBy(member);
  return keyOf(member) === undefined || isAssigned(member) ? undefined : [];
}

/** @type {(script: Script, statement: Node) => (string | undefined)[]} */
function declaredBy(script, statement) {
  switch (statement.type) {
    case 'ExportDefaultDeclaration':
      return ['default'];
    case 'ExportAllDeclaration':
      return statement.exported ? [nameIn(statement.exported)] : [];
    case 'ExportNamedDeclaration': {
      const {declaration, specifiers} = statement;
      if (!declaration) return specifiers.map(({exported}) => nameIn(exported));
      if (declaration.type !== 'VariableDeclaration') return [declaration.id.name];
      const names = declaration.declarations.flatMap(({id}) => nodesIn(id));
      return names.filter((node) => script.variableOf(node)?.defs.some(({name}) => name === node)).map(nameIn);
    }
    default:
      return [];
  }
}

/**
 * A function that is handed a module's object may add to it. One that is only exported again is rarely changed.
 * @type {(use: Node) => (string | typeof ANY)[]}
 */
function addedThrough(use) {
  const added = addedBy(use);
  if (Array.isArray(added)) return added;
  return added === 'escapes' && parentOf(use).type === 'Property' ? [] : [ANY];
}

class Exports {
  /** @type {Map<string, Exported | undefined>} */
  #known = new Map();
  /** @type {Map<string, Set<string | typeof ANY>> | undefined} what other files add to each module's object */
  #added;
  #submission;

  /** @param {Submission} submission */
  constructor(submission) {
    this.#submission = submission;
  }

  /**
   * Returns nothing for a module whose exports only a run can tell.
   * @param {string} path
   */
  of(path) {
    if (!this.#known.has(path)) {
      const script = this.#submission.scriptAt(path);
      const names = script?.isBound ? (script.isModule ? this.#ofModule(script) : this.#ofCommon(script)) : undefined;
      this.#known.set(path, script && names && {names, isModule: script.isModule});
    }
    return this.#known.get(path);
  }

  /**
   * Reports whether any file gives that name to a CommonJS module's object, or may.
   * @type {(path: string, name: string) => boolean}
   */
  mayBeAdded(path, name) {
    const added = (this.#added ??= this.#findAdded()).get(path);
    return Boolean(added?.has(name) || added?.has(ANY));
  }

  #findAdded() {
    const byModule = new Map();
    for (const source of this.#submission.sources) {
      const script = this.#submission.scriptAt(source);
      for (const {target, uses} of script ? loadsIn(script, this.#submission) : []) {
        if (!byModule.has(target)) byModule.set(target, new Set());
        for (const name of uses.flatMap(addedThrough)) byModule.get(target).add(name);
      }
    }
    return byModule;
  }

  /** @param {Script} script */
  #ofCommon(script) {
    // After `var exports = exports || {}`, the variable still holds what Node gave it.
    if (script.scopes[1].variables.some(({name}) => name === 'exports' || name === 'module')) return undefined;
    const names = script.nodes.flatMap((node) => commonNamesAt(script, node) ?? [undefined]);
    return names.includes(undefined) ? undefined : new Set(/** @type {string[]} */ (names));
  }

  /** @param {Script} first */
  #ofModule(first) {
    /** @type {Set<string>} */
    const names = new Set();
    const paths = new Set([first.path]); // it grows by each `export *`
    for (const path of paths) {
      const script = this.#submission.scriptAt(path);
      if (!script?.isModule || !script.isBound) return undefined;
      if (script.free.some(({identifier}) => ['module', 'exports'].includes(identifier.name))) return undefined; // a bundler's mixture
      for (const statement of script.tree.body) {
        for (const name of declaredBy(script, statement)) {
          if (name !== undefined && (path === first.path || name !== 'default')) names.add(name);
        }
        if (statement.type !== 'ExportAllDeclaration' || statement.exported) continue;
        const target = this.#submission.resolve(script.path, stringIn(statement.source) ?? '');
        if (!target) return undefined;
        paths.add(target);
      }
    }
    return names.has('module.exports') ? undefined : names;
  }
}

module.exports = {Exports};
