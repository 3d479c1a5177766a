// Picks the page that the address names. A page gets an element of its own, and a signal that ends when it is left.
import {Refusal, token} from './api.js';
import {batchesPage, batchPage} from './batches.js';
import {buildPage} from './build.js';
import {buildsPage} from './builds.js';
import {composePage} from './compose.js';
import {h, show} from './dom.js';
import {findPlace, leavePlace} from './frame/place.js';
import {trouble} from './live.js';
import {overviewPage} from './overview.js';
import {empty, heading} from './parts.js';
import {signInPage} from './signin.js';
import {workersPage} from './workers.js';

const pages = new Map([
  ['', overviewPage], ['builds', buildsPage], ['builds/id', buildPage], ['batches', batchesPage], ['batches/id', batchPage],
  ['workers', workersPage], ['new', composePage],
]);

const main = document.querySelector('main');
const signOut = document.getElementById('sign-out');
let leaving = new AbortController();

async function open(whySignedOut) {
  leaving.abort();
  const {signal} = (leaving = new AbortController());
  const [path, search] = location.hash.replace(/^#\/?/, '').split('?');
  const [section, id] = path.split('/');
  const root = h('div.page');
  show(main, root);
  findPlace(root, signal);
  trouble();
  frame(section);
  if (!token.get()) return signInPage(root, signal, whySignedOut, () => open());

  main.focus({preventScroll: true});
  try {
    const page = pages.get(id ? `${section}/id` : section);
    if (!page) throw new Refusal(404, 'There is no such page.');
    await page(root, {signal, id, query: new URLSearchParams(search)});
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal)) throw error;
    show(root, heading(error.status === 404 ? 'Not found' : 'Refused'), h('div.card', null, empty(error.message)));
  }
}

function frame(section) {
  const nav = document.querySelector('nav');
  nav.hidden = signOut.hidden = !token.get();
  for (const a of nav.children) a.ariaCurrent = a.hash === `#/${section}` ? 'page' : null;
  document.title = [nav.querySelector('[aria-current]')?.textContent, 'buildgate'].filter(Boolean).join(' · ');
}

signOut.addEventListener('click', () => {
  token.forget();
  open();
});
document.getElementById('skip').addEventListener('click', () => main.focus());
addEventListener('hashchange', () => {
  leavePlace();
  open();
});
addEventListener('signedout', event => open(event.detail));
open();
