import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { Shelf } from "../src/shelf.js";

it("keeps any names apart on any disk, and the old record when a write fails", (test) => {
  const folder = mkdtempSync(join(tmpdir(), "whatsapp-shelf-"));
  test.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "left-by-a-crash.new"), "{");
  const [shelf, names] = [new Shelf<string>(folder), ["..", "AAAb", "AAAB", "a/b", "a.new", "%2e", "林"]];
  for (const name of names) shelf.write(name, name);
  assert.deepEqual(new Shelf(folder).names().sort(), names.toSorted());
  assert.equal(new Set(readdirSync(folder).map((file) => file.toLowerCase())).size, names.length);

  mkdirSync(`${shelf.path("a/b")}.new`);
  assert.throws(() => shelf.write("a/b", "changed"));
  for (const name of names) assert.equal(shelf.read(name), name);
});
