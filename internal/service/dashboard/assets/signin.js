import {get, route, token} from './api.js';
import {h, show} from './dom.js';
import {explain, watched} from './live.js';
import {field} from './parts.js';

export function signInPage(root, signal, why, signedIn) {
  // The field has no name, so no form could ever put the token in an address.
  const input = h('input', {id: 'token', type: 'password', required: true, autocomplete: 'off', spellcheck: 'false'});
  const problem = h('p.problem', {role: 'alert'}, why);
  const onsubmit = async event => {
    event.preventDefault();
    const bearer = input.value.trim();
    if (/[^ -~]/.test(bearer)) return show(problem, 'That has a character which no token has. Copy it again.');
    try {
      token.set(bearer, await watched(signal, get(route(['grant']), {bearer})));
      signedIn();
    } catch (error) {
      show(problem, error.status === 401 ? `That token was not accepted: ${error.message}` : explain(error));
    }
  };
  show(root, h('form.card.sign-in', {onsubmit},
    h('h1', null, 'Sign in'),
    h('p.muted', null, 'Use the gate’s GATE_TOKEN, or a token from “gate token new”. It is kept for this tab only.'),
    field('Token', input), problem, h('button.primary', null, 'Sign in')));
  input.focus();
}
