// Words for what a build was asked to do, and for how its program ended.
import {h} from '../dom.js';

/**
 * @typedef {object} Options Those that differ from the defaults.
 * @property {string} [lane]
 * @property {boolean} [cache]
 * @property {boolean} [warnings_as_errors]
 * @property {boolean} [all_errors]
 * @property {string[]} [allow_uncompiled]
 * @property {boolean} [type_check]
 * @property {boolean} [syntax_only]
 * @property {string} [standard]
 * @property {string[]} [defines]
 * @property {string} [framework]
 * @property {boolean} [implicit_usings]
 * @property {boolean} [nullable]
 * @property {boolean} [unsafe]
 */

/** @param {Options} options */
export const optionChips = options => [
  options.lane === 'full' && 'full lane', options.cache === false && 'no cache',
  options.warnings_as_errors && 'warnings as errors', options.all_errors && 'all errors',
  options.type_check && 'type check', options.syntax_only && 'syntax only', options.standard && `standard: ${options.standard}`,
  ...(options.defines ?? []).map(macro => `define: ${macro}`),
  options.framework && `framework: ${options.framework}`, options.implicit_usings === false && 'no implicit usings',
  options.nullable === false && 'nullable off', options.unsafe && 'unsafe code',
  ...(options.allow_uncompiled ?? []).map(glob => `may stay uncompiled: ${glob}`),
].filter(Boolean).map(text => h('span.chip', null, text));

/**
 * programEnding gives an exit code only if it is the program's own.
 * @param {{status: string, diagnostics: {code?: string, origin: string}[], run: {exit_code: number}}} build
 */
export function programEnding({status, diagnostics, run}) {
  const has = (/** @type {string} */ code) => diagnostics.some(d => d.origin === 'gate' && d.code === code);
  if (status === 'cancelled') return 'The program was cancelled';
  if (has('GATE0002')) return 'The program ran out of time';
  return has('GATE0004') ? 'The program ran into a limit' : `The program exited with ${run.exit_code}`;
}
