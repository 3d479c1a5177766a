// Puts the submitted packages into node_modules, as npm does for workspaces, and then the feed's. There they are found before
// the image's. Started by itself, it links the trees that it is given.
'use strict';
const fs = require('node:fs');
const {posix} = require('node:path');

/** @import {Files} from './findings.cjs' */
/** @import {Submission} from './submission.cjs' */
/** @typedef {[name: string, folder: string][]} Links */

/** The file in which a build tells its program what to link. */
const LIST = '.gate-packages.json';

/**
 * Returns the submitted packages that a source may import by name, and the feed's.
 * @type {(submission: Submission) => Links}
 */
function needed({files, sources, manifests}) {
  /** @param {string} name */
  const isNamed = (name) => sources.some((path) => [...'\'"`'].some((quote) => files.get(path)?.includes(quote + name)));
  const fetched = linksTo(manifests.trees).filter(([name]) => !manifests.isSubmitted(name));
  return [...[...manifests.folders].filter(([name]) => isNamed(name)), ...fetched];
}

/**
 * Returns a link for each package and each program of some trees. The first of a name is the one that is made.
 * @type {(trees: string[]) => Links}
 */
function linksTo(trees) {
  return trees.flatMap((tree) => {
    const folder = `${tree}/node_modules`;
    const names = fs.readdirSync(folder).flatMap((name) =>
      (name.startsWith('@') || name === '.bin' ? fs.readdirSync(`${folder}/${name}`).map((inner) => `${name}/${inner}`) : [name]));
    return names.map((name) => /** @type {Links[number]} */ ([name, `${folder}/${name}`]));
  });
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
      fs.symlinkSync(posix.resolve(work, folder), link);
    } catch (thrown) { // an earlier process made it, or a submitted file is in its place
      if (!['EEXIST', 'ENOTDIR'].includes(Reflect.get(Object(thrown), 'code'))) throw thrown;
    }
  }
}

if (require.main === module) make(process.cwd(), linksTo(process.argv.slice(2)));

module.exports = {LIST, addList, make, needed};
