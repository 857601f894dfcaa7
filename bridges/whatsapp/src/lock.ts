// One process at a time uses the login: WhatsApp throws out the first when a second connects. The lock is a socket in
// the working folder, since a socket dies with its process, and its path must be short.

import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const PATH = "lock";

interface Manners {
  /** Ask the holder to let go. */
  insist?: boolean;
  /** Called when another process insists. */
  onAsked?: () => void;
}

/** Makes `folder` the working folder, and waits until no other process uses it. */
export async function enterFolder(folder: string | undefined, { insist = false, onAsked }: Manners): Promise<void> {
  if (!folder) throw new Error("the folder for the bridge's state must be given");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  process.chdir(folder);
  for (;;) {
    const server = createServer((other) => other.on("error", () => {}).once("data", () => onAsked?.()));
    try {
      await once(server.listen(PATH), "listening");
      return;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
    const holder = connect(PATH);
    try {
      await once(holder, "connect");
      holder.on("error", () => {}).end(insist ? "let go" : "");
      await sleep(insist ? 20 : 250);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ECONNREFUSED") rmSync(PATH, { force: true });
      else await sleep(250);
    }
  }
}
