// The public API. The token lives in this tab's session storage, and travels only in a header.

export const token = {
  get: () => sessionStorage.getItem('token'),
  set: value => sessionStorage.setItem('token', value),
  forget: () => sessionStorage.removeItem('token'),
};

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

async function send(path, {bearer = token.get(), ...options}) {
  const response = await fetch(path, {...options, cache: 'no-store', headers: {Authorization: 'Bearer ' + bearer}});
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.detail ?? `The gate answered with HTTP ${response.status}.`);
}

export const get = async (path, options) => (await send(path, options)).json();

export const post = async (path, body) => (await send(path, {method: 'POST', body: body && JSON.stringify(body)})).json();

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
