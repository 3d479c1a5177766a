// The resident compiler. internal/toolchain/kit describes its frames. It runs nothing of what it is given.
'use strict';
const fs = require('node:fs');
const imports = require('./imports.cjs');
const {Manifests} = require('./manifests.cjs');
const syntax = require('./syntax.cjs');

/** @import {Files, Finding} from './findings.cjs' */
/** @typedef {{sources?: string[], hidden?: string[], entry?: string, emit?: boolean}} Options */

const REQUESTS = 3;
const ANSWERS = 4;
const MAX_FINDINGS = 2000;
const SCRIPT = /\.[cm]?js$/i;

/** @type {(options: Options, files: Files) => {answer: object, made: Files}} */
function build({sources: named, hidden = [], entry, emit = false}, files) {
  const sources = named ?? [...files.keys()];
  const manifests = new Manifests(files);
  const {findings, compiled, made, reached, unchecked, data} = sources.every((path) => SCRIPT.test(path))
    ? {findings: /** @type {Finding[]} */ ([]), compiled: new Set(), made: new Map(), reached: 'bodies', unchecked: new Set(), data: new Set()}
    : require('./typescript.cjs').compile(files, sources, {entry, emit, isModule: manifests.typeOf('a.ts') === 'module'});
  for (const path of sources.filter((path) => SCRIPT.test(path) && !compiled.has(path))) {
    const text = new TextDecoder().decode(files.get(path));
    const wrong = syntax.check(path, text, manifests.typeOf(path));
    findings.push(...(wrong ? [wrong] : imports.missing(path, text, files, manifests)));
    compiled.add(path);
  }
  const all = [...manifests.findings(), ...findings].sort((a, b) => a.severity.localeCompare(b.severity));
  const omitted = all.splice(MAX_FINDINGS);
  const errors = omitted.filter((finding) => finding.severity === 'error').length;
  const answer = {
    diagnostics: all, omitted: {errors, warnings: omitted.length - errors}, reached, compiled: [...compiled.difference(unchecked)],
    reads_hidden: hidden.some((path) => data.has(path)),
  };
  return {answer, made};
}

/** @param {number} size */
function read(size) {
  const bytes = Buffer.allocUnsafe(size);
  for (let at = 0, got; at < size; at += got) {
    got = fs.readSync(REQUESTS, bytes, at, size - at, null);
    if (got === 0) process.exit(0);
  }
  return bytes;
}

/** @type {(body: Buffer) => Files} */
function unpack(body) {
  let at = 0;
  const field = () => body.subarray(at + 4, (at += 4 + body.readUInt32BE(at)));
  const files = new Map();
  while (at < body.length) files.set(field().toString(), field());
  return files;
}

/** @param {Buffer} bytes */
function sizeOf(bytes) {
  const size = Buffer.alloc(4);
  size.writeUInt32BE(bytes.length);
  return size;
}

/** @type {(files: Files) => Buffer} */
const pack = (files) =>
  Buffer.concat([...files].flatMap(([path, content]) => [Buffer.from(path), content]).flatMap((field) => [sizeOf(field), field]));

function serveOne() {
  const sizes = read(8);
  const options = JSON.parse(read(sizes.readUInt32BE(0)).toString());
  const {answer, made} = build(options, unpack(read(sizes.readUInt32BE(4))));
  const [header, body] = [Buffer.from(JSON.stringify(answer)), pack(made)];
  fs.writeFileSync(ANSWERS, Buffer.concat([sizeOf(header), sizeOf(body), header, body]));
  setImmediate(serveOne); // V8 frees some things only between turns
}

serveOne();
