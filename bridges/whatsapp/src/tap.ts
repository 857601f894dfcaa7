// Takes each message from Baileys before WhatsApp is told that it arrived.
//
// Baileys sends the receipt first, then holds its event in a buffer for up to 30 seconds, and empties that buffer
// unread when the connection drops. So this reaches past its events, to two places that are particular to the pinned
// version: the handler of a message's envelope, and the cache that gets each message as soon as it is decrypted.

import { type BinaryNode, cleanMessage, decodeMessageNode, type WAMessage, type WASocket } from "baileys";

const ENVELOPE = "CB:message";
const MOST_ENVELOPES = 10_000;

export interface Ears {
  /** Before it is decrypted. Unless this gives true, the message stays with the server. */
  arriving(envelope: WAMessage, node: BinaryNode): boolean;
  /** Before the receipt. A part of the message may have failed to decrypt. */
  decrypted?(message: WAMessage): void;
}

interface Turn {
  envelope: WAMessage;
  undecrypted: number;
  waiting: (() => void)[];
}

export function tap(socket: WASocket, ears: Ears): void {
  const [handlers, cache] = [socket.ws.listeners(ENVELOPE), socket.messageRetryManager];
  if (handlers.length !== 1 || !cache) throw new Error("this is not the Baileys that the bridge was written for");
  // The cache is told only the chat and the id, which any member of a group can copy. So Baileys is given one
  // sender's envelopes with that id at a time.
  const turns = new Map<string, Turn>();

  const pass = (place: string, envelope: WAMessage, node: BinaryNode) => {
    const turn = turns.get(place) ?? { envelope, undecrypted: 0, waiting: [] };
    turns.set(place, turn);
    if (turns.size > MOST_ENVELOPES) turns.delete(turns.keys().next().value ?? "");
    if (
      turn.envelope.key.participant !== envelope.key.participant ||
      turn.envelope.key.fromMe !== envelope.key.fromMe
    ) {
      turn.waiting.push(() => pass(place, envelope, node));
    } else {
      turn.undecrypted += 1;
      handlers[0]?.(node);
    }
  };
  socket.ws.removeAllListeners(ENVELOPE).on(ENVELOPE, (node: BinaryNode) => {
    const opened = open(node, socket);
    if (!opened) handlers[0]?.(node);
    else if (ears.arriving(opened.envelope, node)) pass(opened.place, opened.envelope, node);
  });

  const remember = cache.addRecentMessage.bind(cache);
  cache.addRecentMessage = (chat, id, message) => {
    const turn = turns.get(`${chat} ${id}`);
    // Without a turn it is a message of our own.
    if (!turn) return remember(chat, id, message);
    ears.decrypted?.({ ...turn.envelope, message });
    if (--turn.undecrypted > 0) return;
    turns.delete(`${chat} ${id}`);
    for (const next of turn.waiting) next();
  };
}

/** `undefined` if it is malformed, when Baileys will refuse it. */
function open(node: BinaryNode, { authState }: WASocket): { place: string; envelope: WAMessage } | undefined {
  // `socket.user` is a copy from before the login.
  const { id = "", lid = "" } = authState.creds.me ?? {};
  try {
    const envelope = decodeMessageNode(node, id, lid).fullMessage;
    const place = `${envelope.key.remoteJid} ${envelope.key.id}`;
    cleanMessage(envelope, id, lid);
    return { place, envelope };
  } catch {
    return undefined;
  }
}

/** What the owner's phone tells its linked devices, such as keys and the list of chats. */
export function isHousekeeping(envelope: WAMessage): boolean {
  return envelope.category === "peer" && envelope.key.fromMe === true;
}
