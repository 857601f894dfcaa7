// From a socket's messages to the inbox.

import { type BinaryNode, getBinaryNodeChild, type WAMessage, WAMessageStubType, type WASocket } from "baileys";
import type { Connection } from "./connection.js";
import { read, VIEW_ONCE } from "./content.js";
import type { Directory } from "./directory.js";
import type { Inbox } from "./inbox.js";
import { originOf } from "./origin.js";
import type { Outbox } from "./outbox.js";
import type { Recent } from "./recent.js";
import { isHousekeeping, tap } from "./tap.js";

interface Parts {
  connection: Connection;
  directory: Directory;
  inbox: Inbox;
  outbox: Outbox;
  recent: Recent;
}

export function listen(socket: WASocket, { connection, directory, inbox, outbox, recent }: Parts): void {
  const arriving = (envelope: WAMessage, node: BinaryNode): boolean => {
    if (isHousekeeping(envelope)) return true;
    // `doctor` gives no list, and must not take what the daemon is to answer.
    if (!directory.hasList) return false;
    const origin = originOf(envelope);
    if (!origin || (origin.fromMe && outbox.hasSent(origin.id))) return true;
    const name = origin.fromMe || origin.member ? undefined : (envelope.pushName ?? undefined);
    recent.note([{ jid: origin.chat.jid, at: origin.at, name }]);
    // A linked device gets only the envelope of most view-once messages, and for some Baileys has no event.
    const isViewOnce = getBinaryNodeChild(node, "unavailable")?.attrs.type?.startsWith("view_once");
    // A phone does not show that a reaction or a vote failed to decrypt either.
    const isMinor = getBinaryNodeChild(node, "enc")?.attrs["decrypt-fail"] === "hide";
    return isMinor || connection.storing(() => inbox.take(origin, isViewOnce ? VIEW_ONCE : undefined));
  };

  const take = (message: WAMessage, isWhole: boolean) => {
    const origin = isHousekeeping(message) ? undefined : originOf(message);
    if (!origin || (origin.fromMe && outbox.hasSent(origin.id))) return;
    const said = read(message, (jid) => directory.spell({ jid }));
    connection.storing(() => {
      if (typeof said !== "string") {
        // The owner's own media is not the agent's to open.
        inbox.take(origin, origin.fromMe ? { ...said, media: undefined } : said);
        const chat = directory.handleOf(origin.chat);
        if (chat && said.kind === "text" && !said.revises) outbox.noteExpiration(chat, said.expiration);
      } else if (said === "silent" || isWhole) {
        inbox.dismiss(origin);
      }
    });
  };

  tap(socket, { arriving, decrypted: (message) => take(message, false) });
  // Some messages come only this way: missed calls, and those that the owner's phone passes on.
  socket.ev.on("messages.upsert", ({ messages }) => {
    for (const message of messages) take(message, message.messageStubType !== WAMessageStubType.CIPHERTEXT);
  });
}
