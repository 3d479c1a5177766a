import {post, route, token} from './api.js';
import {h, show} from './dom.js';
import {explain} from './live.js';
import {field, heading, link, select} from './parts.js';
import {keepDraft} from './paste/draft.js';

const SAMPLE = `var prices = new List<decimal> { 4.50m, 12.00m };
int total = prices.Sum();
Console.WriteLine($"Total: {total}");
`;

export function composePage(root, {signal}) {
  const code = h('textarea', {name: 'code', rows: 18, spellcheck: 'false', autocapitalize: 'off', wrap: 'off', required: true});
  code.value = SAMPLE;

  const problem = h('p.problem', {role: 'alert'});
  const button = h('button.primary', {disabled: token.lacks('build')}, 'Build');
  const option = (name, text, disabled) => h('label.option', null, h('input', {type: 'checkbox', name, disabled}), text);
  const onsubmit = async event => {
    event.preventDefault();
    if (button.disabled) return;
    button.disabled = true;
    try {
      const key = draft.key();
      const build = await post(route(['builds']), submission(new FormData(form), code.value), {'Idempotency-Key': key});
      draft.spend(key);
      if (!signal.aborted) location.hash = link('builds', build.id);
    } catch (error) {
      button.disabled = false;
      show(problem, explain(error));
    }
  };
  const onkeydown = event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const form = h('form.card.compose', {onsubmit, onkeydown},
    token.lacks('build') && h('p.problem', {role: 'note'}, 'This token can only read. To build, sign in with one that has the scope “build”.'),
    h('div.filters', null,
      field('File name', h('input', {name: 'path', value: 'Program.cs', required: true, spellcheck: 'false'})),
      field('Lane', select('lane', [['auto', 'auto'], ['full', 'full']]))),
    field('Code, in the language of the file’s extension', code),
    h('div.row', null, option('run', token.lacks('run') ? 'Run it (needs the scope “run”)' : 'Run it', token.lacks('run')), option('strict', 'Warnings as errors'), option('all', 'All errors')),
    problem,
    h('div.row', null, button, h('span.muted', null, 'or Ctrl+Enter')));
  const draft = keepDraft(form);
  show(root, heading('New build'), form);
}

const submission = (form, content) => ({
  files: [{path: form.get('path'), content}],
  options: {lane: form.get('lane'), warnings_as_errors: form.has('strict'), all_errors: form.has('all')},
  run: form.has('run') ? {} : undefined,
});
