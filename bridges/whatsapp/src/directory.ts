// The listed chats. A person has two addresses, a phone number and a LID, and either leads to their one handle.

import { isJidGroup, isLidUser, isPnUser, jidDecode, jidEncode, jidNormalizedUser, type WASocket } from "baileys";
import type { Credentials } from "./credentials.js";
import type { Party } from "./origin.js";
import type { Chat } from "./protocol.js";

const digitsOf = (jid: string) => jidDecode(jid)?.user ?? "";

/** `undefined` if it is no WhatsApp handle. */
export function jidOf(handle: string): string | undefined {
  const plain = handle
    .normalize("NFKC")
    .replace(/[\s\p{Cf}]|\(0\)/gu, "")
    .toLowerCase();
  if (/^\d+(-\d+)?@g\.us$|^\d+@(lid|s\.whatsapp\.net)$/.test(plain)) return plain;
  const number = plain.replace(/[().\p{Pd}]/gu, "").match(/^\+?([1-9]\d{6,14})$/)?.[1];
  return number && jidEncode(number, "s.whatsapp.net");
}

export class Directory {
  hasBadHandle = false;
  /** Each handle by its address. `undefined` until the daemon has given the list. */
  #handles: Map<string, string> | undefined;
  readonly #credentials: Credentials;

  constructor(credentials: Credentials) {
    this.#credentials = credentials;
  }

  get hasList(): boolean {
    return this.#handles !== undefined;
  }

  list(chats: Chat[]): void {
    [this.#handles, this.hasBadHandle] = [new Map<string, string>(), false];
    for (const { chat, group } of chats) {
      const jid = jidOf(chat);
      // A group under [[people]] would have every message answered.
      if (!jid || Boolean(isJidGroup(jid)) !== group) this.hasBadHandle = true;
      else if (!this.#handles.has(jid)) this.#handles.set(jid, chat);
    }
  }

  /** Where a reply to this handle goes, if it is listed. */
  addressOf(handle: string): string | undefined {
    const jid = jidOf(handle);
    return jid && this.#handles?.has(jid) ? jid : undefined;
  }

  /** The handle under which a chat is listed. */
  handleOf(chat: Party): string | undefined {
    const addresses = this.addressesOf(chat);
    if (!addresses.some(isPnUser)) addresses.unshift(...this.#numbers().filter((jid) => this.#lidOf(jid) === chat.jid));
    return addresses.map((jid) => this.#handles?.get(jid)).find(Boolean);
  }

  /** Whether a chat that has no handle may turn out to have one. */
  isInDoubt(chat: Party): boolean {
    return !this.hasList || (this.addressesOf(chat).every(isLidUser) && this.#numbersWithoutLid().length > 0);
  }

  /** Asks WhatsApp for the listed people's LIDs. Baileys stores them, as it does those that it meets. */
  async learnLids(socket: WASocket): Promise<void> {
    await socket.signalRepository.lidMapping.getLIDsForPNs(this.#numbersWithoutLid());
  }

  /** Every known address of someone, the phone number first. */
  addressesOf({ jid, also }: Party): string[] {
    // On the owner's own messages, the other form can be the owner's.
    const given = also && this.isOwn(also) === this.isOwn(jid) ? also : undefined;
    const addresses = isLidUser(jid) ? [given ?? this.#numberOf(jid), jid] : [jid, given ?? this.#lidOf(jid)];
    return addresses.filter((address) => address !== undefined);
  }

  /** As the owner would write it in the config. */
  spell(party: Party): string {
    const [jid = party.jid] = this.addressesOf(party);
    return isPnUser(jid) ? `+${digitsOf(jid)}` : jid;
  }

  /** Every handle that the daemon may have for them, listed or not. */
  spellingsOf(party: Party): string[] {
    const addresses = this.addressesOf(party);
    const numbers = addresses.filter(isPnUser).map((jid) => `+${digitsOf(jid)}`);
    return [...addresses, ...numbers, this.handleOf(party) ?? []].flat();
  }

  isOwn(jid: string): boolean {
    const { id, lid } = this.#credentials.login.me ?? {};
    return [id, lid].some((own) => own && jidNormalizedUser(own) === jid);
  }

  #numbers(): string[] {
    return [...(this.#handles?.keys() ?? [])].filter(isPnUser);
  }

  #numbersWithoutLid(): string[] {
    return this.#numbers().filter((jid) => !this.#lidOf(jid));
  }

  #lidOf(jid: string): string | undefined {
    const lid = isPnUser(jid) ? this.#credentials.lidOf(digitsOf(jid)) : undefined;
    return lid && jidEncode(lid, "lid");
  }

  #numberOf(lid: string): string | undefined {
    if (this.isOwn(lid)) return jidNormalizedUser(this.#credentials.login.me?.id);
    const digits = this.#credentials.phoneOf(digitsOf(lid));
    const number = digits && jidEncode(digits, "s.whatsapp.net");
    return number && !this.isOwn(number) ? number : undefined;
  }
}
