import {get, route} from './api.js';
import {h, show, shower} from './dom.js';
import {live} from './live.js';
import {buildTable, empty, field, heading, pager, select} from './parts.js';

const STATUSES = [['', 'any'], ...['queued', 'running', 'passed', 'failed', 'cancelled'].map(s => [s, s]), ['error', 'gate fault']];

export function buildsPage(root, {signal, query}) {
  const list = h('div.card');
  show(root, heading('Builds', filters(query)), list);
  const showList = shower(list, ({builds, next}) => [builds.length ? buildTable(builds) : empty('No builds match.'), pager('#/builds', query, next)]);
  const path = route(['builds'], [['limit', 25], ...['status', 'label', 'base', 'cursor'].map(name => [name, query.get(name)])]);
  return live(signal, async () => showList(await get(path, {signal})));
}

// The filters are kept in the address, so that a view can be reloaded or passed on, and each tab has its own.
function filters(query) {
  const onsubmit = event => {
    event.preventDefault();
    const form = new FormData(event.target);
    // A label is shown with a space after its colon. One that came from a link is exact already.
    if (form.get('label') !== query.get('label')) form.set('label', form.get('label').trim().replace(/\s*[:=]\s*/, ':'));
    location.hash = '#/builds?' + new URLSearchParams([...form].filter(([, value]) => value));
  };
  return h('form.filters', {onsubmit, role: 'search'},
    field('Status', select('status', STATUSES, query.get('status'))),
    field('Label', h('input', {name: 'label', value: query.get('label'), placeholder: 'key: value', pattern: '.*[:=].*', title: 'key: value, or key=value'})),
    query.has('base') && field('Rounds on', h('input', {name: 'base', value: query.get('base')})),
    h('button', null, 'Filter'));
}
