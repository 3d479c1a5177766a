// This compiles only while the types that come from the OpenAPI document are as sharp as these lines say.
import type { components } from "./gate.js";

type Schemas = components["schemas"];
declare const build: Schemas["Build"];
declare const event: Schemas["StatusEvent"];

export const neverNull: (unknown[] | undefined)[] = [build.fixed, build.unchecked, build.protect];
export const status: Schemas["Build"]["status"] = event.status;
export const stage: Schemas["Unchecked"]["needs"] | undefined = build.checked?.["."];

// @ts-expect-error: there is no such field.
export const misspelt: Schemas["Submission"] = { tests: { case: [] } };
// @ts-expect-error: there is no such comparison.
export const unknown: Schemas["Submission"] = { tests: { compare: "fuzzy" } };
