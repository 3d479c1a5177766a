import { unit } from "./price.js";

export const total = 3 * unit;
