// The files of one build, and which of them an import leads to. Each is parsed when it is first needed.
'use strict';
const {posix} = require('node:path');
const {getHeapStatistics} = require('node:v8');
const {SCRIPT, TYPED, packageOf} = require('./findings.cjs');
const {Manifests} = require('./manifests.cjs');
const {parse} = require('./script.cjs');

/** @import {Files} from './findings.cjs' */
/** @import {Script} from './script.cjs' */

/** How many bytes of source are held as trees at once. A tree of dense code is 350 times the size of its text. */
const MAX_PARSED = getHeapStatistics().heap_size_limit / 800;

class Submission {
  #parsed = 0;
  /** @type {Map<string, Script | undefined>} */
  #scripts = new Map();
  /** @type {Map<string, import('./strip.cjs').Stripped>} */
  #stripped = new Map();

  /**
   * @param {Files} files
   * @param {string[]} sources
   * @param {string[]} trees
   */
  constructor(files, sources, trees) {
    this.files = files;
    this.sources = sources;
    this.manifests = new Manifests(files, trees);
  }

  /** @param {string} path */
  textOf(path) {
    return new TextDecoder().decode(this.files.get(path));
  }

  /**
   * Returns a source's tree. A TypeScript file's is that of its JavaScript. A file whose tree could fill the heap has none.
   * @param {string} path
   */
  scriptAt(path) {
    const size = this.files.get(path)?.length ?? 0;
    if (size > MAX_PARSED) return undefined;
    if (this.#scripts.has(path)) return this.#scripts.get(path);
    if (this.#parsed + size > MAX_PARSED) {
      this.#scripts.clear();
      this.#parsed = 0;
    }
    this.#parsed += size;
    this.#scripts.set(path, this.#parse(path));
    return this.#scripts.get(path);
  }

  /** @param {string} path */
  #parse(path) {
    if (SCRIPT.test(path)) return parse(path, this.textOf(path), this.manifests.typeOf(path));
    if (!TYPED.test(path)) return undefined;
    const stripped = require('./strip.cjs').strip(path, this.textOf(path), 'Preserve');
    this.#stripped.set(path, stripped);
    return parse(path, stripped.text, undefined);
  }

  /**
   * Returns the submitted line of a position in a file's tree.
   * @type {(path: string, position: import('acorn').Position) => number}
   */
  lineOf(path, {line, column}) {
    return this.#stripped.get(path)?.placeOf(line, column + 1).line ?? line;
  }

  /**
   * Returns the submitted file that a specifier leads to, if that is plain.
   * @type {(importer: string, specifier: string) => string | undefined}
   */
  resolve(importer, specifier) {
    if (/^\.\.?(\/|$)/.test(specifier)) {
      const path = posix.join(importer, '..', specifier);
      return (/(^|\/)\.{0,2}$/.test(specifier) ? undefined : this.#asFile(path)) ?? this.#asFolder(path);
    }
    const name = packageOf(specifier);
    const folder = this.manifests.folders.get(name);
    if (folder === undefined) return undefined;
    const {exports} = this.manifests.in(folder) ?? {};
    const subpath = `.${specifier.slice(name.length)}`;
    if (exports === undefined) return this.resolve(posix.join(folder, 'package.json'), subpath);
    // Conditions and patterns are left to the run.
    const target = subpath === '.' && typeof exports === 'string' ? exports : Object(exports)[subpath];
    return typeof target === 'string' ? this.#asFile(posix.join(folder, target)) : undefined;
  }

  /**
   * A TypeScript file comes first, since its output replaces a script of the same name.
   * @param {string} path
   */
  #asFile(path) {
    const candidates = [path, `${path}.js`, `${path}.json`].flatMap((name) => [name.replace(/\.([cm]?)js$/, '.$1ts'), name]);
    return candidates.find((name) => this.files.has(name));
  }

  /** @param {string} folder */
  #asFolder(folder) {
    const {main} = this.manifests.in(folder) ?? {};
    const stems = typeof main === 'string' ? [main, `${main}/index`] : ['index'];
    return stems.map((stem) => this.#asFile(posix.join(folder, stem))).find(Boolean);
  }
}

module.exports = {Submission};
