// The hidden and protected sources of a suite. They come on standard input, to the runner and from there to each file's
// process, so a hidden one is never on the disk, and nothing that is written over one has any effect.
'use strict';
const {subscribe} = require('node:diagnostics_channel');
const fs = require('node:fs');
const {registerHooks} = require('node:module');
const {basename, resolve} = require('node:path');
const {fileURLToPath} = require('node:url');
const {compileFunction} = require('node:vm');

/** @typedef {Map<string, string>} Sources their text, by absolute path */

/** Tells a file's process that its standard input has the sources. Its own children do not get it. */
const HAS_SOURCES = 'GATE_GUARDED_SOURCES';

/**
 * Takes the sources from the runner's standard input, which is a file in memory, and gives each process that it starts its share.
 * @param {string[]} tests
 */
function handOut(tests) {
  const given = fs.readFileSync(0, 'utf8');
  if (!given) return;
  if (fs.fstatSync(0).isFile()) fs.ftruncateSync(0);
  const all = Object.entries(JSON.parse(given)).map(([path, content]) => [resolve(path), Buffer.from(content ?? '', 'base64').toString()]);
  process.env[HAS_SOURCES] = '1';
  subscribe('child_process', (message) => {
    const child = /** @type {{process: import('node:child_process').ChildProcess}} */ (message).process;
    child.once('spawn', () => {
      const own = tests.find((test) => child.spawnargs.includes(test));
      const isImported = (/** @type {string} */ path) => all.some(([, text]) => text.includes(basename(path).replace(/\.\w+$/, '')));
      const share = all.filter(([path]) => path === own || !tests.includes(path) || isImported(path));
      child.stdin?.on('error', () => {}).end(JSON.stringify(share)); // a process that ends early is reported as that
    });
  });
}

/**
 * Returns the sources of this file's process, if it has any. It must be called before any submitted code has run.
 * @returns {Sources | undefined}
 */
function receive() {
  if (!process.env[HAS_SOURCES]) return undefined;
  delete process.env[HAS_SOURCES];
  return new Map(JSON.parse(fs.readFileSync(0, 'utf8')));
}

/**
 * Has `require` and `import` take the sources from memory. The file of tests is loaded first, and not given again once any other file has been.
 * @param {Sources} sources
 */
function serve(sources) {
  const left = new Map(sources);
  let hasBegun = false;
  registerHooks({
    load(url, context, next) {
      const path = url.startsWith('file:') ? fileURLToPath(url) : '';
      if (path === process.argv[1]) hasBegun = true;
      else if (hasBegun) left.delete(process.argv[1]);
      const source = left.get(path);
      if (source === undefined) return next(url, context);
      return {format: context.format ?? formatOf(source, path), source, shortCircuit: true};
    },
  });
}

/**
 * Does as Node does with a file whose name and package leave its kind open.
 * @type {(source: string, path: string) => string}
 */
function formatOf(source, path) {
  const isTyped = /\.[cm]?ts$/.test(path);
  try {
    compileFunction(isTyped ? require('node:module').stripTypeScriptTypes(source) : source, ['exports', 'require', 'module', '__filename', '__dirname']);
    return isTyped ? 'commonjs-typescript' : 'commonjs';
  } catch {
    return isTyped ? 'module-typescript' : 'module';
  }
}

/**
 * A function can find its caller, and a function's text is its source. So other code gets a guarded one's only up to its first assertion.
 * @type {(sources: Sources, isGuardedCall: () => boolean) => void}
 */
function maskFunctions(sources, isGuardedCall) {
  const texts = [...sources.values()];
  const {apply} = Reflect;
  const [includes, search, slice] = [String.prototype.includes, RegExp.prototype.exec, String.prototype.slice];
  const plain = Function.prototype.toString;
  const masking = {
    /** @this {Function} */
    toString() {
      const text = apply(plain, this === masking ? plain : this, []);
      const found = apply(search, /assert|\b(?:strict|deep|deepStrict)Equal\b/, [text]);
      let isGuarded = false;
      for (let i = 0; found && i < texts.length; i++) isGuarded ||= apply(includes, texts[i], [text]);
      return found && isGuarded && !isGuardedCall() ? `${apply(slice, text, [0, found.index])}/* hidden */}` : text;
    },
  }.toString;
  Function.prototype.toString = masking;
}

module.exports = {handOut, maskFunctions, receive, serve};
