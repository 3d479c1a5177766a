class Main {
	String s = "é😀"; int n = missing;
}
