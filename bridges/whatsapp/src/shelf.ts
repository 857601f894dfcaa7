// A private folder of records. Every call is synchronous, so that nothing else happens before a record is on disk.

import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { BufferJSON } from "baileys";

const UNFINISHED = ".new";

export class Shelf<Record> {
  readonly #folder: string;

  constructor(...path: string[]) {
    this.#folder = resolve(...path);
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    this.#removeWhere((file) => file.endsWith(UNFINISHED));
  }

  /** Capitals are escaped too: a Mac's disk does not tell them from small letters, and the ids of keys do. */
  path(name: string): string {
    const escaped = (other: string) => Buffer.from(other).toString("hex").replace(/../g, "%$&");
    return join(this.#folder, name.replace(/[^a-z0-9_-]+/g, escaped));
  }

  names(): string[] {
    return fs.readdirSync(this.#folder).map(decodeURIComponent);
  }

  has(name: string): boolean {
    return fs.existsSync(this.path(name));
  }

  wasWrittenBefore(name: string, time: number): boolean {
    return (fs.statSync(this.path(name), { throwIfNoEntry: false })?.mtimeMs ?? 0) < time;
  }

  /** `undefined` if it is not there or is not JSON. Any other fault is thrown. */
  read(name: string): Record | undefined {
    try {
      return JSON.parse(fs.readFileSync(this.path(name), "utf8"), BufferJSON.reviver) as Record;
    } catch (error) {
      if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  }

  /** Replaces it in one step. Without `flush` that outlasts a crash, but perhaps not a power cut. */
  write(name: string, record: Record, flush = true): void {
    this.writeBytes(name, JSON.stringify(record, BufferJSON.replacer), flush);
  }

  writeBytes(name: string, bytes: string | Uint8Array, flush = true): void {
    const path = this.path(name);
    fs.writeFileSync(path + UNFINISHED, bytes, { mode: 0o600 });
    if (flush) flushPath(path + UNFINISHED);
    fs.renameSync(path + UNFINISHED, path);
    if (flush) flushPath(this.#folder);
  }

  remove(name: string): void {
    fs.rmSync(this.path(name), { force: true });
  }

  clear(): void {
    this.#removeWhere(() => true);
  }

  removeOlderThan(age: number): void {
    this.#removeWhere((file) => fs.statSync(file).mtimeMs < Date.now() - age);
  }

  #removeWhere(unwanted: (file: string) => boolean): void {
    const files = fs.readdirSync(this.#folder).map((name) => join(this.#folder, name));
    for (const file of files.filter(unwanted)) fs.rmSync(file, { force: true });
  }
}

function flushPath(path: string): void {
  const descriptor = fs.openSync(path, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
