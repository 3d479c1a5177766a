// Finds the names that nothing defines.
'use strict';
const {COMMONJS, GLOBAL_OBJECT, STANDARD, globalsFor} = require('./environments.cjs');
const {error} = require('./findings.cjs');
const {conditionsOf, isCaught, isDead} = require('./guards.cjs');
const {didYouMean, misspelt, renamed} = require('./near.cjs');
const {RUNS_TEXT, Shared} = require('./shared.cjs');
const {ancestry, calledName, keyOf, memberOn, nameIn, parentOf, stringIn} = require('./tree.cjs');

/** @import {Finding} from './findings.cjs' */
/** @import {Reference, Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */

/** A search for the nearest name takes time, and nobody reads more hints than these. */
const MAX_HINTS = 100;

/**
 * Returns the name that a use asks the environment for: `typeof name`, `window.name` or `'name' in window`.
 * @param {import('acorn').Identifier} use
 */
function probedBy(use) {
  const [member, parent] = [memberOn(use), parentOf(use)];
  if (parent.type === 'UnaryExpression' && ['typeof', 'delete'].includes(parent.operator)) return use.name;
  if (!GLOBAL_OBJECT.has(use.name)) return undefined;
  if (parent.type === 'BinaryExpression' && parent.operator === 'in') return stringIn(parent.left);
  return member && keyOf(member);
}

/**
 * Returns the functions that are declared in a block of sloppy code, which the code around the block can call too.
 * @param {Script} script
 */
const hoistedIn = (script) =>
  script.scopes
    .filter(({type, isStrict}) => !isStrict && (type === 'block' || type === 'switch'))
    .flatMap(({variables}) => variables.filter(({defs}) => defs[0]?.type === 'FunctionName').map(({name}) => name));

/**
 * Returns the parts of a file in which any name may exist, since text is run there that can declare it.
 * @param {Script} script
 */
function openParts(script) {
  return script.nodes.flatMap((node) => {
    if (node.type === 'WithStatement') return [node.body];
    if (node.type !== 'CallExpression' || !RUNS_TEXT.test(calledName(node) ?? '')) return [];
    if (nameIn(node.callee) !== 'eval') return [script.tree];
    return [ancestry(node).find(([above]) => above.type.includes('Function'))?.[0] ?? script.tree];
  });
}

/** @type {(use: Reference) => string | undefined} */
function hintFor({identifier, from}) {
  const {name} = identifier;
  if (COMMONJS.has(name)) return 'This file is an ES module. Use import, export and import.meta, or name the file .cjs.';
  const own = [];
  for (let scope = /** @type {typeof from | null} */ (from); scope; scope = scope.upper) {
    for (const variable of scope.variables) if (variable.defs.length > 0) own.push(variable.name);
  }
  return didYouMean(misspelt(name, [...own, ...STANDARD]) ?? renamed(name, own));
}

class Names {
  /** @type {Shared | undefined} */
  #shared;
  /** @type {Map<string, string> | undefined} for each top-level name, a file that declares it */
  #homes;
  #hints = 0;
  #submission;

  /** @param {Submission} submission */
  constructor(submission) {
    this.#submission = submission;
  }

  /** @type {(script: Script) => Finding[]} */
  undefinedIn(script) {
    // A bundler gives CommonJS's names to its own configuration, and to a module that is one only by its syntax.
    const lacksCommonJS = this.#submission.manifests.typeOf(script.path) === 'module' && !/\.config\.\w+$/.test(script.path);
    const unknown = script.free.filter(({identifier: {name}}) => !STANDARD.has(name) || (lacksCommonJS && COMMONJS.has(name)));
    if (unknown.length === 0) return [];

    const isShared = (this.#shared ??= new Shared(this.#submission)).seenBy(script);
    const probes = script.free.map(({identifier}) => ({node: identifier, name: probedBy(identifier)})).filter(({name}) => name !== undefined);
    const known = globalsFor(script).union(new Set([...probes.map(({name}) => name), ...hoistedIn(script)]));
    // Where code has found a global that the gate does not know, it is in an environment that has others too.
    const foreign = probes.filter(({name = ''}) => !STANDARD.has(name) || (lacksCommonJS && COMMONJS.has(name)));
    const open = openParts(script);
    /** @type {(part: Node, node: Node) => boolean} */
    const holds = (part, node) => part.start <= node.start && node.end <= part.end;
    /** @param {Node} node */
    const isGuarded = (node) =>
      isCaught(node) || isDead(node) || open.some((part) => holds(part, node))
      || conditionsOf(node).some((test) => foreign.some((probe) => holds(test, probe.node)));

    return unknown
      .filter(({identifier}) => !known.has(identifier.name) && !isShared(identifier.name) && !isGuarded(identifier))
      .map((use) => ({...error('ReferenceError', `${use.identifier.name} is not defined`, script.placeOf(use.identifier)), hint: this.#hint(script, use)}));
  }

  /** @type {(script: Script, use: Reference) => string | undefined} */
  #hint(script, use) {
    if (++this.#hints > MAX_HINTS) return undefined;
    this.#homes ??= new Map(this.#submission.sources.flatMap((path) => {
      const declared = this.#submission.scriptAt(path)?.scopes[1]?.variables ?? [];
      return declared.filter(({defs}) => ['FunctionName', 'ClassName'].includes(defs[0]?.type)).map(({name}) => [name, path]);
    }));
    const {name} = use.identifier;
    const home = this.#homes.get(name);
    if (home !== undefined) return `${home} declares '${name}', and ${script.path} does not import it.`;
    return hintFor(use) ?? didYouMean(renamed(name, this.#homes.keys()));
  }
}

module.exports = {Names};
