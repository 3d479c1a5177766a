// Follows a build's events. A proxy may cut the stream, hold it back or refuse it, so the page does not rely on it for the status.
import {lines, route} from '../api.js';
import {parse} from '../text/json.js';

const RETRY_MS = 1000;
const SILENCE_MS = 25_000; // the gate writes at least every 10 s

/**
 * @typedef {object} Listener
 * @property {(event: string, data: any) => void} hear
 * @property {(broken: boolean) => void} broken Says whether the last try to connect brought nothing.
 */

/**
 * follow connects again until the signal ends, and goes on after the last event that it had.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {Listener} listener
 */
export async function follow(id, signal, listener) {
  const position = {last: ''};
  while (!signal.aborted) {
    if (!document.hidden) await connect(id, signal, position, listener);
    await new Promise(resolve => setTimeout(resolve, RETRY_MS));
  }
}

/**
 * connect lets go of a silent stream, and of any while the tab is hidden, since all tabs share a few connections to one host.
 * @param {string} id
 * @param {AbortSignal} signal
 * @param {{last: string}} position
 * @param {Listener} listener
 */
async function connect(id, signal, position, {hear, broken}) {
  const drop = new AbortController();
  document.addEventListener('visibilitychange', () => drop.abort(), {signal: drop.signal});
  const watchSilence = () => setTimeout(() => drop.abort(), SILENCE_MS);
  const options = {signal: AbortSignal.any([signal, drop.signal]), headers: position.last ? {'Last-Event-ID': position.last} : {}};
  let [silence, heard] = [watchSilence(), false];
  /** @type {Record<string, string>} */
  let fields = {};
  try {
    for await (const line of lines(route(['builds', id, 'events']), options)) {
      clearTimeout(silence);
      silence = watchSilence();
      const field = /^(id|event|data): /.exec(line);
      if (field) fields[field[1]] = line.slice(field[0].length);
      if (line !== '' || !fields.data) continue; // only a whole event counts, so that a cut loses and repeats nothing
      heard = true;
      broken(false);
      position.last = fields.id;
      hear(fields.event, parse(fields.data));
      fields = {};
    }
  } catch {
    // The page's own polls say what is wrong with the gate, or with the token.
  } finally {
    clearTimeout(silence);
    drop.abort();
  }
  if (!heard && !document.hidden) broken(true);
}
