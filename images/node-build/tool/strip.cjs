// Turns one TypeScript file into JavaScript, without looking at any other.
'use strict';
const {SourceMap} = require('node:module');
const ts = require('typescript');

/** @typedef {{text: string, placeOf: (line: number, column: number) => {line?: number, column?: number}}} Stripped */

/**
 * placeOf leads from the JavaScript back to the source. The target is old enough that decorators, which V8 lacks, are rewritten.
 * @type {(path: string, text: string, kind: 'Preserve' | 'CommonJS') => Stripped}
 */
function strip(path, text, kind) {
  if (/\.d\.([^/]*\.)?[cm]?ts$/.test(path)) return {text: '', placeOf: () => ({})};
  const compilerOptions = {module: ts.ModuleKind[kind], target: ts.ScriptTarget.ES2022, jsx: ts.JsxEmit.React, sourceMap: true};
  const {outputText, sourceMapText = ''} = ts.transpileModule(text, {fileName: path.endsWith('x') ? 'a.tsx' : 'a.ts', compilerOptions});
  const map = new SourceMap(JSON.parse(sourceMapText));
  return {
    text: outputText,
    placeOf(line, column) {
      const entry = map.findEntry(line - 1, column - 1);
      return 'originalLine' in entry ? {line: entry.originalLine + 1, column: entry.originalColumn + 1} : {};
    },
  };
}

/** @param {string} text */
function parsesAsJsx(text) {
  const {diagnostics = []} = ts.transpileModule(text, {fileName: 'a.jsx', reportDiagnostics: true, compilerOptions: {jsx: ts.JsxEmit.Preserve}});
  return diagnostics.length === 0 && /<\/|\/>/.test(text);
}

module.exports = {parsesAsJsx, strip};
