// Reads what submitted HTML adds to the globals of its scripts.
'use strict';
const {posix} = require('node:path');

/** @import {Submission} from './submission.cjs' */

/**
 * names has the ids of elements, and every word of an inline script. hasLibrary says that a page loads a script which
 * was not submitted.
 * @type {(submission: Submission) => {exist: boolean, names: string[], hasLibrary: boolean}}
 */
function readPages(submission) {
  const pages = [...submission.files.keys()].filter((path) => /\.(html?|ejs|hbs|php)$/i.test(path)).map((path) => submission.textOf(path));
  const submitted = new Set(submission.sources.map((path) => posix.basename(path)));
  let hasLibrary = false;
  const names = pages.flatMap((page) => {
    const ids = [...page.matchAll(/\s(?:id|name)=["']?([\w$]+)/gi)].map(([, id]) => id);
    const words = page.split(/<script\b/i).slice(1).flatMap((element) => {
      const [tag] = element.split('>', 1);
      const source = /\ssrc=["']?([^"'\s?#]+)/i.exec(tag)?.[1];
      hasLibrary ||= source !== undefined && (source.includes('//') || !submitted.has(posix.basename(source)));
      return element.slice(tag.length).split(/<\/script/i, 1)[0].match(/[\p{ID_Continue}$]+/gu) ?? [];
    });
    return ids.concat(words);
  });
  return {exist: pages.length > 0, names, hasLibrary};
}

module.exports = {readPages};
