// Run as the image is built. Node and the compiler look for a package in each folder above a file, so they find those in
// /node_modules from anywhere. What the image's packages depend on is not linked, or it would stand in for a project's own version.
'use strict';
const fs = require('node:fs');
const {make} = require('./links.cjs');

const {dependencies} = JSON.parse(fs.readFileSync('/opt/packages/package.json', 'utf8'));
make('/', ['.bin', '@jest/globals', ...Object.keys(dependencies)].map((name) => [name, `/opt/packages/node_modules/${name}`]));
