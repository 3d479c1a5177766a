// Works out which properties code adds to an object.
'use strict';
const {isTested} = require('./guards.cjs');
const {calledName, isAssigned, keyOf, keysOf, memberOn, parentOf, stringIn} = require('./tree.cjs');

/** @import {Node} from './tree.cjs' */

/**
 * Returns the names that one use of an object adds to it. It is 'any' if only a run can tell them, and 'escapes' if the
 * object is handed to other code.
 * @param {Node} use
 * @returns {string[] | 'any' | 'escapes'}
 */
function addedBy(use) {
  const parent = parentOf(use);
  /** @param {string | undefined} key */
  const one = (key) => (key === undefined || key === '__proto__' ? 'any' : [key]);
  const member = memberOn(use);
  if (member) return isAssigned(member) ? one(keyOf(member)) : [];
  if (parent.type === 'CallExpression' && parent.arguments[0] === use) {
    const [, ...rest] = parent.arguments;
    switch (calledName(parent)) {
      case 'defineProperty':
      case 'set':
        return one(stringIn(rest[0]));
      case 'assign':
      case 'defineProperties':
        return rest.every(keysOf) ? rest.flatMap((source) => keysOf(source) ?? []) : 'any';
      case 'keys':
      case 'entries':
      case 'freeze':
      case 'hasOwn':
      case 'log':
        return [];
    }
  }
  const isDestructured = parent.type === 'VariableDeclarator' && parent.id.type === 'ObjectPattern';
  const isOnlyRead = ['ExpressionStatement', 'SpreadElement', 'BinaryExpression', 'ForInStatement'].includes(parent.type);
  const isOnlyTested = isTested(use) && (parent.type !== 'LogicalExpression' || isTested(parent));
  return isDestructured || isOnlyRead || isOnlyTested ? [] : 'escapes';
}

module.exports = {addedBy};
