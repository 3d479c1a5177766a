use absent::Till;

fn main() {
    Till::open();
}
