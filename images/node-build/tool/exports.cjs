// Works out what each submitted module exports, where that is certain.
'use strict';
const {addedBy} = require('./additions.cjs');
const {loadsIn} = require('./loads.cjs');
const {calledName, isAssigned, isTopThis, keyOf, keysOf, memberOn, nameIn, nodesIn, parentOf, stringIn, ancestry} = require('./tree.cjs');

/** @import {Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */
/** @typedef {{names: Set<string>, isModule: boolean}} Exported */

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

class Exports {
  /** @type {Map<string, Exported | undefined>} */
  #known = new Map();
  /** @type {Map<string, Node[]> | undefined} the uses of each module's object, in all files */
  #uses;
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
    if (!this.#uses) {
      const scripts = this.#submission.sources.flatMap((source) => this.#submission.scriptAt(source) ?? []);
      const loads = Map.groupBy(scripts.flatMap((script) => loadsIn(script, this.#submission)), (load) => load.target);
      this.#uses = new Map(loads.entries().map(([target, some]) => [target, some.flatMap((load) => load.uses)]));
    }
    return (this.#uses.get(path) ?? []).some((use) => {
      const added = addedBy(use);
      // A function that is handed the object may add to it. One that is only exported again is rarely changed.
      if (added === 'escapes') return parentOf(use).type !== 'Property';
      return added === 'any' || added.includes(name);
    });
  }

  /** @param {Script} script */
  #ofCommon(script) {
    const names = script.nodes.flatMap((node) => commonNamesAt(script, node) ?? [undefined]);
    return names.includes(undefined) ? undefined : new Set(/** @type {string[]} */ (names));
  }

  /** @param {Script} first */
  #ofModule(first) {
    /** @type {Set<string>} */
    const names = new Set();
    const scripts = new Set([first]); // it grows by each `export *`
    for (const script of scripts) {
      if (script.free.some(({identifier}) => ['module', 'exports'].includes(identifier.name))) return undefined; // a bundler's mixture
      for (const statement of script.tree.body) {
        for (const name of declaredBy(script, statement)) {
          if (name !== undefined && (script === first || name !== 'default')) names.add(name);
        }
        if (statement.type !== 'ExportAllDeclaration' || statement.exported) continue;
        const target = this.#submission.resolve(script.path, stringIn(statement.source) ?? '');
        const other = target ? this.#submission.scriptAt(target) : undefined;
        if (!other?.isModule || !other.isBound) return undefined;
        scripts.add(other);
      }
    }
    return names.has('module.exports') ? undefined : names;
  }
}

module.exports = {Exports};
