// Works out which programs TypeScript's sources make up, and with which options.
'use strict';
const {posix} = require('node:path');
const ts = require('typescript');

/** @typedef {Pick<ts.ParsedCommandLine, 'fileNames' | 'options' | 'errors'>} Project */

/** For sources that come with no tsconfig.json. @type {ts.CompilerOptions} */
const LENIENT = {
  strict: false, target: ts.ScriptTarget.ESNext, moduleDetection: ts.ModuleDetectionKind.Force, jsx: ts.JsxEmit.ReactJSX,
  moduleResolution: ts.ModuleResolutionKind.Bundler, resolveJsonModule: true, rewriteRelativeImportExtensions: true,
};

/** What a tsconfig.json that was written for TypeScript 5 takes for granted. @type {ts.CompilerOptions} */
const DEFAULTS = {types: ['node'], ignoreDeprecations: '6.0'};

/** Every file is checked, and its JavaScript goes beside it. @type {ts.CompilerOptions} */
const FORCED = {
  noCheck: false, skipLibCheck: false, skipDefaultLibCheck: false, noEmit: false, noEmitOnError: false, suppressOutputPathCheck: true,
  outDir: undefined, outFile: undefined, rootDir: undefined, composite: false, incremental: false, tsBuildInfoFile: undefined,
  declaration: false, declarationDir: undefined, declarationMap: false, emitDeclarationOnly: false, isolatedDeclarations: false,
  sourceMap: false, inlineSourceMap: true, inlineSources: false, sourceRoot: undefined, mapRoot: undefined, traceResolution: false,
};

/** @type {(fileNames: string[], isModule: boolean) => Project} */
function supplied(fileNames, isModule) {
  return {fileNames, errors: [], options: {...LENIENT, ...DEFAULTS, ...FORCED, module: isModule ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS}};
}

/**
 * Returns the project of a tsconfig.json, and those that it refers to. Each is checked against the others' sources.
 * @type {(path: string, seen?: Set<string>) => Project[]}
 */
function read(path, seen = new Set()) {
  if (seen.has(path)) return [];
  seen.add(path);
  const config = ts.readJsonConfigFile(path, ts.sys.readFile);
  const parsed = ts.parseJsonSourceFileConfigFileContent(config, ts.sys, posix.dirname(path), undefined, path);
  const errors = [...ts.getConfigFileParsingDiagnostics(parsed)];
  const {options} = parsed;
  // In place, since a copy would lose the file in which the compiler places its errors about options.
  Object.assign(options, {...DEFAULTS, ...options}, FORCED);
  options.rewriteRelativeImportExtensions ||= options.allowImportingTsExtensions;
  const others = (parsed.projectReferences ?? []).flatMap((reference) => read(ts.resolveProjectReferencePath(reference), seen));
  return [...others, {fileNames: parsed.fileNames, options, errors}];
}

/**
 * Returns the project that checks the types of JavaScript, which is run as it was submitted.
 * @type {(fileNames: string[]) => Project}
 */
function forScripts(fileNames) {
  const options = {...LENIENT, ...DEFAULTS, ...FORCED, module: ts.ModuleKind.Preserve, allowJs: true, checkJs: true, noEmit: true};
  return {fileNames, errors: [], options};
}

module.exports = {forScripts, read, supplied};
