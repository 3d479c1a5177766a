int main(void) {
	return *"é😀中é" + missing;
}
