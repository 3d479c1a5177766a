// Loaded before Mocha. A TypeScript source loads as what the build made of it, so no other compiler is needed.
'use strict';
const fs = require('node:fs');
const {registerHooks} = require('node:module');
const {fileURLToPath, pathToFileURL} = require('node:url');

/** @type {{work: string}} */
const {work} = JSON.parse(process.env.GATE_SUITE ?? '');
const COMPILER = /^(ts-node|tsx|esm|@swc-node|esbuild-register|source-map-support)(\/|$)/;
const NOTHING = pathToFileURL(`${__dirname}/nothing.cjs`).href;

/** @param {string} specifier */
const otherNames = (specifier) =>
  (/^\.\.?(\/|$)/.test(specifier) ? [specifier.replace(/\.([cm]?)js$/, '.$1ts'), `${specifier}.ts`, `${specifier}.tsx`, `${specifier}/index.ts`] : []);

registerHooks({
  resolve(specifier, context, next) {
    const isFromSource = context.parentURL?.startsWith(`file://${work}/`) && /\.[cm]?[jt]sx?$/.test(context.parentURL);
    if (COMPILER.test(specifier) && !isFromSource) return {url: NOTHING, shortCircuit: true};
    try {
      return next(specifier, context);
    } catch (thrown) {
      for (const other of otherNames(specifier)) {
        try {
          return next(other, context);
        } catch { // the first error is the one to give
        }
      }
      throw thrown;
    }
  },
  load(url, context, next) {
    if (url === NOTHING) return {format: 'commonjs', source: '', shortCircuit: true};
    const file = url.startsWith('file:') ? fileURLToPath(url) : '';
    // Older runners require a script that has no extension, which newer versions of Node take for an ES module.
    if (/\/node_modules\/yargs\/yargs$/.test(file)) return {format: 'commonjs', source: fs.readFileSync(file, 'utf8'), shortCircuit: true};
    const emitted = `${work}/.gate-bin/emitted${file.slice(work.length).replace(/\.([cm]?)tsx?$/, '.$1js')}.txt`;
    if (!file.startsWith(`${work}/`) || !/\.[cm]?tsx?$/.test(file) || !fs.existsSync(emitted)) return next(url, context);
    const source = fs.readFileSync(emitted, 'utf8');
    return {format: /^(import|export)\s/m.test(source) ? 'module' : 'commonjs', source, shortCircuit: true};
  },
});
