use std::collections::BTreeMap;

struct Crate {
    label: &'static str,
    units: u32,
    kilos: f64,
}

fn weigh(crates: &[Crate], tare: f64) -> f64 {
    crates
        .iter()
        .filter(|one| one.kilos > tare)
        .map(|one| f64::from(one.units) * (one.kilos - tare))
        .sum()
}

fn main() {
    let crates = vec![
        Crate { label: "SALT", units: 6, kilos: 8.0 },
        Crate { label: "tea", units: 2, kilos: 0.5 },
    ];
    let mut counts = BTreeMap::new();
    for one in &crates {
        *counts.entry(one.label).or_insert(0) += one.units;
    }
    for (label, units) in counts {
        println!("{label}: {units}");
    }
    println!("{}", weigh(&crates, 1.0));
}
