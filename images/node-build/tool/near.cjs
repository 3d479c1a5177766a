// Finds the name that was probably meant.
'use strict';

const MAX_NAME = 80;
const MAX_LISTED = 12;
/** Words that say nothing about what a function is for. */
const FILLERS = new Set(['get', 'set', 'is', 'has', 'of', 'to', 'by', 'for', 'the', 'do']);

/**
 * Counts the letters that are added, dropped, changed or swapped with the next.
 * @type {(a: string, b: string) => number}
 */
function distance(a, b) {
  let before = /** @type {number[]} */ ([]);
  let last = Array.from({length: b.length + 1}, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + Number(a[i - 1] !== b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], before[j - 2] + 1);
    }
    [before, last] = [last, row];
  }
  return last[b.length];
}

/** @param {string} name */
const wordsOf = (name) => new Set((name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase())).difference(FILLERS);

/**
 * Returns the name that differs least from the typed one, in at most a third of its letters.
 * @type {(typed: string, names: Iterable<string>) => string | undefined}
 */
function misspelt(typed, names) {
  const plain = typed.slice(0, MAX_NAME).toLowerCase();
  let least = Math.floor(plain.length / 3) + 1;
  let meant;
  for (const name of names) {
    if (Math.abs(name.length - plain.length) >= least) continue;
    const slips = distance(plain, name.toLowerCase());
    if (slips < least) [meant, least] = [name, slips];
  }
  return meant;
}

/**
 * Returns the name that shares most of its words with the typed one, as `priceOf` does with `getPrice`.
 * @type {(typed: string, names: Iterable<string>) => string | undefined}
 */
function renamed(typed, names) {
  const words = wordsOf(typed);
  let most = 0.3;
  let meant;
  for (const name of names) {
    const others = wordsOf(name);
    const share = words.intersection(others).size / words.union(others).size;
    if (share > most) [meant, most] = [name, share];
  }
  return meant;
}

/** @param {string | undefined} meant */
const didYouMean = (meant) => (meant === undefined ? undefined : `Did you mean '${meant}'?`);

/**
 * Says what a module has in place of a name that it lacks.
 * @type {(typed: string, exported: Set<string>) => string}
 */
function exportHint(typed, exported) {
  const names = [...exported].filter((name) => name !== '__esModule');
  if (names.length === 0) return 'It exports nothing.';
  const more = names.length > MAX_LISTED ? `, and ${names.length - MAX_LISTED} more` : '';
  const meant = typed === 'default' ? undefined : misspelt(typed, names) ?? renamed(typed, names);
  return didYouMean(meant) ?? `It exports: ${names.slice(0, MAX_LISTED).join(', ')}${more}.`;
}

module.exports = {didYouMean, exportHint, misspelt, renamed};
