// Loaded into every process of a test. The bridge's variable is always set, so it never chooses WhatsApp; and beneath
// that, a process that reaches for anything but its local server is ended before it opens a socket or looks up a name.

import { Socket } from "node:net";
import { basename } from "node:path";

export const TRESPASSED = 97;

process.env.UNDERSTUDY_WHATSAPP_SERVER ??= "";
const server = process.env.UNDERSTUDY_WHATSAPP_SERVER;
const port = URL.canParse(server) ? new URL(server).port : undefined;

function isAllowed([first]: unknown[]): boolean {
  if (Array.isArray(first)) return isAllowed(first);
  const to = first as { path?: string; host?: string; port?: number | string };
  return Boolean(to.path) || (to.host === "127.0.0.1" && (port === undefined || String(to.port) === port));
}

// `understudy link whatsapp` runs npm, which may need its registry.
if (!["npm", "npm-cli.js"].includes(basename(process.argv[1] ?? ""))) {
  const connect = Socket.prototype.connect as (this: Socket, ...parameters: unknown[]) => Socket;
  Socket.prototype.connect = function (this: Socket, ...parameters: unknown[]) {
    if (!isAllowed(parameters)) process.exit(TRESPASSED);
    return connect.apply(this, parameters);
  };
}
