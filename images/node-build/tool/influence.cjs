// Decides whether the code under test has a say in a value of a guarded file, or in whether a line of it runs.
// Where that cannot be followed, it has.
'use strict';
const {controlOf, exitsIn, functionOf} = require('./control.cjs');
const {ancestry, isAssigned, isFunction, keyOf, memberOn, nodesIn, parentOf, stringIn} = require('./tree.cjs');

/** @import {Script, Variable} from './script.cjs' */
/** @import {Node} from './tree.cjs' */
/** @import {Trust} from './trust.cjs' */
/**
 * A step asks about a node's value, about whether it is reached, or about how it, a function, is called.
 * @typedef {['value' | 'reach' | 'calls', Node] | ['variable', Variable] | ['untrusted', null]} Step
 */

/** @type {Step} */
const UNTRUSTED = ['untrusted', null];
/** @type {(node: Node) => Step} */
const value = (node) => ['value', node];
/** @type {(node: Node) => Step} */
const reach = (node) => ['reach', node];

/**
 * Returns all of `a.b.c`, given `a`.
 * @param {Node} node
 */
function wholeMember(node) {
  for (let member = memberOn(node); member; member = memberOn(member)) node = member;
  return node;
}

/**
 * Returns what decides how a use of a name changes its object. Only the file's own lists and objects are taken to be
 * changed by a call.
 * @type {(use: Node, isContainer: boolean) => Step[]}
 */
function changesBy(use, isContainer) {
  const whole = wholeMember(use);
  const parent = parentOf(whole);
  if (whole !== use && isAssigned(whole)) {
    const assignment = ancestry(whole).find(([{type}]) => !/Pattern|Property|RestElement/.test(type))?.[0] ?? parent;
    return [value(assignment), reach(assignment)];
  }
  if (!isContainer || parent.type !== 'CallExpression') return [];
  const mayChange = parent.callee !== whole ? whole === use : /^(push|unshift|splice|pop|shift|fill|add|set|delete|clear)$/.test(keyOf(whole) ?? '');
  const isOptions = parent.callee !== whole && parent.arguments.some(isFunction); // as in test(name, options, body)
  return mayChange && !isOptions ? [value(parent), reach(parent)] : [];
}

class Influence {
  /** @type {Record<Step[0], Set<unknown>>} */
  #clean = {value: new Set(), reach: new Set(), calls: new Set(), variable: new Set(), untrusted: new Set()};
  #script;
  #trust;
  #exits;
  #checksCallers;

  /**
   * @param {Script} script
   * @param {Trust} trust
   * @param {boolean} checksCallers says that the run will look at who called a function, which other files may do
   */
  constructor(script, trust, checksCallers) {
    this.#script = script;
    this.#trust = trust;
    this.#exits = exitsIn(script.nodes);
    this.#checksCallers = checksCallers;
  }

