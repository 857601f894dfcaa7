// Messages on their way to the daemon. One from a listed chat is on disk before WhatsApp gets its receipt, and stays
// there until the daemon acknowledges it. Nothing that an unlisted person says is written or downloaded.

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Said } from "./content.js";
import type { Directory } from "./directory.js";
import { download, type Media, Unfit } from "./media.js";
import { fullId, type Origin, type Party } from "./origin.js";
import { type Offer, report } from "./protocol.js";
import type { Service } from "./service.js";
import { Shelf } from "./shelf.js";
import { DAY, SECOND } from "./time.js";

/** How long a message that could not be decrypted is waited for, before the daemon is told of it. */
const PATIENCE = 15 * SECOND;
/** How long the later messages of its chat wait for it, since Baileys does not keep their order. */
const DECRYPTING = 3 * SECOND;
/** For all tries of a download. The chat's later messages wait behind it. */
const DOWNLOAD_DEADLINE = 45 * SECOND;
const DOWNLOADS_AT_ONCE = 4;
/** Messages from LIDs that may be a listed person's. Their words are held only in memory. */
const MOST_IN_DOUBT = 1000;
const REMEMBERED_FOR = 7 * DAY;

interface Stored {
  origin: Origin;
  order: number;
  /** Absent while only its envelope has been seen. */
  said?: Said | undefined;
}

interface Entry extends Stored {
  /** When this process began to wait for what it says. */
  since: number;
  wordsAreStored: boolean;
  download?: "running" | "over";
  offered?: Offer | undefined;
}

const nameOf = (origin: Origin) =>
  createHash("sha256")
    .update(`${origin.chat.jid} ${fullId(origin)}`)
    .digest("hex");

export class Inbox {
  readonly #spool = new Shelf<Stored>("spool");
  readonly #files = new Shelf<never>("media");
  /** What the daemon has taken, since WhatsApp and Baileys both repeat messages. */
  readonly #taken = new Shelf<true>("taken");
  readonly #entries = new Map<string, Entry>();
  #order = 0;
  #downloads = 0;
  #timer: NodeJS.Timeout | undefined;
  /** Since when WhatsApp has had the chance to send a message again. */
  #connectedSince: number | undefined;
  readonly #directory: Directory;
  readonly #service: Service;
  readonly #storing: (write: () => void) => void;

  constructor(directory: Directory, service: Service, storing: (write: () => void) => void) {
    [this.#directory, this.#service, this.#storing] = [directory, service, storing];
    const stored = this.#spool.names().flatMap((name) => this.#spool.read(name) ?? []);
    for (const record of stored.sort((a, b) => a.order - b.order)) {
      this.#entries.set(nameOf(record.origin), {
        ...record,
        since: -Infinity,
        wordsAreStored: record.said !== undefined,
      });
      this.#order = record.order;
    }
    for (const name of this.#files.names()) if (!this.#entries.has(name)) this.#files.remove(name);
  }

