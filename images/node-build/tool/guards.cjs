// Recognises code that is ready for a name to be missing.
'use strict';
const {ancestry, calledName, isFunction, memberOn, parentOf} = require('./tree.cjs');

/** @import {Node} from './tree.cjs' */

/** The assertions whose function is meant to throw. */
const EXPECTS_ERROR = /^(throws|throwsAsync|rejects|expect)$/;

/**
 * Reports a node whose exception is caught.
 * @param {Node} node
 */
const isCaught = (node) =>
  ancestry(node).some(([above, child]) =>
    (above.type === 'TryStatement' && above.handler && above.block === child) || (isFunction(child) && EXPECTS_ERROR.test(calledName(above) ?? '')));

/**
 * Reports a use that asks whether the value is there: `typeof x`, `if (x)`, `x ?? y`, `x === undefined` or `x?.()`.
 * @param {Node} node
 */
function isTested(node) {
  let parent = parentOf(node);
  while (parent.type === 'ChainExpression' || (parent.type === 'LogicalExpression' && parent.right === node)) {
    [node, parent] = [parent, parentOf(parent)];
  }
  switch (parent.type) {
    case 'UnaryExpression':
      return ['typeof', '!', 'delete'].includes(parent.operator);
    case 'LogicalExpression':
      return true;
    case 'BinaryExpression':
      return /^[=!]=/.test(parent.operator) || (parent.operator === 'instanceof' && parent.left === node);
    case 'MemberExpression':
      return parent.optional && parent.object === node;
    case 'CallExpression':
      return parent.callee === node ? parent.optional : calledName(parent) === 'Boolean';
    default:
      return Reflect.get(parent, 'test') === node;
  }
}

/**
 * Reports a use that throws if the value is undefined.
 * @param {Node} node
 */
const needsValue = (node) =>
  !isTested(node) && (Boolean(memberOn(node)) || ['callee', 'tag', 'superClass'].some((role) => Reflect.get(parentOf(node), role) === node));

/**
 * Returns the conditions of the branches that a node is in.
 * @param {Node} node
 */
function conditionsOf(node) {
  return [...ancestry(node)].flatMap(([above, child]) => {
    if (above.type === 'LogicalExpression') return above.right === child ? [above.left] : [];
    return (above.type === 'IfStatement' || above.type === 'ConditionalExpression') && above.test !== child ? [above.test] : [];
  });
}

/**
 * Reports code that a constant switches off, such as the `0 && (module.exports = {a})` that bundlers write.
 * @param {Node} node
 */
function isDead(node) {
  /** @param {Node} test */
  const isFalse = (test) => test.type === 'Literal' && !test.regex && !test.value;
  return ancestry(node).some(([above, child]) => {
    if (above.type === 'LogicalExpression') return above.operator === '&&' && above.right === child && isFalse(above.left);
    return (above.type === 'IfStatement' || above.type === 'ConditionalExpression') && above.consequent === child && isFalse(above.test);
  });
}

module.exports = {conditionsOf, isCaught, isDead, isTested, needsValue};
