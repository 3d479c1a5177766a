// The pieces that several pages share.
import {post, Refusal, route, token} from './api.js';
import {h, show} from './dom.js';
import {clip, count, duration, moment, number} from './format.js';

export const ended = build => !['queued', 'running'].includes(build.status);

export const link = (...segments) => '#/' + segments.map(encodeURIComponent).join('/');

export const pill = (tone, text = tone) => h('span.pill', {'data-tone': tone}, text);

// hasBadChecker says that a build's error is its own checker's or script's, which does not compile.
/** @param {{status: string, diagnostics?: {code?: string}[]}} build */
export const hasBadChecker = build => build.status === 'error' && Boolean(build.diagnostics?.some(d => d.code === 'GATE0015'));

export const status = build => pill(build.status, build.status !== 'error' ? build.status : hasBadChecker(build) ? 'bad tests' : 'gate fault');

export const heading = (title, ...beside) => h('div.heading', null, h('h1', null, title), ...beside);

export const card = (title, ...content) => h('section.card', null, h('h2', null, title), ...content);

export const empty = (...text) => h('p.empty', null, ...text);

export const field = (label, control) => h('label.field', null, h('span', null, label), control);

export const select = (name, choices, value) =>
  h('select', {name}, choices.map(([key, text]) => h('option', {value: key, selected: key === value}, text)));

export const facts = pairs =>
  h('dl.facts', null, pairs.filter(([, value]) => value && value.length !== 0).map(([name, value]) => h('div', null, h('dt', null, name), h('dd', null, value))));

export const labels = (all = {}, limit = Infinity) =>
  Object.entries(all).slice(0, limit).map(([key, value]) =>
    h('a.chip', {href: '#/builds?' + new URLSearchParams({label: `${key}:${value}`}), title: `${key}: ${value}`}, clip(`${key}: ${value}`, limit === Infinity ? limit : 32)));

// table takes columns of [title, class], and rows of cells.
export const table = (columns, rows) =>
  h('table', null,
    h('thead', null, h('tr', null, columns.map(([title, kind]) => h('th', {scope: 'col', class: kind}, title)))),
    h('tbody', null, rows.map(cells => h('tr', null, cells.map((cell, i) => h('td', {class: columns[i][1]}, cell))))));

// meter draws parts of [tone, amount] of a whole.
export const meter = (label, whole, parts) =>
  h('div.meter', {role: 'img', 'aria-label': label},
    parts.filter(([, n]) => n > 0).map(([tone, n]) => h('span', {'data-tone': tone, style: {width: `${(100 * n) / whole}%`}})));

export const legend = entries => h('ul.legend', null, entries.map(([tone, text]) => h('li', {'data-tone': tone}, text)));

// A cancel that fails says so beside its button, and goes with it. The page's own polls say whether the gate is up.
export function cancelButton(kind, id) {
  const problem = h('span.problem', {role: 'alert'});
  const onclick = async ({currentTarget: button}) => {
    button.disabled = true;
    show(problem);
    try {
      await post(route([kind, id, 'cancel']));
    } catch (error) {
      button.disabled = false;
      show(problem, error instanceof Refusal && error.status < 500 ? error.message : 'The cancel did not get through. Press it again.');
    }
  };
  return !token.lacks('build') && h('span.row', null, problem, h('button.danger', {type: 'button', 'data-key': 'cancel ' + id, onclick}, 'Cancel'));
}

// pager links to the next page of a list, and back to its first.
export function pager(path, query, next, [first, onward] = ['Newest', 'Older']) {
  const to = cursor => {
    const target = new URLSearchParams(query);
    if (cursor) target.set('cursor', cursor);
    else target.delete('cursor');
    return `${path}?${target}`;
  };
  return (next || query.has('cursor')) && h('p.pager', null,
    query.has('cursor') && h('a.button', {href: to()}, first),
    next && h('a.button', {href: to(next), 'data-key': 'onward'}, onward));
}

// testTotals returns words such as "2 of 3 cases passed".
export const testTotals = ({proof, counts}) => `${number(counts.passed)} of ${count(counts.total, proof === 'outside' ? 'case' : 'test')} passed`;

// gist says in a line how a build came out.
export function gist(build) {
  const first = build.diagnostics[0];
  if (build.status !== 'passed' && first) {
    const more = build.counts.errors - 1;
    return h('span.gist', null, h('code', null, first.code), h('span', null, clip(first.message, 200)), more > 0 && h('small', null, `+${number(more)}`));
  }
  if (build.status !== 'passed') return '';
  const warnings = build.counts.warnings ? `, ${count(build.counts.warnings, 'warning')}` : '';
  const proven = build.tests ? testTotals(build.tests) : `${count(build.evidence.sources.compiled, 'file')} compiled${build.run ? ', and it ran' : ''}`;
  return h('span.muted', null, proven + warnings);
}

export const buildLink = build =>
  h('a', {href: link('builds', build.id)}, build.ref || h('code', null, '…' + build.id.slice(-8)));

export const buildTable = builds =>
  table(
    [['Status', 'tight'], ['Build', 'name'], ['Result', 'wide'], ['Lane', 'tight optional'], ['Time', 'tight figure'], ['Created', 'tight figure optional']],
    builds.map(build => [
      status(build), [buildLink(build), h('span.optional', null, labels(build.labels, 2))], gist(build),
      build.cached ? 'cached' : build.lane, ended(build) && duration(build.timings.total_ms), moment(build.created_at),
    ]));
