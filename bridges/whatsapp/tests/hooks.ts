// Crabline speaks WhatsApp's transport and decrypts what is sent to it, but has no way to pair, to fail, or to deliver
// anything but text and voice. As its module is loaded, this lets `server.ts` in at a few places.

import type { LoadHook } from "node:module";

const ADDITIONS: [after: string, added: string][] = [
  ["export function attachWhatsAppBaileysWebSocketServer(params) {", "globalThis.stage.serves(params.httpServer);"],
  ["function lidForJid(jid) {", "return globalThis.stage.lidOf(jid);"],
  // Its own decoder lacks some of the protocol's tokens, such as those of groups and retries.
  ["async decodeTransportNode(frame) {", "return globalThis.stage.decode(this.#transport.decrypt(frame));"],
  ["#noise = new BaileysNoiseServer();", "send(node) { return this.#sendNode(node); }"],
  ["async #handleNode(node) {", "if (await globalThis.stage.hears(this, node)) return;"],
  ["this.#serverEphemeralKey.private, clientNoisePublic));", "this.payload ="],
  ['this.#handshakeState = "open";', "if (await globalThis.stage.greets(this, this.#noise.payload)) continue;"],
];

export const load: LoadHook = async (url, context, next) => {
  const loaded = await next(url, context);
  if (!url.endsWith("/whatsapp-baileys-websocket.js")) return loaded;
  let source = String(loaded.source);
  for (const [after, added] of ADDITIONS) {
    if (source.split(after).length !== 2) throw new Error(`Crabline has changed at: ${after}`);
    source = source.replace(after, `${after} ${added}`);
  }
  return { ...loaded, source };
};
