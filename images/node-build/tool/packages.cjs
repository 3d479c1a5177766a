// Loaded before a program that has packages from the feed, or imports a submitted one by name. It never gets the image's in that one's place.
'use strict';
const fs = require('node:fs');
const {registerHooks} = require('node:module');
const {packageOf} = require('./findings.cjs');
const {LIST, make} = require('./links.cjs');

/** @type {import('./links.cjs').Links} a child process in another folder has no list, and its parent has made the links */
const links = fs.existsSync(LIST) ? JSON.parse(fs.readFileSync(LIST, 'utf8')) : [];
make(process.cwd(), links);

/** @param {string | undefined} url */
const isImages = (url) => url?.startsWith('file:///opt/packages/');
const contested = new Set(links.filter(([, folder]) => !folder.startsWith('/')).map(([name]) => name).filter((name) => fs.existsSync(`/node_modules/${name}`)));

// Where the submitted package lacks a file, `require` goes on to the folders above.
if (contested.size > 0) {
  registerHooks({
    resolve(specifier, context, next) {
      const found = next(specifier, context);
      if (!contested.has(packageOf(specifier)) || !isImages(found.url) || isImages(context.parentURL)) return found;
      throw Object.assign(new Error(`The submitted package has no module '${specifier}'`), {code: 'MODULE_NOT_FOUND'});
    },
  });
}
