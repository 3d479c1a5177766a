// Works out what decides whether a piece of code runs.
'use strict';
const {ancestry, isFunction} = require('./tree.cjs');

/** @import {Node} from './tree.cjs' */

const LOOP = /^(For|While|DoWhile)/;
const EXIT = /^(Return|Break|Continue)Statement$/;

/**
 * Returns the function that a node is in, if it is in one.
 * @param {Node} node
 */
const functionOf = (node) => ancestry(node).map(([above]) => above).find(isFunction);

/**
 * Returns the code that decides whether a node runs this child of its own.
 * @type {(node: Node, child: Node) => (Node | null | undefined)[]}
 */
function deciders(node, child) {
  switch (node.type) {
    case 'IfStatement':
    case 'ConditionalExpression':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return [node.test];
    case 'ForStatement':
      return [node.init, node.test, node.update];
    case 'ForInStatement':
    case 'ForOfStatement':
      return [node.right];
    case 'LogicalExpression':
    case 'AssignmentPattern':
      return [node.left];
    case 'AssignmentExpression':
      return ['&&=', '||=', '??='].includes(node.operator) ? [node.left] : [];
    case 'CallExpression': // `a?.b(c)` may never work out c
      return ancestry(node).next().value?.[0].type === 'ChainExpression' ? [node.callee] : [];
    case 'SwitchStatement':
      return [node.discriminant, ...node.cases.map(({test}) => test)];
    case 'TryStatement': // anything in the block may throw
      return node.handler && child !== node.finalizer ? [node.block] : [];
    case 'WithStatement':
      return [node.object];
    default:
      return [];
  }
}

/**
 * Returns the conditions around a node within its function, and the statements that can leave before it is reached.
 * @type {(node: Node, allExits: Map<Node | undefined, Node[]>) => {conditions: Node[], exits: Node[]}}
 */
function controlOf(node, allExits) {
  const conditions = [];
  let reach = node.start;
  for (const [above, child] of ancestry(node)) {
    if (isFunction(above)) break;
    conditions.push(...deciders(above, child).flatMap((decider) => decider ?? []));
    if (LOOP.test(above.type)) reach = above.end; // a later exit ends the turns that follow
  }
  return {conditions, exits: (allExits.get(functionOf(node)) ?? []).filter(({end}) => end <= reach)};
}

/**
 * Returns the statements that leave a function or a loop early, by their function.
 * @param {Node[]} nodes
 */
const exitsIn = (nodes) => Map.groupBy(nodes.filter(({type}) => EXIT.test(type)), /** @type {(node: Node) => Node | undefined} */ (functionOf));

module.exports = {controlOf, exitsIn, functionOf};
