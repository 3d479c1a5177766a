fn main() {
    let args: Vec<String> = std::env::args().collect();
    let mut kept = Vec::new();
    match args[1].as_str() {
        "echo" => {
            args[2..].iter().for_each(|word| print!("{word}|"));
            print!("{}", std::io::read_to_string(std::io::stdin()).unwrap());
            eprint!("done");
        }
        "exit" => std::process::exit(3),
        "hang" => loop {},
        _ => loop {
            kept.push(vec![1u8; 1 << 24]);
        },
    }
}
