import {post, route, token} from './api.js';
import {h, show} from './dom.js';
import {explain, watched} from './live.js';
import {field, heading, link, select} from './parts.js';
import {caseEditor, Mistake, testsOf, textBox} from './paste/cases.js';
import {keepDraft, keptFields} from './paste/draft.js';
import {languageOptions, optionsOf} from './paste/options.js';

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
    show(button, 'Sending…');
    show(problem);
    try {
      const key = draft.key();
      const build = await watched(signal, post(route(['builds']), submission(new FormData(form), code.value), {'Idempotency-Key': key}));
      draft.spend(key);
      if (!signal.aborted) location.hash = link('builds', build.id);
    } catch (error) {
      button.disabled = false;
      show(button, 'Build');
      show(problem, error instanceof Mistake ? error.message : explain(error));
    }
  };
  const onkeydown = event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const [language, cases, stdin] = [languageOptions(), caseEditor(keptFields()), textBox('stdin')];
  const run = option('run', token.lacks('run') ? 'Run it (needs the scope “run”)' : 'Run it', token.lacks('run'));
  const input = field('Standard input', stdin);
  stdin.addEventListener('input', () => (run.control.checked ||= stdin.value !== ''));
  const update = () => {
    language.update(form.elements.path.value);
    cases.update();
    run.hidden = cases.count() > 0; // each case is a run
    input.hidden = run.hidden || token.lacks('run');
    cases.element.hidden = token.lacks('run');
  };
  const form = h('form.card.compose', {onsubmit, onkeydown, oninput: update},
    token.lacks('build') && h('p.problem', {role: 'note'}, 'This token can only read. To build, sign in with one that has the scope “build”.'),
    h('div.filters', null,
      field('File name', h('input', {name: 'path', value: 'Program.cs', required: true, spellcheck: 'false'})),
      field('Lane', select('lane', [['auto', 'auto'], ['full', 'full']]))),
    field('Code, in the language of the file’s extension', code),
    language.element,
    h('div.row', null, run, option('strict', 'Warnings as errors'), option('all', 'All errors')),
    input, cases.element,
    problem,
    h('div.row', null, button, h('span.muted', null, 'or Ctrl+Enter')));
  const draft = keepDraft(form);
  update();
  show(root, heading('New build'), form);
}

function submission(form, content) {
  const tests = token.lacks('run') ? undefined : testsOf(form);
  return {
    files: [{path: form.get('path').trim(), content}],
    options: {lane: form.get('lane'), warnings_as_errors: form.has('strict'), all_errors: form.has('all'), ...optionsOf(form)},
    run: form.has('run') && !tests ? {stdin: form.get('stdin')} : undefined,
    tests,
  };
}
