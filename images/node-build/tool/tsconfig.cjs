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

/** What a tsconfig.json that was written for TypeScript 5 takes for granted. @type {(types: string[]) => ts.CompilerOptions} */
const defaults = (types) => ({types: [...new Set(['node', ...types])], ignoreDeprecations: '6.0'});

/** Every file is checked, and its JavaScript goes beside it. @type {ts.CompilerOptions} */
const FORCED = {
  noCheck: false, skipLibCheck: false, skipDefaultLibCheck: false, noEmit: false, noEmitOnError: false, suppressOutputPathCheck: true,
  outDir: undefined, outFile: undefined, rootDir: undefined, composite: false, incremental: false, tsBuildInfoFile: undefined,
  declaration: false, declarationDir: undefined, declarationMap: false, emitDeclarationOnly: false, isolatedDeclarations: false,
  sourceMap: false, inlineSourceMap: true, inlineSources: false, sourceRoot: undefined, mapRoot: undefined, traceResolution: false,
};

/** @type {(fileNames: string[], isModule: boolean, types: string[]) => Project} */
function supplied(fileNames, isModule, types) {
  return {fileNames, errors: [], options: {...LENIENT, ...defaults(types), ...FORCED, module: isModule ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS}};
}

/**
 * Returns a project for the files that another leaves out. They are compiled as its own are, and checked less strictly.
 * @type {(like: Project, fileNames: string[], types: string[]) => Project}
 */
function beside({options}, fileNames, types) {
  const lenient = Object.entries(options).filter(([name]) => !/^(strict|no(Implicit|Unused|Unchecked|Property)|exactOptional|lib$)/.test(name));
  const all = [...new Set([...options.types ?? [], 'node', ...types])];
  return {fileNames, errors: [], options: {...Object.fromEntries(lenient), strict: false, target: ts.ScriptTarget.ES2022, types: all}};
}

/**
 * Returns the project of a tsconfig.json, and those that it refers to. Each is checked against the others' sources.
 * @type {(path: string, types: string[], seen?: Set<string>) => Project[]}
 */
function read(path, types, seen = new Set()) {
  if (seen.has(path)) return [];
  seen.add(path);
  const config = ts.readJsonConfigFile(path, ts.sys.readFile);
  const parsed = ts.parseJsonSourceFileConfigFileContent(config, ts.sys, posix.dirname(path), undefined, path);
  const errors = [...ts.getConfigFileParsingDiagnostics(parsed)];
  const {options} = parsed;
  // In place, since a copy would lose the file in which the compiler places its errors about options.
  Object.assign(options, {...defaults(types), ...options}, FORCED);
  options.rewriteRelativeImportExtensions ||= options.allowImportingTsExtensions;
  const others = (parsed.projectReferences ?? []).flatMap((reference) => read(ts.resolveProjectReferencePath(reference), types, seen));
  return [...others, {fileNames: parsed.fileNames, options, errors}];
}

/**
 * Returns the project that checks the types of JavaScript, which is run as it was submitted.
 * @type {(fileNames: string[], types: string[]) => Project}
 */
function forScripts(fileNames, types) {
  const options = {...LENIENT, ...defaults(types), ...FORCED, module: ts.ModuleKind.Preserve, allowJs: true, checkJs: true, noEmit: true};
  return {fileNames, errors: [], options};
}

module.exports = {beside, forScripts, read, supplied};
