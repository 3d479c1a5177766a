// Finds the names that a file takes from a submitted module which lacks them.
'use strict';
const {SCRIPT, error} = require('./findings.cjs');
const {isCaught, isDead, isTested, needsValue} = require('./guards.cjs');
const {loadsIn, usesOf} = require('./loads.cjs');
const {exportHint} = require('./near.cjs');
const {calledName, keyOf, memberOn, nameIn, parentOf, stringIn} = require('./tree.cjs');

/** @import {Exports} from './exports.cjs' */
/** @import {Finding} from './findings.cjs' */
/** @import {Load} from './loads.cjs' */
/** @import {Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */
/** @typedef {Pick<Load, 'specifier' | 'target' | 'form'> & {name: string | undefined, node: Node}} Need */

const MOCKS = /^(mock|doMock|module|unstable_mockModule)$/;
// These have the same names on every platform, and loading them does nothing else.
const PORTABLE = /^(node:)?(assert(\/strict)?|child_process|crypto|events|fs(\/promises)?|os|path|readline(\/promises)?|stream|url|util)$/;

/**
 * Finds the names in import statements that one of Node's own modules lacks.
 * @type {(script: Script) => Finding[]}
 */
function notInNode(script) {
  return script.tree.body.filter((statement) => statement.type === 'ImportDeclaration').flatMap(({source, specifiers}) => {
    const specifier = stringIn(source) ?? '';
    if (!PORTABLE.test(specifier)) return [];
    const names = new Set(['default', ...Object.keys(process.getBuiltinModule(specifier) ?? {})]);
    return specifiers.filter((part) => part.type === 'ImportSpecifier').flatMap(({imported}) => {
      const name = nameIn(imported) ?? '';
      const message = `The module '${specifier}' has no export named '${name}'`;
      return names.has(name) ? [] : [{...error('MissingExport', message, script.placeOf(imported)), hint: exportHint(name, names)}];
    });
  });
}

/**
 * Returns the names in import and export statements, which must be there even if nothing uses them.
 * @type {(script: Script, submission: Submission) => Need[]}
 */
function linked(script, submission) {
  return script.tree.body.flatMap((statement) => {
    if (statement.type !== 'ImportDeclaration' && statement.type !== 'ExportNamedDeclaration') return [];
    const specifier = stringIn(statement.source) ?? '';
    const target = submission.resolve(script.path, specifier);
    if (!target) return [];
    return statement.specifiers.filter(({type}) => type !== 'ImportNamespaceSpecifier').map((part) => {
      const node = part.type === 'ImportSpecifier' ? part.imported : part.local;
      return {specifier, target, form: /** @type {const} */ ('namespace'), node, name: part.type === 'ImportDefaultSpecifier' ? 'default' : nameIn(node)};
    });
  });
}

/**
 * Returns the name that a use of a module's object asks about, as in `if (m.extra)` or `'extra' in m`.
 * @type {(script: Script, use: Node) => string | undefined}
 */
function testedBy(script, use) {
  const [member, parent] = [memberOn(use), parentOf(use)];
  if (member) return usesOf(script, member).some(isTested) ? keyOf(member) : undefined;
  if (parent.type === 'BinaryExpression') return stringIn(parent.left);
  return parent.type === 'CallExpression' && calledName(parent) === 'hasOwn' ? stringIn(parent.arguments[1]) : undefined;
}

/**
 * Reports a value that is used as a property's key, where undefined serves as well as any other.
 * @param {Node} node
 */
const isKey = (node) => ['property', 'key'].some((role) => Reflect.get(parentOf(node), role) === node);

/**
 * Returns the names that one use of a module's object cannot do without.
 * @type {(script: Script, use: Node) => Pick<Need, 'name' | 'node'>[]}
 */
function neededBy(script, use) {
  const [member, parent] = [memberOn(use), parentOf(use)];
  /** @param {Node[]} uses */
  const isGuarded = (uses) => uses.some(isTested) || (uses.length > 0 && uses.every((node) => isCaught(node) || isKey(node)));
  if (isCaught(use) || isDead(use)) return [];
  if (member) {
    const uses = usesOf(script, member);
    return uses.some(needsValue) && !isGuarded(uses) ? [{name: keyOf(member), node: member.property}] : [];
  }
  if (parent.type !== 'VariableDeclarator' || parent.id.type !== 'ObjectPattern') return [];
  return parent.id.properties.flatMap((part) => {
    if (part.type !== 'Property' || part.value.type === 'AssignmentPattern') return [];
    const isOptional = part.value.type === 'Identifier' && (!script.isConstant(part.value) || isGuarded(script.readsOf(part.value)));
    return isOptional ? [] : [{name: keyOf(part), node: part.key}];
  });
}

/** @type {(script: Script, submission: Submission) => Need[]} */
function used(script, submission) {
  return [...Map.groupBy(loadsIn(script, submission), (load) => load.target).values()].flatMap((loads) => {
    const tested = new Set(loads.flatMap(({uses}) => uses.map((use) => testedBy(script, use))));
    const needs = loads.flatMap(({uses, ...load}) => uses.flatMap((use) => neededBy(script, use)).map((need) => ({...load, ...need})));
    return needs.filter(({name}) => !tested.has(name));
  });
}

/**
 * Returns the modules for which a file has its test runner put a stand-in, whose exports may be others.
 * @type {(script: Script, submission: Submission) => (string | undefined)[]}
 */
function mocked(script, submission) {
  const calls = script.nodes.filter((node) => node.type === 'CallExpression').filter((call) => MOCKS.test(calledName(call) ?? ''));
  return calls.map((call) => submission.resolve(script.path, stringIn(call.arguments[0]) ?? ''));
}

/** @type {(need: Need, exports: Exports) => boolean} */
function isLacking({target, form, name}, exports) {
  const exported = exports.of(target);
  if (!exported || name === undefined || name === '__esModule' || exported.names.has(name)) return false;
  const isTyped = !SCRIPT.test(target); // it may be compiled to either kind of module
  if (exported.isModule && form === 'default') return false;
  if (exported.isModule && !isTyped) return true;
  if (form === 'namespace' && ['default', 'module.exports'].includes(name)) return false;
  if (form === 'default' && exported.names.has('__esModule')) return false; // Node and bundlers disagree on what this is
  return !(name in Object.prototype) && !exports.mayBeAdded(target, name);
}

/** @type {(script: Script, submission: Submission, exports: Exports) => Finding[]} */
function notExported(script, submission, exports) {
  const lacking = [...linked(script, submission), ...used(script, submission)].filter((need) => isLacking(need, exports));
  const replaced = lacking.length > 0 ? mocked(script, submission) : [];
  const found = lacking.filter(({target}) => !replaced.includes(target)).map(({specifier, target, name = '', node}) => {
    const what = name === 'default' ? 'default export' : `export named '${name}'`;
    const isUnexported = submission.scriptAt(target)?.scopes[1].variables.some((variable) => variable.name === name);
    const hint = isUnexported ? `${target} declares '${name}', but does not export it.` : exportHint(name, exports.of(target)?.names ?? new Set());
    return {...error('MissingExport', `The module '${specifier}' has no ${what}`, script.placeOf(node)), hint};
  });
  return [...notInNode(script), ...found];
}

module.exports = {notExported};
