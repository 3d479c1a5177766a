import java.util.List;
import java.util.Map;
import java.util.TreeMap;

class Main {
    record Crate(String label, int units, double kilos) {}

    static double weigh(List<Crate> crates, double tare) {
        return crates.stream()
            .filter(crate -> crate.kilos() > tare)
            .mapToDouble(crate -> crate.units() * (crate.kilos() - tare))
            .sum();
    }

    static Map<String, Integer> tally(List<Crate> crates) {
        Map<String, Integer> counts = new TreeMap<>();
        for (Crate crate : crates) {
            counts.merge(crate.label(), crate.units(), Integer::sum);
        }
        return counts;
    }

    public static void main(String[] args) {
        var crates = List.of(new Crate("SALT", 6, 8), new Crate("tea", 2, 0.5));
        for (var entry : tally(crates).entrySet()) {
            System.out.println(entry.getKey() + ": " + entry.getValue());
        }
        System.out.println(weigh(crates, 1));
    }
}
