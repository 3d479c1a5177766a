// Finds where a file loads a submitted module, and what it does with the module's object.
'use strict';
const {parentOf, stringIn} = require('./tree.cjs');

/** @import {Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @import {Node} from './tree.cjs' */
/**
 * @typedef {object} Load
 * @property {string} specifier
 * @property {string} target the submitted file
 * @property {'require' | 'namespace' | 'default'} form
 * @property {Node[]} uses the expressions whose value is the module's object
 */

/**
 * Follows a value into the variable that it is kept in, if that never holds another.
 * @type {(script: Script, value: Node) => Node[]}
 */
function usesOf(script, value) {
  const parent = parentOf(value);
  const isKept = parent.type === 'VariableDeclarator' && parent.id.type === 'Identifier' && script.isConstant(parent.id);
  return isKept ? script.readsOf(parent.id) : [value];
}

/** @type {(script: Script, node: Node) => [specifier: string | undefined, form: Load['form'], uses: () => Node[]] | undefined} */
function loadAt(script, node) {
  switch (node.type) {
    case 'CallExpression':
      return [script.requiredBy(node), 'require', () => usesOf(script, node)];
    case 'AwaitExpression':
      return node.argument.type === 'ImportExpression' ? [stringIn(node.argument.source), 'namespace', () => usesOf(script, node)] : undefined;
    case 'ImportNamespaceSpecifier':
    case 'ImportDefaultSpecifier': {
      const form = node.type === 'ImportDefaultSpecifier' ? 'default' : 'namespace';
      return [stringIn(Reflect.get(parentOf(node), 'source')), form, () => script.readsOf(node.local)];
    }
    default:
      return undefined;
  }
}

/** @type {(script: Script, submission: Submission) => Load[]} */
function loadsIn(script, submission) {
  const loads = [];
  for (const node of script.isBound ? script.nodes : []) {
    const [specifier, form, uses] = loadAt(script, node) ?? [];
    const target = specifier && submission.resolve(script.path, specifier);
    if (target && form && uses) loads.push({specifier, target, form, uses: uses()});
  }
  return loads;
}

module.exports = {loadsIn, usesOf};
