import {post, route} from './api.js';
import {h, show} from './dom.js';
import {explain} from './live.js';
import {field, heading, link, select} from './parts.js';

const SAMPLE = `var prices = new List<decimal> { 4.50m, 12.00m };
int total = prices.Sum();
Console.WriteLine($"Total: {total}");
`;

export function composePage(root, {signal}) {
  // The draft outlives the page, so that the way back from a failed build finds the code again.
  const code = h('textarea', {name: 'code', rows: 18, spellcheck: 'false', autocapitalize: 'off', wrap: 'off', required: true});
  code.value = sessionStorage.getItem('draft') ?? SAMPLE;
  code.addEventListener('input', () => keepDraft(code.value));

  const problem = h('p.problem', {role: 'alert'});
  const button = h('button.primary', null, 'Build');
  const option = (name, text) => h('label.option', null, h('input', {type: 'checkbox', name}), text);
  const onsubmit = async event => {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    try {
      const build = await post(route(['builds']), submission(new FormData(form), code.value));
      if (!signal.aborted) location.hash = link('builds', build.id);
    } catch (error) {
      button.disabled = false;
      show(problem, explain(error));
    }
  };
  const onkeydown = event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const form = h('form.card.compose', {onsubmit, onkeydown},
    h('div.filters', null,
      field('File name', h('input', {name: 'path', value: 'Program.cs', required: true, spellcheck: 'false'})),
      field('Lane', select('lane', [['auto', 'auto'], ['full', 'full']]))),
    field('C#', code),
    h('div.row', null, option('run', 'Run it'), option('strict', 'Warnings as errors'), option('all', 'All errors')),
    problem,
    h('div.row', null, button, h('span.muted', null, 'or Ctrl+Enter')));
  show(root, heading('New build'), form);
}

function keepDraft(text) {
  try {
    sessionStorage.setItem('draft', text);
  } catch {
    sessionStorage.removeItem('draft'); // too large to keep, and an older one would mislead
  }
}

const submission = (form, content) => ({
  files: [{path: form.get('path'), content}],
  options: {lane: form.get('lane'), warnings_as_errors: form.has('strict'), all_errors: form.has('all')},
  run: form.has('run') ? {} : undefined,
});
