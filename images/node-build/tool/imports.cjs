// Looks at what a script imports, without importing anything.
'use strict';
const {builtinModules, isBuiltin} = require('node:module');
const {posix} = require('node:path');
const {error, packageOf} = require('./findings.cjs');
const {didYouMean, misspelt} = require('./near.cjs');

/** @import * as acorn from 'acorn' */
/** @import {Files, Finding} from './findings.cjs' */
/** @import {Script} from './script.cjs' */
/** @import {Submission} from './submission.cjs' */

/** What Node, a bundler or TypeScript would add to a specifier that has lost its extension. */
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.jsx', '.json', '.ts', '.cts', '.mts', '.tsx', '/package.json'];

/**
 * Returns the specifiers that a top-level statement is sure to load.
 * @type {(node: acorn.AnyNode | null | undefined) => acorn.AnyNode[]}
 */
function loadedBy(node) {
  // A chain such as require('a').b().c() can be longer than the stack is deep.
  while (node?.type === 'MemberExpression' || node?.type === 'CallExpression') {
    if (node.type === 'CallExpression' && node.callee.type === 'Identifier' && node.callee.name === 'require') return node.arguments.slice(0, 1);
    node = node.type === 'MemberExpression' ? node.object : node.callee;
  }
  switch (node?.type) {
    case 'ImportDeclaration':
    case 'ExportAllDeclaration':
    case 'ExportNamedDeclaration':
      return node.source ? [node.source] : [];
    case 'VariableDeclaration':
      return node.declarations.flatMap((declared) => loadedBy(declared.init));
    case 'ExpressionStatement':
      return loadedBy(node.expression);
    default:
      return [];
  }
}

/** @type {(path: string, files: Files) => boolean} */
function isSubmitted(path, files) {
  const stems = [path, path.replace(/\.[cm]?js$/, ''), posix.join(path, 'index')];
  return stems.some((stem) => ENDINGS.some((ending) => files.has(posix.normalize(stem + ending))));
}

/**
 * Returns the specifier of the submitted file that is nearest to one that leads nowhere.
 * @type {(importer: string, specifier: string, sources: string[]) => string | undefined}
 */
function nearestFile(importer, specifier, sources) {
  const byName = new Map(sources.filter((path) => path !== importer).map((path) => [posix.parse(path).name, path]));
  const meant = byName.get(misspelt(posix.parse(specifier).name, byName.keys()) ?? '');
  return meant && posix.relative(posix.dirname(`/${importer}`), `/${meant}`).replace(/^(?!\.\.\/)/, './');
}

/**
 * Finds the imports that are sure to fail: those at the top level, of what is neither submitted nor in the image.
 * @type {(script: Script, submission: Submission) => Finding[]}
 */
function missing(script, {files, sources, manifests}) {
  return script.tree.body.flatMap(loadedBy).flatMap(/** @returns {Finding[]} */ (node) => {
    if (node.type !== 'Literal' || typeof node.value !== 'string') return [];
    const [specifier, name, place] = [node.value, packageOf(node.value), script.placeOf(node)];
    if (name && !manifests.hasPackage(name)) {
      return [{...error('ERR_MODULE_NOT_FOUND', `Cannot find package '${name}'`, place), missing_package: name}];
    }
    const lost = error('ERR_MODULE_NOT_FOUND', `Cannot find module '${specifier}'`, place);
    // `require('punycode/')` asks for the package that has a built-in module's name.
    const leadsIntoNode = specifier.startsWith('node:') || (isBuiltin(name) && !manifests.isSubmitted(name) && !specifier.endsWith('/'));
    if (leadsIntoNode && !isBuiltin(specifier)) {
      const standard = builtinModules.map((builtin) => builtin.replace(/^(node:)?/, 'node:'));
      return [{...lost, hint: didYouMean(misspelt(specifier.replace(/^(node:)?/, 'node:'), standard))}];
    }
    const isLost = /^\.\.?\/[^?#%]*$/.test(specifier) && !isSubmitted(posix.join(script.path, '..', specifier), files);
    return isLost ? [{...lost, hint: didYouMean(nearestFile(script.path, specifier, sources))}] : [];
  });
}

module.exports = {missing};
