// What the daemon runs: `node main.js STATE_FOLDER`.

import "./quiet.js";
import { createInterface } from "node:readline";
import type { Bridge } from "./bridge.js";
import { enterFolder } from "./lock.js";
import { type Order, type Reason, report, reportDown } from "./protocol.js";
import { chooseService } from "./service.js";
import { SECOND } from "./time.js";

/** A bridge that the last daemon left behind is gone by then. */
const LOCK_PATIENCE = 5 * SECOND;

const input = createInterface({ input: process.stdin }).on("close", () => process.exit(0));
const lines = input[Symbol.asyncIterator]();
report({ type: "hello", understands: ["listed", "recent", "forget"] });

async function start(): Promise<Bridge | Reason> {
  let fault: Reason = "broken";
  try {
    // Baileys is loaded only here, so that a damaged installation is reported.
    const [service, { Bridge }] = [chooseService(), await import("./bridge.js")];
    fault = "storage";
    const waiting = setTimeout(() => reportDown("in-use"), LOCK_PATIENCE);
    // `link` asks for the folder. The daemon then starts the bridge again, as it now is.
    await enterFolder(process.argv[2], { onAsked: () => process.exit(0) }).finally(() => clearTimeout(waiting));
    return new Bridge(service);
  } catch {
    return fault;
  }
}

const bridge = await start();
if (typeof bridge === "string") {
  reportDown(bridge);
  // The daemon starts it again, by when the fault may be over.
  setTimeout(() => process.exit(1), 60 * SECOND);
} else {
  const crash = () => process.exit(1);
  for await (const line of lines) {
    const order = JSON.parse(line) as Order;
    bridge.obey(order).catch(crash);
    if (order.type === "hello") bridge.connect().catch(crash);
  }
}
