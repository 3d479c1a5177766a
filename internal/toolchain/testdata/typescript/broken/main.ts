export const s = "é😀"; export const n: number = s;
