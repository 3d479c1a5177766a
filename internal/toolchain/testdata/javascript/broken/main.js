import "fs";
const s = "é😀", n = ;
