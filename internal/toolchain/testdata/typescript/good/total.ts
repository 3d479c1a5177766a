import { unit } from "./price";

export const total: number = 3 * unit;
