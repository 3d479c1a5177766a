#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct crate {
    const char *label;
    int units;
    double kilos;
};

static double weigh(const struct crate *crates, int count, double tare) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += crates[i].units * fmax(crates[i].kilos - tare, 0);
    }
    return sum;
}

static int by_label(const void *a, const void *b) {
    return strcmp(((const struct crate *)a)->label, ((const struct crate *)b)->label);
}

int main(void) {
    struct crate crates[] = {{"SALT", 6, 8}, {"tea", 2, 0.5}};
    qsort(crates, 2, sizeof *crates, by_label);
    printf("%s: %d\n", crates[0].label, crates[0].units);
    printf("%g\n", weigh(crates, 2, 1));
    return 0;
}
