// Reads the submitted package.json files.
'use strict';
const fs = require('node:fs');
const {isBuiltin} = require('node:module');
const {posix} = require('node:path');
const {error, packageOf} = require('./findings.cjs');

/** @import {Files, Finding} from './findings.cjs' */
/** @typedef {{name?: unknown, type?: unknown, main?: unknown, exports?: unknown, dependencies?: object, devDependencies?: object}} Manifest */

class Manifests {
  /** @type {Map<string, Manifest>} by path */
  #read = new Map();
  /** @type {Finding[]} */
  errors = [];
  /** @type {Map<string, string>} the folder of each package that is submitted as source, by its name */
  folders = new Map();
  /** @type {Set<unknown>} the names of the packages in a submitted node_modules */
  #installed = new Set();

  /**
   * @param {Files} files
   * @param {string[]} trees
   */
  constructor(files, trees) {
    this.trees = trees;
    for (const [path, content] of files) {
      this.#installed.add(/(?:^|.*\/)node_modules\/((?:@[^/]+\/)?[^/]+?)(?:\/|\.js$)/.exec(path)?.[1]);
      if (posix.basename(path) !== 'package.json') continue;
      try {
        this.#read.set(path, {...JSON.parse(new TextDecoder().decode(content))});
      } catch (thrown) { // its message can quote the file, which may be hidden
        const line = Number(/\(line (\d+) column \d+\)$/.exec(String(thrown))?.[1] ?? 0);
        this.errors.push({...error('ERR_INVALID_PACKAGE_CONFIG', 'This file is not valid JSON.', {path, line}), origin: 'build'});
      }
    }
    for (const [path, manifest] of [...this.#read].sort(([a], [b]) => a.length - b.length)) this.#notePackage(path, manifest);
  }

  /** @type {(path: string, manifest: Manifest) => void} */
  #notePackage(path, {name, dependencies, devDependencies}) {
    if (typeof name !== 'string' || !name || packageOf(name) !== name || isBuiltin(name) || /(^|\/)node_modules\//.test(path)) return;
    // A project that is named after a package which it depends on means that package.
    const isAnother = Object.hasOwn({...dependencies, ...devDependencies}, name) || this.#installed.has(name);
    if (!isAnother && !this.folders.has(name)) this.folders.set(name, posix.dirname(path));
  }

  /** @param {string} folder */
  in(folder) {
    return this.#read.get(posix.join(folder, 'package.json'));
  }

  /** Reports a project whose own tools compile JSX. */
  usesJsx() {
    return [...this.#read.values()].some(({dependencies, devDependencies}) =>
      Object.keys({...dependencies, ...devDependencies}).some((name) => /(^|[/-])(p?react|jsx|solid-js|vue)($|-)/.test(name)));
  }

  /** @param {string} name */
  isSubmitted(name) {
    return this.#installed.has(name) || this.folders.has(name);
  }

  /** @param {string} name */
  hasPackage(name) {
    return isBuiltin(name) || this.isSubmitted(name) || ['', ...this.trees].some((tree) => fs.existsSync(`${tree}/node_modules/${name}`));
  }

  /**
   * Returns the kind of module that a file must be, if its name or its package says.
   * @param {string} path
   * @returns {'module' | 'commonjs' | undefined}
   */
  typeOf(path) {
    if (/\.[cm]js$/.test(path)) return path.endsWith('.mjs') ? 'module' : 'commonjs';
    const folder = posix.dirname(path);
    const manifest = this.in(folder);
    if (!manifest && folder !== '.') return this.typeOf(`${folder}.js`);
    return manifest?.type === 'module' || manifest?.type === 'commonjs' ? manifest.type : undefined;
  }

  /** Returns an error for each dependency that is not there. What is only for development is not missed unless a source imports it. */
  lacking() {
    const lacking = [...this.#read].flatMap(([path, {dependencies}]) =>
      Object.keys(dependencies ?? {})
        .filter((name) => !this.hasPackage(name))
        .map((name) => ({...error('ERR_MODULE_NOT_FOUND', `Cannot find package '${name}'`, {path}), missing_package: name})));
    return lacking.map((finding) => /** @type {Finding} */ ({...finding, origin: 'build'}));
  }
}

module.exports = {Manifests};
