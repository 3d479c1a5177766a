// Reads the submitted package.json files.
'use strict';
const fs = require('node:fs');
const {isBuiltin} = require('node:module');
const {posix} = require('node:path');
const {error} = require('./findings.cjs');

/** @import {Files, Finding} from './findings.cjs' */

class Manifests {
  /** @type {Map<string, {name?: unknown, type?: unknown, dependencies?: object}>} by path */
  #read = new Map();
  /** @type {Finding[]} */
  #errors = [];
  /** @type {Set<unknown>} the names of the submitted packages */
  #submitted = new Set();

  /** @param {Files} files */
  constructor(files) {
    for (const [path, content] of files) {
      this.#submitted.add(/(?:^|.*\/)node_modules\/((?:@[^/]+\/)?[^/]+?)(?:\/|\.js$)/.exec(path)?.[1]);
      if (posix.basename(path) !== 'package.json') continue;
      try {
        const manifest = {...JSON.parse(new TextDecoder().decode(content))};
        this.#read.set(path, manifest);
        this.#submitted.add(manifest.name);
      } catch (thrown) { // its message can quote the file, which may be hidden
        const line = Number(/\(line (\d+) column \d+\)$/.exec(String(thrown))?.[1] ?? 0);
        this.#errors.push({...error('ERR_INVALID_PACKAGE_CONFIG', 'This file is not valid JSON.', {path, line}), origin: 'build'});
      }
    }
  }

  /** @param {string} name */
  hasPackage(name) {
    return isBuiltin(name) || this.#submitted.has(name) || fs.existsSync(`/node_modules/${name}`);
  }

  /**
   * Returns the kind of module that a file must be, if its name or its package says.
   * @param {string} path
   * @returns {'module' | 'commonjs' | undefined}
   */
  typeOf(path) {
    if (/\.[cm]js$/.test(path)) return path.endsWith('.mjs') ? 'module' : 'commonjs';
    const folder = posix.dirname(path);
    const manifest = this.#read.get(posix.join(folder, 'package.json'));
    if (!manifest && folder !== '.') return this.typeOf(`${folder}.js`);
    return manifest?.type === 'module' || manifest?.type === 'commonjs' ? manifest.type : undefined;
  }

  /** Returns their errors. What is only for development is not missed unless a source imports it. */
  findings() {
    const lacking = [...this.#read].flatMap(([path, {dependencies}]) =>
      Object.keys(dependencies ?? {})
        .filter((name) => !this.hasPackage(name))
        .map((name) => ({...error('ERR_MODULE_NOT_FOUND', `Cannot find package '${name}'`, {path}), missing_package: name})));
    return this.#errors.concat(lacking.map((finding) => ({...finding, origin: 'build'})));
  }
}

module.exports = {Manifests};
