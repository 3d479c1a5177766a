// What a run used and left behind, and what stands in for that which is hidden.
import {h} from '../dom.js';
import {outputBox} from '../text/long.js';
import {measures} from './results.js';

/**
 * @typedef {object} Run
 * @property {number} [duration_ms]
 * @property {number} [cpu_ms]
 * @property {number} [memory_kb]
 * @property {boolean} [withheld]
 * @property {{path: string, content?: string}[]} [files]
 * @property {boolean} [files_omitted]
 */

const MAX_FILE_CHARS = 4000;

/** @param {Run} run */
export const runNotes = run => [
  run.withheld && h('p.muted', null, 'Its output is withheld, since it could have read a hidden file.'),
  run.files && [h('h3', null, 'Fetched files'), run.files.length > 0 ? h('div', null, run.files.map(fetched)) : h('p.muted', null, 'None.')],
  run.files_omitted && h('p.muted', null, 'Some files that matched were too many, too large or unreadable.'),
  measures(run) && h('p.muted', null, `It took ${measures(run)}.`),
];

/** @param {{path: string, content?: string}} file */
const fetched = ({path, content}) =>
  h('details.file', null,
    h('summary', null, h('code', null, path)),
    content === undefined ? h('p.empty', null, 'It is not text.') : outputBox(content, MAX_FILE_CHARS));

/** @returns {HTMLElement} */
export const hiddenSource = () => h('p.empty', null, 'This file is hidden, so its content is not shown.');
