// The public API. The token lives in this tab's session storage, and travels only in a header.
import {parse} from './text/json.js';

export const token = {
  get: () => sessionStorage.getItem('token'),
  set: (value, {tenant, scopes}) => {
    if (sessionStorage.getItem('tenant') !== tenant) token.forget(); // a draft outlives a token, but only for its own tenant
    sessionStorage.setItem('tenant', tenant);
    sessionStorage.setItem('token', value);
    sessionStorage.setItem('scopes', scopes.join(' '));
  },
  lacks: scope => sessionStorage.getItem('scopes')?.split(' ').includes(scope) === false,
  forget: () => sessionStorage.clear(), // all that is kept is this tenant's
};

// A connection can die without a word, and only a new one would find the gate again.
const ANSWER_MS = 30_000;

export class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

// route joins segments into a path below /v1. An id is one segment, whatever it holds.
export function route(segments, query = []) {
  const search = new URLSearchParams(query.filter(([, value]) => value)).toString();
  return 'v1/' + segments.map(encodeURIComponent).join('/') + (search && '?' + search);
}

async function send(path, {bearer = token.get(), headers, signal, ...options}) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), ANSWER_MS);
  const response = await fetch(path, {
    ...options, cache: 'no-store', headers: {...headers, Authorization: 'Bearer ' + bearer},
    signal: AbortSignal.any([late.signal, signal].filter(Boolean)),
  }).finally(() => clearTimeout(timer));
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401 && bearer === token.get()) {
    sessionStorage.removeItem('token');
    dispatchEvent(new CustomEvent('signedout', {detail: problem.detail}));
  }
  throw new Refusal(response.status, problem.detail ?? `The gate answered with HTTP ${response.status}.`);
}

export const get = async (path, options) => parse(await (await send(path, options)).text());

export const post = async (path, body, headers) => (await send(path, {method: 'POST', headers, body: body && JSON.stringify(body)})).json();

// lines yields an answer's lines as they come.
export async function* lines(path, options) {
  const reader = (await send(path, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  try {
    for (let rest = ''; ; ) {
      const {value, done} = await reader.read();
      if (done) return;
      const whole = (rest + value).split('\n');
      rest = whole.pop();
      yield* whole;
    }
  } finally {
    reader.cancel().catch(() => {}); // it is closed already if the page was left
  }
}