  /**
   * Reports whether the tested code has no say in whether a node is reached, or in these values.
   * @type {(node: Node, values: Node[]) => boolean}
   */
  isFreeOfIt(node, values) {
    const steps = [reach(node), ...values.map(value)];
    /** @type {Record<Step[0], Set<unknown>>} */
    const seen = {value: new Set(), reach: new Set(), calls: new Set(), variable: new Set(), untrusted: new Set()};
    for (const step of steps) {
      const [kind, subject] = step;
      if (kind === 'untrusted') return false;
      if (seen[kind].has(subject) || this.#clean[kind].has(subject)) continue;
      seen[kind].add(subject);
      for (const next of this.#follow(step)) steps.push(next);
    }
    for (const [kind, subject] of steps) this.#clean[kind].add(subject);
    return true;
  }

  /** @type {(step: Step) => Step[]} */
  #follow([kind, subject]) {
    switch (kind) {
      case 'value':
        return nodesIn(subject).flatMap((node) => this.#named(node));
      case 'variable':
        return this.#sources(subject);
      case 'calls':
        return this.#calls(subject).flatMap(([call, inputs]) => (call ? [reach(call), ...inputs.map(value)] : [UNTRUSTED]));
      case 'reach':
        return this.#reach(subject);
      default:
        return [];
    }
  }

  /** @type {(node: Node) => Step[]} */
  #named(node) {
    const script = this.#script;
    const variable = script.variableOf(node);
    if (variable) return [['variable', variable]];
    if (node.type === 'ThisExpression' || !this.#trust.allows(script, node)) return [UNTRUSTED];
    if (!script.isFree(node)) return [];
    return script.free.filter(({identifier}) => identifier.name === node.name).flatMap(({identifier}) => changesBy(identifier, false));
  }

  /**
   * Returns all that gives a variable its value.
   * @type {(variable: Variable) => Step[]}
   */
  #sources({defs, references, scope}) {
    if (defs.length === 0) return isFunction(scope.block) ? [['calls', scope.block]] : []; // `arguments`
    const declared = defs.flatMap(/** @returns {Step[]} */ ({type, node}) => {
      if (type === 'ImportBinding') return this.#trust.allowsImport(this.#script.path, stringIn(Reflect.get(parentOf(node), 'source'))) ? [] : [UNTRUSTED];
      if (type === 'Parameter') return [['calls', node]];
      return [value(type === 'CatchClause' ? parentOf(node) : node)];
    });
    const isContainer = references.some(({writeExpr}) => /^(Object|Array|New)Expression$/.test(writeExpr?.type ?? ''));
    return declared.concat(references.flatMap((use) => {
      if (!use.isWrite()) return changesBy(use.identifier, isContainer);
      return [reach(use.identifier), ...(use.writeExpr ? [value(use.writeExpr)] : [])];
    }));
  }

  /** @type {(node: Node) => Step[]} */
  #reach(node) {
    const {conditions, exits} = controlOf(node, this.#exits);
    const owner = functionOf(node);
    const callers = (owner ? this.#calls(owner) : []).flatMap(([call, inputs, isCallback]) => {
      if (!call) return [UNTRUSTED];
      return [reach(call), ...(isCallback ? inputs.map(value) : [])];
    });
    return [...conditions.map(value), ...exits.map(reach), ...callers];
  }

  /**
   * Returns the calls that run a function, each with what decides its arguments. There is no call where the function
   * goes out of sight.
   * @type {(declared: Node) => [call: Node | undefined, inputs: Node[], isCallback: boolean][]}
   */
  #calls(declared) {
    const holder = declared.type === 'FunctionDeclaration' ? declared : parentOf(declared);
    const name = holder.type === 'FunctionDeclaration' || holder.type === 'VariableDeclarator' ? holder.id : undefined;
    const isExported = ancestry(holder).take(2).some(([{type}]) => type.startsWith('Export'));
    const uses = name ? this.#script.readsOf(name) : [declared];
    /** @type {[undefined, Node[], boolean][]} */
    const unseen = this.#checksCallers ? [] : [[undefined, [], false]];
    const seen = uses.flatMap(/** @returns {[Node | undefined, Node[], boolean][]} */ (use) => {
      const call = parentOf(use);
      if (call.type !== 'CallExpression' && call.type !== 'NewExpression') return isHandedOut(use) ? unseen : [[undefined, [], false]];
      const inputs = call.arguments.filter((argument) => argument !== use && !isFunction(argument));
      return [call.callee === use ? [call, inputs, false] : [call, [call.callee, ...inputs], true]];
    });
    return isExported ? [...seen, ...unseen] : seen;
  }
}

/**
 * Reports a value that is exported where it stands.
 * @param {Node} node
 */
function isHandedOut(node) {
  const holder = ancestry(node).find(([{type}]) => type !== 'Property' && type !== 'ObjectExpression')?.[0];
  if (holder?.type !== 'AssignmentExpression') return Boolean(holder?.type.startsWith('Export'));
  return nodesIn(holder.left).some((part) => part.type === 'Identifier' && part.name === 'exports');
}

module.exports = {Influence};
