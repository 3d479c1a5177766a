// Calls the gate with openapi-fetch. gate.d.ts comes from openapi-typescript, as docs/clients.md shows.
import createClient from "openapi-fetch";
import type { components, paths } from "./gate.js";

type Submission = components["schemas"]["Submission"];
type Build = components["schemas"]["Build"];
type BatchResult = components["schemas"]["BatchResult"];

const gate = createClient<paths>({
  baseUrl: process.env.GATE_URL,
  headers: { Authorization: `Bearer ${process.env.GATE_TOKEN}` },
});

/** Returns an answer's data, and throws a refusal. */
function taken<T>({ data, error }: { data?: T; error?: components["schemas"]["Refusal"] }): T {
  if (data === undefined) throw new Error(`${error?.reason}: ${error?.detail}`);
  return data;
}

async function build(body: Submission): Promise<Build> {
  const query = { wait: 25 };
  let build = taken(await gate.POST("/v1/builds", { body, params: { query, header: { "Idempotency-Key": crypto.randomUUID() } } }));
  while (build.status === "queued" || build.status === "running") {
    build = taken(await gate.GET("/v1/builds/{id}", { params: { path: { id: build.id }, query } }));
  }
  return build;
}

/** A batch and its results are JSON Lines, which openapi-fetch leaves to its caller. */
async function batch(body: Submission[]): Promise<BatchResult[]> {
  const bodySerializer = () => body.map((line) => JSON.stringify(line)).join("\n");
  let batch = taken(await gate.POST("/v1/batches", { body, bodySerializer }));
  const path = { id: batch.id };
  while (batch.done < batch.total) {
    batch = taken(await gate.GET("/v1/batches/{id}", { params: { path, query: { wait: 25 } } }));
  }
  const lines = taken(await gate.GET("/v1/batches/{id}/results", { params: { path }, parseAs: "text" }));
  return lines.trim().split("\n").map((line) => JSON.parse(line) as BatchResult);
}

const broken: Submission = { files: [{ path: "Cart.cs", content: 'class Cart { public int Total = "0"; }' }] };
const mended: Submission = { files: [{ path: "Cart.cs", content: "class Cart { public int Total = 0; }" }] };

const first = await build(broken);
console.log(first.status, first.diagnostics.map((d) => `${d.path}:${d.line} ${d.code}`).join());
console.log(taken(await gate.GET("/v1/builds/{id}/feedback", { params: { path: { id: first.id } }, parseAs: "text" })));

const second = await build({ ...mended, base: first.id });
console.log(second.status, "and fixed", second.fixed?.map((d) => d.code).join());

for (const result of await batch([broken, mended, {}])) {
  console.log(`line ${result.line}: ${result.build?.status ?? result.refusal?.reason}`);
}
