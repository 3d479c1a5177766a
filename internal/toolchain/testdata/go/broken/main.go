package main

func main() {
	println("é😀", missing)
}
