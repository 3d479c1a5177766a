// Files, with their diagnostics marked in the source. However large a build is, only a bounded part is drawn at a time.
import {h, show} from './dom.js';
import {count, number} from './format.js';
import {pill} from './parts.js';
import {hiddenSource} from './tests/program.js';
import {splitLines} from './text/lines.js';
import {onRequest, startOf} from './text/long.js';

const STEP = 50; // files or diagnostics that are drawn at a time
const OPEN_FILES = 4;
const LINE_STEP = 200;
const CONTEXT_LINES = 4;
const LINE_CHARS = 400;
const NOTES_A_LINE = 5;

// growing draws the first items, and more on request. reach makes sure that an item is drawn.
export function growing(items, draw) {
  const list = h('div');
  const more = h('button.more', {type: 'button', onclick: () => reach(list.childElementCount + STEP - 1)});
  function reach(index) {
    list.append(...items.slice(list.childElementCount, index + 1).map(draw));
    more.hidden = list.childElementCount >= items.length;
    show(more, `Show more (${number(items.length - list.childElementCount)} left)`);
    return list.children[index];
  }
  reach(STEP - 1);
  return {element: h('div', null, list, more), reach};
}

const tone = d => (d.severity === 'error' ? 'failed' : 'warning');

const said = d => [h('b', null, [d.severity, d.code].filter(Boolean).join(' ')), ' ', startOf(d.message, 2000)];

export const place = d => [d.path, d.line, d.column].filter(Boolean).join(':');

export const placeButton = (d, reveal) => h('button.link', {type: 'button', onclick: () => reveal(d)}, place(d));

export function diagnosticList({diagnostics, counts}, reveal) {
  const item = d => h('div.diagnostic', {'data-tone': tone(d)},
    h('p', null, said(d)),
    d.hint && h('p.hint', null, d.hint),
    h('p.where', null,
      d.path && placeButton(d, reveal),
      d.author && h('span.chip', null, d.author), d.new && pill('accent', 'new'), d.generated && h('span.chip', null, 'generated')),
    d.related?.map(other => h('p.related', null, placeButton(other, reveal), ' ', other.author && h('span.chip', null, other.author), startOf(other.message, 2000))));
  return [growing(diagnostics, item).element, counts.omitted > 0 && h('p.muted', null, `${count(counts.omitted, 'more diagnostic')} were not kept.`)];
}

// fileList lists the files with diagnostics first. reveal moves to a diagnostic's line.
export function fileList(files, diagnostics) {
  const byPath = Map.groupBy(diagnostics, d => d.path);
  const related = Map.groupBy(diagnostics.flatMap(d => d.related ?? []), other => other.path);
  const sorted = files.toSorted((a, b) => byPath.has(b.path) - byPath.has(a.path));
  const opened = new Set(sorted.filter(file => byPath.has(file.path) || files.length <= OPEN_FILES).slice(0, OPEN_FILES));
  const list = growing(sorted, file => fileView(file, byPath.get(file.path) ?? [], related.get(file.path) ?? [], opened.has(file)));
  const reveal = d => {
    const index = sorted.findIndex(file => file.path === d.path);
    if (index < 0) return;
    const details = list.reach(index);
    details.open = true;
    details.dispatchEvent(new Event('toggle')); // the browser's own comes too late
    for (const gap of details.querySelectorAll('.listing .more')) gap.dispatchEvent(new CustomEvent('reach', {detail: d.line}));
    const target = details.querySelector(`.listing:not([data-renumbered]) [data-line="${Number(d.line)}"]`) ?? details.querySelector('summary');
    target.focus({preventScroll: true});
    target.scrollIntoView({block: 'center'});
  };
  return {element: list.element, reveal};
}

function fileView(file, diagnostics, related, open) {
  const tally = severity => {
    const n = diagnostics.filter(d => d.severity === severity).length;
    return n > 0 && pill(tone({severity}), count(n, severity));
  };
  const ontoggle = () => details.open && details.childElementCount === 1 && details.append(file.hidden ? hiddenSource() : listing(file, diagnostics, related));
  const details = h('details.file', {open, ontoggle},
    h('summary', null, h('code', null, file.path), file.author && h('span.chip', null, file.author), file.hidden && h('span.chip', null, 'hidden'), tally('error'), tally('warning')));
  ontoggle();
  return details;
}

