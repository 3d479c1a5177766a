// Keeps a page up to date, and says when it cannot.
import {Refusal} from './api.js';
import {show} from './dom.js';
import {moment} from './format.js';

const POLL_MS = 2000;
const SLOW_MS = 4000;

// trouble shows a message above the page.
export function trouble(message) {
  const banner = document.getElementById('trouble');
  banner.hidden = !message;
  show(banner, message);
}

export const explain = error => (error instanceof Refusal ? error.message : 'The gate cannot be reached.');

// watched says so while the answer to a form is slow to come.
export async function watched(signal, answer) {
  const slow = setTimeout(() => signal.aborted || trouble('The gate is not answering. Still waiting…'), SLOW_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(slow);
    if (!signal.aborted) trouble();
  }
}

// live calls refresh until that returns true or the signal ends. A refusal that will not pass is thrown; anything else
// is shown and tried again. It polls, since a browser allows few streams to one host, and all its tabs share them.
export async function live(signal, refresh) {
  let asOf = '';
  const stale = why => signal.aborted || trouble(`${why}${asOf} Trying again…`);
  while (!signal.aborted) {
    const slow = setTimeout(stale, SLOW_MS, 'The gate is not answering.');
    try {
      const finished = await refresh().finally(() => clearTimeout(slow));
      asOf = ` This page is as it was at ${moment(Date.now())}.`;
      if (!signal.aborted) trouble();
      if (finished === true) return;
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Refusal && error.status < 500 && error.status !== 429) throw error;
      stale(explain(error));
    }
    await new Promise(resolve => setTimeout(resolve, POLL_MS));
    while (document.hidden && !signal.aborted) {
      await new Promise(resolve => document.addEventListener('visibilitychange', resolve, {once: true}));
    }
  }
}
