// Calls a submitted function for each line on descriptor 3, and answers on descriptor 4, as internal/run/check describes.
// Usage: call.cjs FILE CLASS NAME OTHER_CLASS TYPE,...
'use strict';
const {readSync, writeSync} = require('node:fs');
const {pathToFileURL} = require('node:url');
const {inspect, types} = require('node:util');

const {parse, stringify} = JSON;
const exit = process.exit.bind(process);

class NotPlain extends Error {}

/** @type {(value: any) => string} */
function json(value) {
  if (value === undefined || value === null) return 'null';
  if (typeof value === 'number') return numberJSON(value);
  if (typeof value === 'bigint') return `${value}`;
  if (typeof value === 'string' || typeof value === 'boolean') return stringify(value);
  if (typeof value !== 'object') throw new NotPlain(typeof value);
  if (Array.isArray(value) || types.isTypedArray(value)) return `[${Array.from(/** @type {any[]} */ (value), json).join(',')}]`;
  if (types.isSet(value)) return `{"$set":${json([...value])}}`;
  if (types.isBoxedPrimitive(value)) return json(value.valueOf());
  if (types.isMap(value)) return `{"$dict":${json([...value])}}`;
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (kind !== 'Object') throw new NotPlain(kind);
  return `{"$dict":${json(Object.entries(value).filter(([, item]) => item !== undefined))}}`;
}

/** A large whole number is written with its true digits, which JavaScript would round. @type {(number: number) => string} */
function numberJSON(number) {
  if (!Number.isFinite(number)) return `{"$float":"${Number.isNaN(number) ? 'nan' : number < 0 ? '-inf' : 'inf'}"}`;
  return `${Number.isInteger(number) ? BigInt(number) : number}`;
}

/** An integer that no number can hold becomes a bigint. @type {(line: string) => unknown[]} */
function argumentsOf(line) {
  if (!/\d{16}/.test(line)) return parse(line);
  return parse(line, (_, value, /** @type {{source?: string}} */ {source = ''} = {}) =>
    (/^-?\d+$/.test(source) && (!Number.isFinite(value) || BigInt(value) !== BigInt(source)) ? BigInt(source) : value));
}

/** Makes what JSON lacks, for a parameter whose type starts with that name. @type {(value: any, type: string) => unknown} */
function typed(value, type) {
  if (type === 'bigint' && Array.isArray(value)) return value.map((item) => typed(item, type));
  if (type === 'bigint' && Number.isInteger(value)) return BigInt(value);
  if (typeof value !== 'object' || value === null) return value;
  if (type === 'Map') return new Map(Array.isArray(value) ? value : Object.entries(value));
  return type === 'Set' ? new Set(value) : value;
}

/** @returns {Generator<string>} */
function* lines() {
  /** @type {Buffer[]} */
  let parts = [];
  for (let chunk = Buffer.allocUnsafe(1 << 16), size; (size = readSync(3, chunk)) > 0;) {
    let rest = chunk.subarray(0, size);
    for (let end; (end = rest.indexOf('\n')) >= 0; rest = rest.subarray(end + 1)) {
      yield Buffer.concat([...parts, rest.subarray(0, end)]).toString();
      parts = [];
    }
    parts.push(Buffer.from(rest));
  }
}

/**
 * Returns what makes one call. A model may have put the function in a class, or left the class out.
 * @type {(file: string, name: string, classes: string[]) => Promise<((given: unknown[]) => unknown) | undefined>}
 */
async function load(file, name, [wantedClass, foundClass]) {
  /** @type {Record<string | symbol, any>} */
  const globals = globalThis;
  const builtIn = globals[name];
  const exported = await import(pathToFileURL(file).href);
  /** @type {(wanted: string) => any} */
  const lookUp = (wanted) => {
    try {
      return globals[Symbol.for('gate.lookUp')](wanted);
    } catch { // it is not declared
      return exported[wanted] ?? exported.default?.[wanted];
    }
  };
  for (const owner of [lookUp(wantedClass), {[name]: lookUp(name)}, lookUp(foundClass)]) {
    if (typeof owner?.prototype?.[name] === 'function') return (given) => new owner()[name](...given);
    if (typeof owner?.[name] === 'function' && owner[name] !== builtIn) return (given) => owner[name](...given);
  }
  return undefined;
}

/** It also reports the exception as Node would have, had it ended the program. @type {(thrown: any) => string} */
function raised(thrown) {
  writeSync(2, `${__filename}:1\n\n\n${inspect(thrown)}\n\nNode.js ${process.version}\n`);
  const [name, message] = types.isNativeError(thrown) ? [thrown.constructor.name, thrown.message] : ['Error', inspect(thrown)];
  return stringify({raised: [name], message: `${message}`.slice(0, 2000)});
}

/** @type {(call: (given: unknown[]) => unknown, line: string, kinds: string[]) => Promise<string>} */
async function answer(call, line, kinds) {
  let value;
  try {
    value = await call(argumentsOf(line).map((given, i) => typed(given, kinds[i])));
  } catch (thrown) {
    return raised(thrown);
  }
  try {
    return `{"value":${json(value)}}`;
  } catch (thrown) {
    const what = thrown instanceof NotPlain ? `of the type ${thrown.message}, which is not plain data` : 'that contains itself, or cannot be read';
    return stringify({unfit: `it returned a value ${what}`});
  }
}

async function main() {
  const [file, wantedClass, name, foundClass, kinds] = process.argv.splice(2);
  const call = await load(file, name, [wantedClass, foundClass]);
  for (const line of lines()) {
    const bytes = Buffer.from(`${call ? await answer(call, line, kinds.split(',')) : '{"missing":true}'}\n`);
    for (let sent = 0; sent < bytes.length;) sent += writeSync(4, bytes, sent);
  }
  exit(0);
}

main();