// decode reads a file as the compiler does: by its byte order mark, or else as UTF-8.
function decode(file) {
  if (file.content_base64 == null) return (file.content ?? '').replace(/^\uFEFF/, '');
  const raw = atob(file.content_base64);
  const encoding = {'\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be'}[raw.slice(0, 2)] ?? 'utf-8';
  return new TextDecoder(encoding).decode(Uint8Array.from(raw, c => c.charCodeAt(0)));
}

// listing shows a short file whole. Of a long one it shows the lines near a diagnostic, and the others on request.
function listing(file, diagnostics, related) {
  const {lines, renumbered} = splitLines(file.path, decode(file));
  const byLine = Map.groupBy(renumbered ? [] : diagnostics.filter(d => d.line <= lines.length), d => d.line);
  for (const {line} of related) if (line <= lines.length && !byLine.has(line)) byLine.set(line, []);
  if (lines.at(-1) === '' && !byLine.has(lines.length)) lines.pop();
  const rows = (from, to) => lines.slice(from - 1, to).map((line, i) => row(line, from + i, byLine.get(from + i) ?? []));
  const gap = (from, to) => from <= to && h('button.more', {
    type: 'button',
    onclick: ({currentTarget: button}) => {
      const next = h('div', {tabindex: -1}, rows(from, Math.min(from + LINE_STEP - 1, to)), gap(from + LINE_STEP, to));
      button.replaceWith(next);
      next.focus({preventScroll: true});
    },
    onreach: ({currentTarget: button, detail: line}) => {
      if (!(from <= line && line <= to)) return;
      const [first, last] = [Math.max(line - CONTEXT_LINES, from), Math.min(line + CONTEXT_LINES, to)];
      button.replaceWith(h('div', null, gap(from, first - 1), rows(first, last), gap(last + 1, to)));
    },
  }, `Show lines ${number(from)} to ${number(to)}`);

  const near = [...byLine.keys()].sort((a, b) => a - b).slice(0, LINE_STEP).map(line => [line - CONTEXT_LINES, line + CONTEXT_LINES]);
  const parts = [];
  let next = 1;
  for (const [from, to] of lines.length <= LINE_STEP || !near.length ? [[1, LINE_STEP]] : near) {
    parts.push(gap(next, from - 1), rows(Math.max(from, next), to));
    next = to + 1;
  }
  return h('div.listing', {'data-renumbered': renumbered}, parts, gap(next, lines.length));
}

function row(line, at, diagnostics) {
  const marked = diagnostics.length > 0;
  return h('div.line', {'data-line': at, 'data-tone': marked && tone(diagnostics[0]), tabindex: -1},
    h('span.number', {'aria-hidden': 'true'}, at),
    h('div', null,
      h('code', null, line.length > LINE_CHARS
        ? onRequest(marks(line, diagnostics, LINE_CHARS), 'Show the whole line', () => marks(line, diagnostics, Infinity))
        : marks(line, diagnostics, LINE_CHARS)),
      diagnostics.slice(0, NOTES_A_LINE).map(d => h('p.note', {'data-tone': tone(d)}, said(d))),
      diagnostics.length > NOTES_A_LINE && h('p.note', null, `and ${number(diagnostics.length - NOTES_A_LINE)} more`)));
}

// marks wraps each span in a <mark>. Columns count UTF-16 units, as a string's indexes do.
function marks(line, diagnostics, limit) {
  const spans = diagnostics.filter(d => d.column).sort((a, b) => a.column - b.column);
  const start = line.length > limit && spans.length ? Math.max(spans[0].column - limit / 4, 0) : 0;
  const stop = start + limit;
  const parts = [start > 0 && '…'];
  let done = start;
  for (const d of spans) {
    const from = Math.max(d.column - 1, done);
    // Some compilers give only a start. Then the word there is marked.
    const end = d.end_column ?? d.column + /^[\p{L}\p{N}_]*/u.exec(line.slice(d.column - 1, stop))[0].length;
    const to = Math.min(d.end_line > d.line ? Math.max(line.length, d.column) : Math.max(end - 1, d.column), stop);
    if (to <= from) continue;
    parts.push(line.slice(done, from), h('mark', {'data-tone': tone(d)}, line.slice(from, to) || ' '));
    done = to;
  }
  return [parts, line.slice(done, stop), line.length > stop && '…'];
}
