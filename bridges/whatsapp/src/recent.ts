// The latest chats, for `people suggest`: an address, a name and a time for each, and no words.

import { setTimeout as sleep } from "node:timers/promises";
import { type Contact, isJidGroup, isLidUser, isPnUser, toNumber, type WASocket } from "baileys";
import type { Directory } from "./directory.js";
import type { Party } from "./origin.js";
import type { Chat } from "./protocol.js";
import { Shelf } from "./shelf.js";
import { SECOND } from "./time.js";

const MOST = 60;
const LONGEST_NAME = 80;
const NAME = "chats";

interface Seen {
  jid: string;
  at: number;
  name?: string | undefined;
}

export class Recent {
  readonly #shelf = new Shelf<Seen[]>("recent");
  #chats = this.#shelf.read(NAME) ?? [];
  readonly #directory: Directory;

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  clear(): void {
    this.#chats = [];
    this.#shelf.clear();
  }

  forget(isMeant: (party: Party) => boolean): void {
    this.#chats = this.#chats.filter(({ jid }) => !isMeant({ jid }));
    this.#shelf.write(NAME, this.#chats);
  }

  /** The list of chats that the phone sends after pairing is all that is taken from its history. */
  attach(socket: WASocket): void {
    const rename = (contacts: Partial<Contact>[]) => {
      const saved = new Map(contacts.flatMap(({ id, lid, name }) => [id, lid].map((jid) => [jid, name])));
      this.note(
        this.#chats.map((chat) => ({ ...chat, name: saved.get(chat.jid) || chat.name })),
        true,
      );
    };
    socket.ev.on("contacts.upsert", rename);
    socket.ev.on("messaging-history.set", ({ chats, contacts }) => {
      this.note(chats.map(({ id, conversationTimestamp: at }) => ({ jid: id ?? "", at: toNumber(at) * SECOND })));
      rename(contacts);
    });
  }

  /** A name that the owner saved is kept over one that its bearer chose. */
  note(seen: Seen[], isSavedName = false): void {
    const chats = new Map(this.#chats.map((chat) => [chat.jid, chat]));
    for (const { jid, at, name } of seen.filter(({ jid }) => isJidGroup(jid) || isPnUser(jid) || isLidUser(jid))) {
      const old = chats.get(jid);
      const kept = isSavedName ? (name ?? old?.name) : (old?.name ?? name);
      chats.set(jid, { jid, at: Math.max(at, old?.at ?? 0), name: kept?.slice(0, LONGEST_NAME) });
    }
    this.#chats = [...chats.values()].sort((a, b) => b.at - a.at).slice(0, MOST);
    try {
      this.#shelf.write(NAME, this.#chats, false);
    } catch {
      // Suggestions are not worth a dropped connection.
    }
  }

  /** The latest first, and then the owner's other groups, whose ids WhatsApp shows nowhere. */
  async list(socket: WASocket | undefined): Promise<Chat[]> {
    const asked = socket?.groupFetchAllParticipating().catch(() => undefined);
    const groups = (await Promise.race([asked, sleep(5 * SECOND)])) ?? {};
    const chats = new Map<string, Chat>();
    for (const { jid, name } of [...this.#chats, ...Object.keys(groups).map((jid): Seen => ({ jid, at: 0 }))]) {
      if (this.#directory.isOwn(jid)) continue;
      const chat = this.#directory.handleOf({ jid }) ?? this.#directory.spell({ jid });
      const called = groups[jid]?.subject ?? chats.get(chat)?.name ?? name;
      chats.set(chat, { chat, group: Boolean(isJidGroup(jid)), name: called });
    }
    return [...chats.values()];
  }
}
