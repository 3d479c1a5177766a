// Looks at what a script imports, without importing anything.
'use strict';
const {posix} = require('node:path');
const acorn = require('acorn');
const {error, packageOf} = require('./findings.cjs');

/** @import {Files, Finding} from './findings.cjs' */
/** @import {Manifests} from './manifests.cjs' */

/** What Node, a bundler or TypeScript would add to a specifier that has lost its extension. */
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.jsx', '.json', '.ts', '.cts', '.mts', '.tsx', '/package.json'];

/**
 * Returns the specifiers that a top-level statement is sure to load.
 * @type {(node: acorn.AnyNode | null | undefined) => acorn.AnyNode[]}
 */
function loadedBy(node) {
  switch (node?.type) {
    case 'ImportDeclaration':
    case 'ExportAllDeclaration':
    case 'ExportNamedDeclaration':
      return node.source ? [node.source] : [];
    case 'VariableDeclaration':
      return node.declarations.flatMap((declared) => loadedBy(declared.init));
    case 'ExpressionStatement':
      return loadedBy(node.expression);
    case 'MemberExpression':
      return loadedBy(node.object);
    case 'CallExpression':
      return node.callee.type === 'Identifier' && node.callee.name === 'require' ? node.arguments.slice(0, 1) : loadedBy(node.callee);
    default:
      return [];
  }
}

/** @param {string} text */
function statementsOf(text) {
  try {
    return acorn.parse(text, {
      ecmaVersion: 'latest', locations: true, allowImportExportEverywhere: true, allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true,
    }).body;
  } catch { // V8 took it, so its imports are left to the run
    return [];
  }
}

/** @type {(path: string, files: Files) => boolean} */
function isSubmitted(path, files) {
  const stems = [path, path.replace(/\.[cm]?js$/, ''), posix.join(path, 'index')];
  return stems.some((stem) => ENDINGS.some((ending) => files.has(posix.normalize(stem + ending))));
}

/**
 * Finds the imports that are sure to fail: those at the top level, of what is neither submitted nor in the image.
 * @type {(path: string, text: string, files: Files, manifests: Manifests) => Finding[]}
 */
function missing(path, text, files, manifests) {
  return statementsOf(text).flatMap(loadedBy).flatMap((node) => {
    if (node.type !== 'Literal' || typeof node.value !== 'string' || !node.loc) return [];
    const place = {path, line: node.loc.start.line, column: node.loc.start.column + 1};
    const name = packageOf(node.value);
    if (name && !manifests.hasPackage(name)) {
      return [{...error('ERR_MODULE_NOT_FOUND', `Cannot find package '${name}'`, place), missing_package: name}];
    }
    const isLost = /^\.\.?\/[^?#%]*$/.test(node.value) && !isSubmitted(posix.join(path, '..', node.value), files);
    return isLost ? [error('ERR_MODULE_NOT_FOUND', `Cannot find module '${node.value}'`, place)] : [];
  });
}

module.exports = {missing};
