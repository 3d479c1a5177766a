// What the parts of the resident compiler have in common.
'use strict';

/** @typedef {{path?: string, line?: number, column?: number, end_line?: number, end_column?: number}} Place */
/**
 * @typedef {Place & {
 *   severity: 'error' | 'warning', code: string, message: string, origin?: 'build', hint?: string, missing_package?: string,
 *   related?: (Place & {message: string})[],
 * }} Finding
 */
/** @typedef {Map<string, Buffer>} Files */

const MAX_MESSAGE = 2000;
const SCRIPT = /\.[cm]?js$/i;
const TYPED = /\.([cm]?ts|tsx)$/;

/** @type {(code: string, message: string, place: Place) => Finding} */
const error = (code, message, place) => ({severity: 'error', code, message: message.slice(0, MAX_MESSAGE), ...place});

/**
 * Returns the package that a specifier names, or '' if it names a file or one of Node's own modules.
 * @param {string} specifier
 */
function packageOf(specifier) {
  return specifier.includes(':') ? '' : /^(@[\w-][\w.-]*\/)?\w[\w.-]*/.exec(specifier)?.[0] ?? '';
}

/** @param {unknown} thrown */
const isStackOverflow = (thrown) => thrown instanceof RangeError && thrown.message.includes('call stack');

module.exports = {SCRIPT, TYPED, error, isStackOverflow, packageOf};
