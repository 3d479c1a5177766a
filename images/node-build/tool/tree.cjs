// Small questions about the syntax trees that acorn makes.
'use strict';

/** @typedef {import('acorn').AnyNode} Node */

const PARENT = Symbol('parent');

/**
 * Returns a node and all below it, and links each to its parent. It does not recurse, so no tree is too deep for it.
 * @param {Node} root
 */
function nodesIn(root) {
  const nodes = [root];
  for (const node of nodes) {
    for (const value of Object.values(node)) {
      if (typeof value !== 'object') continue;
      for (const child of Array.isArray(value) ? value : [value]) {
        if (typeof child?.type !== 'string') continue;
        child[PARENT] = node;
        nodes.push(child);
      }
    }
  }
  return nodes;
}

/**
 * Returns the node above, which is undefined only for a whole program.
 * @type {(node: Node) => Node}
 */
const parentOf = (node) => Reflect.get(node, PARENT);

/**
 * Yields each node above this one, with its child on the way there.
 * @param {Node} node
 * @returns {Generator<[Node, Node]>}
 */
function* ancestry(node) {
  for (let child = node; parentOf(child); child = parentOf(child)) yield [parentOf(child), child];
}

/** @type {(node: Node | null | undefined) => string | undefined} */
function stringIn(node) {
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0) return node.quasis[0].value.cooked ?? undefined;
  return node?.type === 'Literal' ? String(node.value) : undefined;
}

/**
 * Returns an identifier's name, or the text of a name that is written as a string.
 * @type {(node: Node) => string | undefined}
 */
const nameIn = (node) => (node.type === 'Identifier' ? node.name : stringIn(node));

/**
 * Returns the name of a member or a property, unless it is worked out at run time.
 * @param {Node} node
 */
function keyOf(node) {
  if (node.type !== 'MemberExpression' && node.type !== 'Property') return undefined;
  const key = node.type === 'Property' ? node.key : node.property;
  return node.computed ? stringIn(key) : nameIn(key);
}

/**
 * Returns `node.key`, if that is how the node is used.
 * @param {Node} node
 */
function memberOn(node) {
  const parent = parentOf(node);
  return parent.type === 'MemberExpression' && parent.object === node ? parent : undefined;
}

/**
 * Returns the last name in what a call calls: `assign` for `Object.assign(a, b)`.
 * @type {(node: Node) => string | undefined}
 */
const calledName = (node) => (node.type === 'CallExpression' ? keyOf(node.callee) ?? nameIn(node.callee) : undefined);

/** @type {(node: Node) => node is import('acorn').FunctionDeclaration | import('acorn').FunctionExpression | import('acorn').ArrowFunctionExpression} */
const isFunction = (node) => /^(Arrow)?Function/.test(node.type);

/** @type {(node: Node) => boolean} */
function isAssigned(node) {
  const parent = parentOf(node);
  if (parent.type === 'Property') return parent.value === node && parentOf(parent).type === 'ObjectPattern';
  if (/^(Assignment|ForIn|ForOf)/.test(parent.type)) return Reflect.get(parent, 'left') === node;
  return ['ArrayPattern', 'RestElement', 'UpdateExpression'].includes(parent.type);
}

/**
 * Returns the keys of an object literal, unless only a run can tell them.
 * @param {Node | undefined} node
 */
function keysOf(node) {
  if (node?.type !== 'ObjectExpression') return undefined;
  const keys = node.properties.map(keyOf);
  return keys.includes(undefined) || keys.includes('__proto__') ? undefined : /** @type {string[]} */ (keys);
}

/**
 * Reports a `this` that is the file's own, and no function's or class's.
 * @param {Node} node
 */
const isTopThis = (node) =>
  node.type === 'ThisExpression' && !ancestry(node).some(([above]) => /^(Function|ClassBody)/.test(above.type));

module.exports = {ancestry, calledName, isAssigned, isFunction, isTopThis, keyOf, keysOf, memberOn, nameIn, nodesIn, parentOf, stringIn};
