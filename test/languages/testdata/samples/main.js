const assert = require("node:assert");

class Crate {
  constructor(label, units, kilos) {
    this.label = label;
    this.units = units;
    this.kilos = kilos;
  }
}

function weigh(crates, tare) {
  return crates
    .filter((crate) => crate.kilos > tare)
    .reduce((sum, crate) => sum + crate.units * (crate.kilos - tare), 0);
}

function tally(crates) {
  const counts = new Map();
  for (const crate of crates) {
    counts.set(crate.label, (counts.get(crate.label) ?? 0) + crate.units);
  }
  return counts;
}

const crates = [new Crate("SALT", 6, 8), new Crate("tea", 2, 0.5)];
for (const [label, units] of tally(crates)) {
  console.log(`${label}: ${units}`);
}
assert.equal(weigh(crates, 1), 42);
console.log(weigh(crates, 1));
