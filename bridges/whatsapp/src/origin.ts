// Who wrote a message, and where. All of it is the server's word, but for the id.

import { getChatId, isJidGroup, isLidUser, isPnUser, jidNormalizedUser, toNumber, type WAMessage } from "baileys";
import { SECOND } from "./time.js";

/** One address, and the other form of it if the server gave that too. */
export interface Party {
  jid: string;
  also?: string | undefined;
}

export interface Origin {
  id: string;
  chat: Party;
  /** Another member of a group. */
  member?: Party | undefined;
  fromMe: boolean;
  at: number;
}

/** `undefined` outside a chat with a person or a group, as for status updates and channels. */
export function originOf({ key, messageTimestamp }: WAMessage): Origin | undefined {
  if (!key.id || !key.remoteJid) return undefined;
  const party = (jid?: string | null, also?: string) => ({
    jid: jidNormalizedUser(jid ?? ""),
    also: jidNormalizedUser(also) || undefined,
  });
  // What comes through someone's broadcast list belongs to the chat with them.
  const [jid, fromMe] = [getChatId(key), key.fromMe === true];
  if (!isJidGroup(jid) && !isPnUser(jid) && !isLidUser(jid)) return undefined;
  return {
    id: key.id,
    chat: party(jid, key.remoteJidAlt),
    member: isJidGroup(jid) && !fromMe ? party(key.participant, key.participantAlt) : undefined,
    fromMe,
    at: toNumber(messageTimestamp) * SECOND || Date.now(),
  };
}

/** The id that the daemon gets. Senders choose their own, so each has theirs apart, and can revise no other's. */
export function fullId({ id, member, fromMe }: Pick<Origin, "id" | "member" | "fromMe">): string {
  return `${fromMe ? "me" : (member?.jid ?? "them")}/${id}`;
}
