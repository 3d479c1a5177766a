// The resident compiler. internal/toolchain/kit describes its frames. It runs nothing of what it is given.
'use strict';
const fs = require('node:fs');
const {isStackOverflow} = require('./findings.cjs');

/** @import {Files} from './findings.cjs' */

const REQUESTS = 3;
const ANSWERS = 4;
const OWN_FAULT = 70;

// Code can use up the compiler's stack or memory. Any other exception is the gate's own fault.
process.on('uncaughtException', (thrown) => {
  const isExhausted = isStackOverflow(thrown) || String(thrown).includes('allocation failed');
  fs.writeSync(process.stderr.fd, `${thrown?.stack ?? thrown}\n`);
  process.exit(isExhausted ? 1 : OWN_FAULT);
});

const {build} = require('./build.cjs');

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
