fn main() {
    let _s = "é😀"; let _n: i32 = missing;
}
