// What `understudy link whatsapp` runs: `node pair.js STATE_FOLDER`. It prints a JSON line for each QR code, and one
// for how it ended. A login that still works is kept.

import "./quiet.js";
import { jidNormalizedUser, type WASocket } from "baileys";
import { renderUnicodeCompact } from "uqr";
import { Connection } from "./connection.js";
import { Credentials } from "./credentials.js";
import { Directory } from "./directory.js";
import { enterFolder } from "./lock.js";
import { print } from "./protocol.js";
import { Recent } from "./recent.js";
import { chooseService } from "./service.js";
import { isHousekeeping, tap } from "./tap.js";
import { SECOND, until } from "./time.js";

const MOST_TRIES = 4;
/** For the phone to send its list of chats. */
const HISTORY_PATIENCE = 30 * SECOND;

type Ending =
  | { type: "linked"; number: string; anew: boolean }
  | { type: "failed"; reason: "expired" | "unreachable" | "outdated" | "refused" | "storage" }
  | { type: "broken"; error: string };

function end(ending: Ending): never {
  print(ending);
  process.exit(ending.type === "linked" ? 0 : 1);
}

async function pair(): Promise<void> {
  const service = chooseService();
  await enterFolder(process.argv[2], { insist: true });
  const credentials = new Credentials();
  const directory = new Directory(credentials);
  const [connection, recent] = [new Connection(service, credentials), new Recent(directory)];
  let [hasShownCode, hasHistory, tries] = [false, false, 0];

  const attach = (socket: WASocket) => {
    // People's messages stay with the server until the daemon comes for them.
    tap(socket, { arriving: isHousekeeping });
    recent.attach(socket);
    socket.ev.on("messaging-history.set", ({ chats }) => {
      hasHistory ||= chats.length > 0;
    });
    socket.ev.on("connection.update", ({ qr }) => {
      if (!qr) return;
      hasShownCode = true;
      print({ type: "code", code: qr, picture: renderUnicodeCompact(qr, { border: 3 }) });
    });
  };
  const caughtUp = async (socket: WASocket) => {
    credentials.stop = undefined;
    if (hasShownCode) {
      print({ type: "scanned" });
      await until(() => hasHistory, HISTORY_PATIENCE);
    }
    end({
      type: "linked",
      number: directory.spell({ jid: jidNormalizedUser(socket.authState.creds.me?.id) }),
      anew: hasShownCode,
    });
  };

  if (!credentials.login.me) credentials.erase();
  for (;;) {
    const stop = await connection.run({
      attach,
      caughtUp: (socket) => void caughtUp(socket).catch(broken),
      dropped: (reason) => {
        if (reason === "storage") end({ type: "failed", reason });
        if (hasShownCode && !credentials.login.me) end({ type: "failed", reason: "expired" });
        if (++tries >= MOST_TRIES) end({ type: "failed", reason: reason === "outdated" ? reason : "unreachable" });
      },
    });
    if (stop === "refused" || hasShownCode || ++tries >= MOST_TRIES) end({ type: "failed", reason: "refused" });
    if (stop === "logged-out") {
      credentials.erase();
      recent.clear();
    }
  }
}

function broken(error: unknown): never {
  end({ type: "broken", error: error instanceof Error ? error.message : String(error) });
}

await pair().catch(broken);
