from collections import Counter
from dataclasses import dataclass


@dataclass
class Crate:
    label: str
    units: int
    kilos: float


def weigh(crates, tare):
    return sum(crate.units * (crate.kilos - tare) for crate in crates if crate.kilos > tare)


def tally(crates):
    counts = Counter()
    for crate in crates:
        counts[crate.label] += crate.units
    return dict(sorted(counts.items()))


def main():
    crates = [Crate("SALT", 6, 8.0), Crate("tea", 2, 0.5)]
    for label, units in tally(crates).items():
        print(f"{label}: {units}")
    print(weigh(crates, 1))


main()
