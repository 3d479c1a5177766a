// Each compiler's own rules for lines, which its diagnostics follow. They must agree with those in internal/toolchain.

const USUAL_END = /\r\n?|\n/;

/** @type {{files: RegExp, end: RegExp, renumbering?: RegExp}[]} */
const LANGUAGES = [
  {files: /\.cs$/i, end: /\r\n?|[\n\u0085\u2028\u2029]/, renumbering: /^\s*#\s*line\s+[\d(]/},
  {files: /\.[cm]?[jt]sx?$/i, end: /\r\n?|[\n\u2028\u2029]/},
  {files: /\.go$/i, end: /\r?\n/, renumbering: /^\/\/line |\/\*line /},
  {files: /\.rs$/i, end: /\r?\n/},
  {files: /\.([ch]|cc|hh|[ch]pp|[ch]xx)$/i, end: USUAL_END, renumbering: /^[ \t]*#[ \t]*(line\b|\d)/},
];

/**
 * splitLines also says whether the file numbers its own lines, so that a diagnostic's line is not the file's.
 * @param {string} path
 * @param {string} text
 */
export function splitLines(path, text) {
  const language = LANGUAGES.find(({files}) => files.test(path));
  const lines = text.split(language?.end ?? USUAL_END);
  return {lines, renumbered: lines.some(line => language?.renumbering?.test(line))};
}
