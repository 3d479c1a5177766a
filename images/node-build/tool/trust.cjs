// Says which modules and files a guarded test can look at without asking the code under test.
'use strict';
const {isBuiltin} = require('node:module');
const {posix} = require('node:path');
const {GLOBAL_OBJECT, STANDARD} = require('./environments.cjs');
const {SCRIPT, TYPED, packageOf} = require('./findings.cjs');
const {keyOf, memberOn, parentOf, stringIn} = require('./tree.cjs');

/** @import {Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */

/**
 * Returns the expression that says what a node loads, if it loads anything.
 * @type {(node: Node) => Node | null | undefined}
 */
function specifierOf(node) {
  if (node.type !== 'CallExpression') return /^(Import|Export)/.test(node.type) ? Reflect.get(node, 'source') : undefined;
  const loader = node.callee.type === 'MemberExpression' ? node.callee.object : node.callee;
  return loader.type === 'Identifier' && loader.name === 'require' ? node.arguments[0] : undefined;
}

// What code can set for the whole process: a variable of the environment, or a property such as process.platform.
const SETTING = /\bprocess(?:\.env)?(?:\.(\w+)|\[["'](\w+)["']\])\s*(?:\|\||\?\?)?=(?!=)|defineProperty\(process,\s*["'](\w+)/g;

class Trust {
  /** @type {Map<string, boolean>} */
  #known = new Map();
  #submission;
  #guarded;
  #unguardedNames;
  #settings;

  /**
   * @param {Submission} submission
   * @param {string[]} guarded
   */
  constructor(submission, guarded) {
    this.#submission = submission;
    this.#guarded = new Set(guarded);
    // Guarded tests pin a manifest, so the tested code has no say in it.
    const unguarded = [...submission.files.keys()].filter((path) => !this.#guarded.has(path)).map((path) => posix.basename(path));
    this.#unguardedNames = new Set(unguarded.filter((name) => name !== 'package.json'));
    const code = [...submission.sources].filter((path) => !this.#guarded.has(path)).map((path) => submission.textOf(path));
    this.#settings = new Set(code.flatMap((text) => [...text.matchAll(SETTING)].map((match) => match[1] ?? match[2] ?? match[3])));
  }

  /**
   * Reports a node that neither loads unguarded code nor names its file. A source that is absent counts too, since
   * leaving it out is the author's choice.
   * @type {(script: Script, node: Node) => boolean}
   */
  allows(script, node) {
    if (isForeign(script, node) || this.#settings.has(keyOf(node) ?? '')) return false;
    const specifier = specifierOf(node);
    if (specifier) return this.allowsImport(script.path, stringIn(specifier));
    const text = node.type === 'TemplateElement' ? node.value.raw : node.type === 'Literal' ? node.value : undefined;
    if (typeof text !== 'string' || /\s/.test(text) || specifierOf(parentOf(node)) === node) return true;
    const name = posix.basename(text);
    if (this.#unguardedNames.has(name)) return false;
    return !(SCRIPT.test(name) || TYPED.test(name)) || this.#guarded.values().some((path) => posix.basename(path) === name);
  }

  /** @type {(importer: string, specifier: string | undefined) => boolean} */
  allowsImport(importer, specifier) {
    if (specifier === undefined) return false;
    if (isBuiltin(specifier)) return true;
    const name = packageOf(specifier);
    if (name && !this.#submission.manifests.folders.has(name)) return true;
    const target = this.#submission.resolve(importer, specifier);
    return target !== undefined && this.#allowsFile(target);
  }

  /**
   * A guarded module is trusted only as a whole: if nothing in it leads to unguarded code.
   * @param {string} path
   */
  #allowsFile(path) {
    if (!this.#guarded.has(path)) return posix.basename(path) === 'package.json';
    if (!this.#known.has(path)) {
      this.#known.set(path, false); // for modules that import each other
      const script = this.#submission.scriptAt(path);
      this.#known.set(path, path.endsWith('.json') || Boolean(script?.nodes.every((node) => this.allows(script, node))));
    }
    return Boolean(this.#known.get(path));
  }
}

/**
 * Reports a use of a global that the tested code may have made, or of text that is run as code.
 * @type {(script: Script, node: Node) => boolean}
 */
function isForeign(script, node) {
  if (!script.isFree(node)) return false;
  const member = GLOBAL_OBJECT.has(node.name) ? memberOn(node) : node;
  const name = member === node ? node.name : member && keyOf(member);
  return !STANDARD.has(name ?? '') || name === 'eval' || name === 'Function';
}

module.exports = {Trust};
