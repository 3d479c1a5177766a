import {get, route} from './api.js';
import {h, show, shower} from './dom.js';
import {count, moment} from './format.js';
import {live} from './live.js';
import {empty, facts, heading, legend, meter, pill} from './parts.js';

export function workersPage(root, {signal}) {
  const list = h('div.stack');
  show(root, heading('Workers'), list);
  const showList = shower(list, workers => (workers.length ? workers.map(worker) : h('div.card', null, empty('No worker is up, so builds wait in the queue.'))));
  return live(signal, async () => showList((await get(route(['workers']), {signal})).workers.map(w => ({...w, seen_at: null}))));
}

function worker({id, host, version, ready, concurrency, running, pools, toolchain, toolchains = [toolchain], started_at: started}) {
  // A pool's name starts with its toolchain's, unless that is the default one.
  const byToolchain = Map.groupBy(pools, ({name}) => (name.includes('.') ? name.split('.')[0] : 'dotnet'));
  return h('section.card.worker', null,
    h('div.row', null, ready ? pill('passed', 'ready') : pill('warning', 'not ready'), h('h2', null, host), h('code.muted', null, id)),
    facts([
      ['Running', `${count(running, 'build')}; up to ${concurrency} in each lane`],
      ['Started', moment(started)],
      ['Version', version],
    ]),
    h('div.toolchains', null, toolchains.map(one => served(one, byToolchain.get(one.name) ?? []))),
    legend([['accent', 'busy'], ['passed', 'idle'], ['queued', 'starting']]));
}

const served = ({name, sdk, frameworks, packages}, pools) =>
  h('section.toolchain', null,
    h('h3', null, `${name} ${sdk}`),
    h('p.muted', null, [...(frameworks ?? []), count(packages?.length ?? 0, 'package')].join(', ')),
    pools.map(pool));

function pool({name, busy, idle, starting}) {
  const sandboxes = `${busy} busy, ${idle} idle, ${starting} starting`;
  return h('div.pool', null,
    h('span', null, name.split('.').at(-1)), h('small', null, sandboxes),
    meter(sandboxes, busy + idle + starting, [['accent', busy], ['passed', idle], ['queued', starting]]));
}
