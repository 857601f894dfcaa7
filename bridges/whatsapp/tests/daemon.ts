// The bridge as a process, with the test in the daemon's place.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import type { Chat, Offer, Order, Report } from "../src/protocol.js";
import { until } from "../src/time.js";
import { TRESPASSED } from "./offline.js";
import { LocalServer } from "./server.js";

export const LIN = "8613800000000@s.whatsapp.net";
/** As an owner might type it. */
export const LINS_HANDLE = "+86 138-0000 0000";
export const SAM = "15550000002@s.whatsapp.net";
export const STRANGER = "15550000003@s.whatsapp.net";
export const GROUP = "120363000000000001@g.us";
export const LISTED: Chat[] = [
  { chat: LINS_HANDLE, group: false },
  { chat: GROUP, group: true },
];

export async function eventually(what: string, done: () => unknown): Promise<void> {
  assert.ok(await until(() => Boolean(done()), 60_000), `gave up waiting for ${what}`);
}

/** The only way in which a test starts Node. */
export function startNode(server: string, parameters: string[]): ChildProcess {
  const env = { ...process.env, UNDERSTUDY_WHATSAPP_SERVER: server };
  const offline = new URL("offline.js", import.meta.url).href;
  return spawn(process.execPath, ["--import", offline, ...parameters], { env, stdio: ["pipe", "pipe", "inherit"] });
}

export class Program<Line extends { type: string }> {
  readonly lines: Line[] = [];
  readonly ended: Promise<unknown[]>;
  readonly #process: ChildProcess;
  readonly #read = new Set<Line>();

  constructor(server: string, script: string, state: string) {
    this.#process = startNode(server, [fileURLToPath(new URL(`../src/${script}`, import.meta.url)), state]);
    this.ended = once(this.#process, "close");
    assert.ok(this.#process.stdout);
    createInterface({ input: this.#process.stdout }).on("line", (line) => this.lines.push(JSON.parse(line)));
  }

  /** The first line of this type that has not been asked for yet. */
  async next<Type extends Line["type"]>(type: Type): Promise<Extract<Line, { type: Type }>> {
    const find = () => this.lines.find((line) => line.type === type && !this.#read.has(line));
    await eventually(`a line of type ${type}`, () => find() ?? this.#process.exitCode === TRESPASSED);
    const line = find();
    assert.ok(line, "it reached past the local server");
    this.#read.add(line);
    return line as Extract<Line, { type: Type }>;
  }

  tell(order: Order): void {
    this.#process.stdin?.write(`${JSON.stringify(order)}\n`);
  }

  async kill(): Promise<void> {
    this.#process.kill("SIGKILL");
    assert.notEqual((await this.ended)[0], TRESPASSED);
  }
}

export class Bridge extends Program<Report> {
  /** Takes the next message, as the daemon does. */
  async take(): Promise<Offer> {
    const offer = await this.next("message");
    this.tell({ type: "ack", id: offer.id, chat: offer.chat });
    return offer;
  }

  async health(): Promise<string | undefined> {
    const { connected, reason } = await this.next("health");
    return connected ? "connected" : reason;
  }

  async send(request_id: string, chat = LINS_HANDLE, text = "hello") {
    this.tell({ type: "send", request_id, chat, text });
    return this.next("result");
  }

  async query(request_id: string) {
    this.tell({ type: "query", request_id });
    return this.next("result");
  }
}

/** A local server and a state folder, which end with the test. */
export class Scene {
  readonly state = mkdtempSync(join(tmpdir(), "whatsapp-state-"));
  readonly #programs: Program<{ type: string }>[] = [];

  constructor(readonly server: LocalServer) {}

  static async begin(test: TestContext, { loggedIn = true } = {}): Promise<Scene> {
    const scene = new Scene(await LocalServer.start());
    if (loggedIn) scene.server.logIn(scene.state);
    test.after(async () => {
      await Promise.all(scene.#programs.map((program) => program.kill()));
      await scene.server.close();
      rmSync(scene.state, { recursive: true });
    });
    return scene;
  }

  /** `null` gives it no list, as `doctor` does. */
  start(listed: Chat[] | null = LISTED, server = this.server.url): Bridge {
    const bridge = new Bridge(server, "main.js", this.state);
    this.#programs.push(bridge);
    bridge.tell(listed ? { type: "hello", listed } : { type: "hello" });
    return bridge;
  }

  async connect(listed: Chat[] | null = LISTED): Promise<Bridge> {
    const bridge = this.start(listed);
    assert.equal(await bridge.health(), "connected");
    return bridge;
  }

  pair<Line extends { type: string }>(): Program<Line> {
    const pairing = new Program<Line>(this.server.url, "pair.js", this.state);
    this.#programs.push(pairing);
    return pairing;
  }

  files(folder = ""): string[] {
    const names = readdirSync(join(this.state, folder), { recursive: true, encoding: "utf8" });
    return names.map((name) => join(this.state, folder, name));
  }

  /** Whether any of the bridge's files has these words. */
  holds(words: string): boolean {
    return this.files().some((path) => {
      try {
        return statSync(path).isFile() && readFileSync(path).includes(words);
      } catch {
        // The bridge has just renamed or removed it.
        return false;
      }
    });
  }
}
