// Puts the submitted packages into node_modules, as npm does for workspaces. There they are found before the image's.
'use strict';
const fs = require('node:fs');
const {posix} = require('node:path');

/** @import {Files} from './findings.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @typedef {[name: string, folder: string][]} Links */

/** The file in which a build tells its program what to link. */
const LIST = '.gate-packages.json';

/**
 * Returns the submitted packages that a source may import by name.
 * @type {(submission: Submission) => Links}
 */
function needed({files, sources, manifests}) {
  /** @param {string} name */
  const isNamed = (name) => sources.some((path) => [...'\'"`'].some((quote) => files.get(path)?.includes(quote + name)));
  return [...manifests.folders].filter(([name]) => isNamed(name));
}

/** @type {(made: Files, submission: Submission) => void} */
function addList(made, submission) {
  const links = needed(submission);
  if (links.length > 0) made.set(LIST, Buffer.from(JSON.stringify(links)));
}

/** @type {(work: string, links: Links) => void} */
function make(work, links) {
  for (const [name, folder] of links) {
    const link = posix.join(work, 'node_modules', name);
    try {
      fs.mkdirSync(posix.dirname(link), {recursive: true});
      fs.symlinkSync(posix.join(work, folder), link);
    } catch (thrown) { // an earlier process made it, or a submitted file is in its place
      if (!['EEXIST', 'ENOTDIR'].includes(Reflect.get(Object(thrown), 'code'))) throw thrown;
    }
  }
}

module.exports = {LIST, addList, make, needed};
