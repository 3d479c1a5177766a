package main

import "fmt"

type crate struct {
	label string
	units int
	kilos float64
}

func weigh(crates []crate, tare float64) (sum float64) {
	for _, c := range crates {
		if c.kilos > tare {
			sum += float64(c.units) * (c.kilos - tare)
		}
	}
	return sum
}

func main() {
	crates := []crate{{"SALT", 6, 8}, {"tea", 2, 0.5}}
	counts := map[string]int{}
	for _, c := range crates {
		counts[c.label] += c.units
	}
	for label, units := range counts {
		fmt.Printf("%s: %d\n", label, units)
	}
	fmt.Println(weigh(crates, 1))
}
