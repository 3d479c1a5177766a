#include <bits/stdc++.h>
using namespace std;

struct Crate {
    string label;
    int units;
    double kilos;
};

double weigh(const vector<Crate>& crates, double tare) {
    double sum = 0;
    for (const Crate& crate : crates) {
        if (crate.kilos > tare) {
            sum += crate.units * (crate.kilos - tare);
        }
    }
    return sum;
}

int main() {
    vector<Crate> crates = {{"SALT", 6, 8}, {"tea", 2, 0.5}};
    map<string, int> counts;
    for (const Crate& crate : crates) {
        counts[crate.label] += crate.units;
    }
    for (const auto& [label, units] : counts) {
        cout << label << ": " << units << "\n";
    }
    cout << weigh(crates, 1) << "\n";
}
