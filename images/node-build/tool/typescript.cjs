// Compiles TypeScript as tsc does. Only the image's own declarations, once parsed, are kept between builds.
'use strict';
const fs = require('node:fs');
const {posix} = require('node:path');
const ts = require('typescript');
const {error, packageOf} = require('./findings.cjs');
const tsconfig = require('./tsconfig.cjs');

/** @import {Files, Finding, Place} from './findings.cjs' */

const WORK = '/tmp/work/';
const MAX_RELATED = 8;
/** The errors about top-level await and import.meta, which only an ES module may have. */
const NEEDS_MODULE = new Set([1343, 1378, 1432, 2854]);
/** The errors whose first quoted word is a module, a package of types or a base configuration that was not found. */
const NOT_FOUND = new Set([2307, 2688, 2792, 2875, 2882, 6053]);

/** @type {Map<string, ts.SourceFile | undefined>} */
const imageFiles = new Map();

/** @param {ts.CompilerOptions} options */
function hostFor(options) {
  const host = ts.createCompilerHost(options);
  const parse = host.getSourceFile;
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  host.getCurrentDirectory = () => WORK.slice(0, -1);
  host.getSourceFile = (name, how, ...rest) => {
    if (!/^\/(opt|node_modules)\/.*\.d\.[cm]?ts$/.test(name)) return parse(name, how, ...rest);
    const key = `${name} ${typeof how === 'object' && how.impliedNodeFormat}`;
    if (!imageFiles.has(key)) imageFiles.set(key, parse(name, how, ...rest));
    return imageFiles.get(key);
  };
  return host;
}

/** @param {import('./tsconfig.cjs').Project} project */
function check({fileNames, options, errors}) {
  const program = ts.createProgram({rootNames: fileNames, options, host: hostFor(options)});
  const own = program.getSourceFiles().filter((file) => file.fileName.startsWith(WORK));
  const stages = [
    () => [...errors, ...own.flatMap((file) => program.getSyntacticDiagnostics(file))],
    () => [...program.getOptionsDiagnostics(), ...program.getGlobalDiagnostics()],
  ];
  for (const stage of stages) {
    const diagnostics = stage();
    if (diagnostics.length > 0) return {program, own, diagnostics, isWhole: false};
  }
  return {program, own, diagnostics: own.flatMap((file) => program.getSemanticDiagnostics(file)), isWhole: true};
}

/** @type {(sources: string[], isModule: boolean) => ReturnType<typeof check>} */
function checkBare(sources, isModule) {
  const checked = check(tsconfig.supplied(sources.filter((path) => /\.([cm]?ts|tsx)$/.test(path)).map((path) => WORK + path), isModule));
  return !isModule && checked.diagnostics.some(({code}) => NEEDS_MODULE.has(code)) ? checkBare(sources, true) : checked;
}

/** @type {(said: ts.DiagnosticRelatedInformation) => Place & {message: string}} */
function placed({file, start = 0, length = 0, messageText}) {
  const message = ts.flattenDiagnosticMessageText(messageText, '\n').replaceAll(WORK, '');
  if (!file?.fileName.startsWith(WORK)) return {message};
  const [from, to] = [start, start + length].map((offset) => file.getLineAndCharacterOfPosition(offset));
  const path = file.fileName.slice(WORK.length);
  return {message, path, line: from.line + 1, column: from.character + 1, end_line: to.line + 1, end_column: to.character + 1};
}

/** @type {(said: ts.Diagnostic, options: ts.CompilerOptions) => Finding} */
function findingOf(said, options) {
  const {message, ...place} = placed(said);
  const finding = error(`TS${said.code}`, message, place);
  if (said.category !== ts.DiagnosticCategory.Error) finding.severity = 'warning';
  if (!said.file || said.file.fileName.endsWith('.json')) finding.origin = 'build';
  const notes = (said.relatedInformation ?? []).slice(0, MAX_RELATED).map(placed);
  if (notes.some((note) => note.path)) finding.related = notes.filter((note) => note.path);
  finding.hint = notes.filter((note) => !note.path).map((note) => note.message).join('\n');
  const named = /'([^']*)'/.exec(String(said.messageText))?.[1] ?? '';
  const isAlias = Object.keys(options.paths ?? {}).some((alias) => alias !== '*' && named.startsWith(alias.split('*')[0]));
  const isOwn = isAlias || !packageOf(named) || fs.existsSync(WORK + packageOf(named));
  if (NOT_FOUND.has(said.code) && !isOwn) finding.missing_package = packageOf(named);
  return finding;
}

/**
 * @param {Files} files
 * @param {string[]} sources
 * @param {{entry?: string, emit: boolean, isModule: boolean}} how entry is the tsconfig.json, if there is one
 */
function compileOnDisk(files, sources, {entry, emit, isModule}) {
  for (const [path, content] of files) {
    fs.mkdirSync(posix.dirname(WORK + path), {recursive: true});
    fs.writeFileSync(WORK + path, content);
  }
  /**
   * data has the other files that the compiler read, and that its messages could quote.
   * @type {{findings: Finding[], made: Files, compiled: Set<string>, unchecked: Set<string>, data: Set<string>, reached: string}}
   */
  const result = {findings: [], made: new Map(), compiled: new Set(), unchecked: new Set(), data: new Set(), reached: 'bodies'};
  /** @param {string} name */
  const noteData = (name) => name !== WORK + entry && result.data.add(name.slice(WORK.length));
  for (const project of entry ? tsconfig.read(WORK + entry, noteData) : [undefined]) {
    const {program, own, diagnostics, isWhole} = project ? check(project) : checkBare(sources, isModule);
    result.findings = result.findings.concat(diagnostics.map((said) => findingOf(said, program.getCompilerOptions())));
    if (!isWhole) result.reached = 'syntax';
    for (const file of own) {
      const path = file.fileName.slice(WORK.length);
      if (path.endsWith('.json')) noteData(file.fileName);
      if (!/\.([cm]?ts|tsx)$/.test(path)) continue;
      result.compiled.add(path);
      // The compiler's own reading of @ts-nocheck is not among its declared types.
      if (Reflect.get(file, 'checkJsDirective')?.enabled === false) result.unchecked.add(path);
      if (emit && diagnostics.length === 0) program.emit(file, (name, text) => result.made.set(name.slice(WORK.length), Buffer.from(text)));
    }
  }
  return result;
}

/** @type {typeof compileOnDisk} */
function compile(files, sources, how) {
  try {
    return compileOnDisk(files, sources, how);
  } finally {
    fs.rmSync(WORK, {recursive: true, force: true});
  }
}

module.exports = {compile};
