// One JavaScript file, parsed, with each name bound to its declaration.
'use strict';
const acorn = require('acorn');
const {analyze} = require('eslint-scope');
const {isStackOverflow} = require('./findings.cjs');
const {nodesIn, stringIn} = require('./tree.cjs');

/** @import {Place} from './findings.cjs' */
/** @import {Node} from './tree.cjs' */
/** @typedef {{type: string, isStrict: boolean, block: Node, upper: Scope | null, variables: Variable[], references: Reference[]}} Scope */
/** @typedef {{name: string, scope: Scope, references: Reference[], defs: {type: string, name: Node, node: Node}[]}} Variable */
/**
 * @typedef {{
 *   identifier: acorn.Identifier, from: Scope, resolved: Variable | null, writeExpr?: Node | null, isRead(): boolean, isWrite(): boolean,
 * }} Reference
 */

class Script {
  /** @type {Scope[]} the global one, the file's own, and then the rest. There are none if the file is nested too deeply. */
  scopes = [];
  /** @type {Reference[]} the uses of names that the file does not declare */
  free = [];
  /** @type {Map<Node, Reference>} */
  #references = new Map();
  /** @type {Map<Node, Variable>} */
  #variables = new Map();

  /**
   * @param {string} path
   * @param {acorn.Program} tree
   * @param {acorn.Comment[]} comments
   */
  constructor(path, tree, comments) {
    this.path = path;
    this.tree = tree;
    this.comments = comments;
    this.isModule = tree.sourceType === 'module';
    this.nodes = nodesIn(tree);
    try {
      const how = {ecmaVersion: 2026, sourceType: this.isModule ? 'module' : 'commonjs', optimistic: true, ignoreEval: true, fallback: 'iteration'};
      this.scopes = /** @type {(tree: Node, how: object) => any} */ (/** @type {unknown} */ (analyze))(tree, how).scopes;
    } catch (thrown) {
      if (!isStackOverflow(thrown)) throw thrown;
    }
    for (const {references, variables} of this.scopes) {
      for (const reference of references) this.#references.set(reference.identifier, reference);
      // A class has its name in two scopes, and the outer one comes first.
      for (const variable of variables) {
        for (const {name} of variable.defs) this.#variables.set(name, this.#variables.get(name) ?? variable);
      }
    }
    this.free = [...this.#references.values()].filter((reference) => !reference.resolved);
  }

  get isBound() {
    return this.scopes.length > 0;
  }

  /**
   * Returns the variable that an identifier uses or declares.
   * @param {Node | null | undefined} node
   */
  variableOf(node) {
    return node ? this.#references.get(node)?.resolved ?? this.#variables.get(node) : undefined;
  }

  /**
   * @param {Node} node
   * @returns {node is acorn.Identifier}
   */
  isFree(node) {
    return this.#references.get(node)?.resolved === null;
  }

  /**
   * Returns the places that read the variable which an identifier declares.
   * @param {Node} identifier
   */
  readsOf(identifier) {
    return (this.variableOf(identifier)?.references ?? []).filter((use) => use.isRead()).map((use) => use.identifier);
  }

  /**
   * Reports a variable that gets a value in only one place.
   * @param {Node} identifier
   */
  isConstant(identifier) {
    const variable = this.variableOf(identifier);
    return variable?.defs.length === 1 && variable.references.every((use) => !use.isWrite() || use.identifier === identifier);
  }

  /** @type {(node: Node) => Place} */
  placeOf({loc}) {
    if (!loc) return {path: this.path};
    return {path: this.path, line: loc.start.line, column: loc.start.column + 1, end_line: loc.end.line, end_column: loc.end.column + 1};
  }

  /**
   * Returns what a call of Node's `require` names, if the node is one.
   * @param {Node} node
   */
  requiredBy(node) {
    if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier' || node.callee.name !== 'require') return undefined;
    const made = this.variableOf(node.callee)?.defs[0].node;
    const isNodes = !made || (made.type === 'VariableDeclarator' && made.init && isOwnRequire(made.init));
    return isNodes ? stringIn(node.arguments[0]) : undefined;
  }
}

/**
 * Reports `createRequire(import.meta.url)`.
 * @param {Node} node
 */
function isOwnRequire(node) {
  const from = node.type === 'CallExpression' ? node.arguments[0] : undefined;
  return from?.type === 'MemberExpression' && from.object.type === 'MetaProperty';
}

/**
 * Returns nothing for a file that V8 took and acorn cannot, such as one with newer syntax. That is no fault of the code's.
 * @type {(path: string, text: string, type: 'module' | 'commonjs' | undefined) => Script | undefined}
 */
function parse(path, text, type) {
  for (const sourceType of type ? [type] : /** @type {const} */ (['commonjs', 'module'])) {
    /** @type {acorn.Comment[]} */
    const comments = [];
    let tree;
    try {
      tree = acorn.parse(text, {ecmaVersion: 'latest', sourceType, locations: true, ranges: true, onComment: comments});
    } catch {
      continue;
    }
    return new Script(path, tree, comments);
  }
  return undefined;
}

module.exports = {Script, parse};
