// The local server, for the daemon's tests. A line `[name, ...arguments]` calls a method or reads a field of
// `LocalServer`, and is answered with a line.

import { createInterface } from "node:readline";
import { LocalServer } from "./server.js";

const server = await LocalServer.start();
for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...parameters] = JSON.parse(line) as [keyof LocalServer, ...unknown[]];
  const member: unknown = server[name];
  const answer: unknown = typeof member === "function" ? await member.apply(server, parameters) : member;
  process.stdout.write(`${JSON.stringify(answer ?? null)}\n`);
}
await server.close();
process.exit(0);