  /** Whether all that has come from listed chats has been offered. */
  get isSettled(): boolean {
    return [...this.#entries.values()].every((entry) => entry.offered || !this.#directory.handleOf(entry.origin.chat));
  }

  set isConnected(isConnected: boolean) {
    this.#connectedSince = isConnected ? performance.now() : undefined;
    this.review();
  }

  /** Records that a message has come and, once that is known, what it says. */
  take(origin: Origin, said?: Said): void {
    const [name, isListed] = [nameOf(origin), this.#directory.handleOf(origin.chat) !== undefined];
    const old = this.#entries.get(name);
    if (old?.said || (old && !said) || this.#taken.has(name)) return;
    if (!isListed && !old && !(this.#directory.isInDoubt(origin.chat) && this.#entries.size < MOST_IN_DOUBT)) return;
    const stored = { origin, order: old?.order ?? ++this.#order, said: isListed ? said : undefined };
    this.#spool.write(name, stored);
    this.#entries.set(name, { ...stored, said, since: performance.now(), wordsAreStored: stored.said !== undefined });
    this.review();
  }

  /** What came in this envelope was nothing to offer. */
  dismiss(origin: Origin): void {
    const name = nameOf(origin);
    if (this.#entries.has(name) && !this.#entries.get(name)?.said) this.#remove(name);
    this.review();
  }

  acknowledge(id: string, chat: string): void {
    for (const [name, { offered, said }] of this.#entries) {
      if (offered?.id !== id || offered.chat !== chat) continue;
      // One that could not be read may still come.
      if (said) this.#taken.write(name, true, false);
      this.#remove(name);
    }
  }

  /** Soon offers whatever can be. It is called whenever that may have changed. */
  review(after = 0): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#storing(() => this.offerAll()), after);
  }

  offerAll(): void {
    const heldBack = new Set<string>();
    let isWaiting = false;
    for (const [name, entry] of this.#entries) {
      const { origin, order, said } = entry;
      const chat = this.#directory.handleOf(origin.chat);
      if (!chat) {
        entry.offered = undefined;
        const isTooOld = origin.at < Date.now() - REMEMBERED_FOR && this.#directory.hasList;
        if (isTooOld || !this.#directory.isInDoubt(origin.chat)) this.#remove(name);
        continue;
      }
      if (entry.offered?.chat === chat) continue;
      if (said && !entry.wordsAreStored) {
        this.#spool.write(name, { origin, order, said });
        entry.wordsAreStored = true;
      }
      if (!said && !this.#isOverdue(entry)) {
        const isBeingDecrypted = performance.now() < entry.since + DECRYPTING;
        if (isBeingDecrypted) heldBack.add(chat);
        isWaiting ||= isBeingDecrypted || this.#connectedSince !== undefined;
      } else if (said?.media && entry.download !== "over" && !this.#files.has(name)) {
        heldBack.add(chat);
        if (!entry.download && this.#downloads < DOWNLOADS_AT_ONCE) void this.#download(name, entry, said.media);
      } else if (!heldBack.has(chat) || (origin.fromMe && !said?.revises)) {
        // The owner's word never waits, since it stops replies.
        entry.offered = this.#offerOf(name, entry, chat);
        report(entry.offered);
      }
    }
    if (isWaiting) this.review(SECOND);
  }

  forget(isMeant: (party: Party) => boolean, before: number): void {
    for (const [name, { origin }] of this.#entries) {
      const isTheirs = isMeant(origin.chat) || (origin.member && isMeant(origin.member));
      if (!isTheirs || !this.#spool.wasWrittenBefore(name, before)) continue;
      this.#taken.write(name, true, false);
      this.#remove(name);
    }
    this.review();
  }

  tidy(): void {
    this.#taken.removeOlderThan(REMEMBERED_FOR);
    this.review();
  }

  #isOverdue({ since }: Entry): boolean {
    return this.#connectedSince !== undefined && performance.now() > Math.max(since, this.#connectedSince) + PATIENCE;
  }

  #offerOf(name: string, { origin, said }: Entry, chat: string): Offer {
    const path = this.#files.has(name) ? this.#files.path(name) : undefined;
    return {
      type: "message",
      id: said ? fullId(origin) : `unreadable/${fullId(origin)}`,
      chat,
      kind: said?.kind ?? "unreadable",
      text: said?.text ?? "",
      at: new Date(origin.at).toISOString(),
      from_me: origin.fromMe,
      sender: origin.member && this.#directory.spell(origin.member),
      quote: said?.quote,
      revises: said?.revises && this.#earlierId(origin, said.revises),
      deleted: said?.deleted,
      attachments: said?.media && [{ path, mime: said.media.mime }],
    };
  }

  /** A group may have gone over from numbers to LIDs since the sender's earlier message. */
  #earlierId(origin: Origin, id: string): string {
    const members = origin.member ? this.#directory.addressesOf(origin.member) : [];
    const isKnown = (earlier: Origin) => this.#entries.has(nameOf(earlier)) || this.#taken.has(nameOf(earlier));
    return fullId(members.map((jid) => ({ ...origin, id, member: { jid } })).find(isKnown) ?? { ...origin, id });
  }

  async #download(name: string, entry: Entry, media: Media): Promise<void> {
    entry.download = "running";
    this.#downloads += 1;
    const signal = AbortSignal.timeout(DOWNLOAD_DEADLINE);
    for (let pause = SECOND / 2; !signal.aborted; pause *= 2) {
      try {
        const bytes = await download(media, this.#service, signal);
        if (this.#entries.has(name)) this.#files.writeBytes(name, bytes);
        break;
      } catch (error) {
        if (error instanceof Unfit) break;
        await sleep(pause, undefined, { signal }).catch(() => {});
      }
    }
    entry.download = "over";
    this.#downloads -= 1;
    this.review();
  }

  #remove(name: string): void {
    this.#spool.remove(name);
    this.#files.remove(name);
    this.#entries.delete(name);
  }
}
