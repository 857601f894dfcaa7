// Sends. A request gets its message id, on disk, before anything is written to the socket, and is never tried again.

import {
  type BinaryNode,
  DisconnectReason,
  generateMessageIDV2,
  getBinaryNodeChild,
  getBinaryNodeChildren,
  jidNormalizedUser,
  type proto,
  type WAMessageKey,
  type WASocket,
} from "baileys";
import type { Connection } from "./connection.js";
import type { Directory } from "./directory.js";
import { fullId, type Party } from "./origin.js";
import { report } from "./protocol.js";
import { Shelf } from "./shelf.js";
import { DAY, SECOND, until } from "./time.js";

/** For the server's word. It is less than the daemon waits by default. */
const PATIENCE = 12 * SECOND;
/** Long past the daemon's last question. */
const RECORDS_KEPT = 30 * DAY;
/** For a recipient who asks to have it encrypted again. */
const TEXTS_KEPT = 7 * DAY;

type Send = { status: "failed" } | { status: "unknown" | "sent"; id: string };

export class Outbox {
  readonly #records = new Shelf<Send>("sends");
  /** One that is forgotten stays as `null`, so that its echo is not taken for the owner's. */
  readonly #texts = new Shelf<{ to: string; text: string } | null>("sent");
  /** The sends that the server has said nothing of, by their message ids. */
  readonly #open = new Map<string, { request: string; socket?: WASocket }>();
  /** Outcomes that the disk would not take. */
  readonly #unstored = new Map<string, Send>();
  readonly #expirations = new Map<string, number | undefined>();
  readonly #connection: Connection;
  readonly #directory: Directory;

  constructor(connection: Connection, directory: Directory) {
    [this.#connection, this.#directory] = [connection, directory];
    for (const request of this.#records.names()) {
      const send = this.#records.read(request);
      if (send?.status === "unknown") this.#open.set(send.id, { request });
    }
  }

  /** Baileys' promise says only that the socket was written, and it has no event for an acceptance. */
  attach(socket: WASocket): void {
    socket.ws.on("CB:ack,class:message", ({ attrs: { id = "", error } }: BinaryNode) => {
      this.#settle(id, error ? { status: "failed" } : { status: "sent", id });
    });
    // A receipt proves a send whose acceptance was lost with its connection. It must be stored before Baileys answers.
    socket.ws.prependListener("CB:receipt", (receipt: BinaryNode) => {
      if (receipt.attrs.type === "server-error") return;
      for (const { attrs } of [receipt, ...getBinaryNodeChildren(getBinaryNodeChild(receipt, "list"), "item")]) {
        if (attrs.id) this.#settle(attrs.id, { status: "sent", id: attrs.id });
      }
    });
  }

  hasSent(id: string): boolean {
    return this.#texts.has(id);
  }

  /** A reply disappears as the chat's other messages do. */
  noteExpiration(chat: string, seconds: number | undefined): void {
    this.#expirations.set(chat, seconds);
  }

  async send(request: string, chat: string, text: string): Promise<void> {
    const [socket, to] = [this.#connection.ready, this.#directory.addressOf(chat)];
    if (socket && to && !this.#isKnown(request)) {
      const id = generateMessageIDV2(socket.authState.creds.me?.id);
      const isStored = this.#connection.storing(() => {
        this.#texts.write(id, { to, text });
        this.#records.write(request, { status: "unknown", id });
      });
      if (isStored) {
        this.#open.set(id, { request, socket });
        const options = { messageId: id, ephemeralExpiration: this.#expirations.get(chat) ?? 0 };
        socket.sendMessage(to, { text, linkPreview: null }, options).catch((error) => {
          // Of the errors that Baileys gives a code, only a timeout can follow the write.
          const code: unknown = error?.output?.statusCode;
          if (code !== undefined && code !== DisconnectReason.timedOut) this.#settle(id, { status: "failed" });
        });
      }
    }
    await this.answer(request);
  }

  async answer(request: string): Promise<void> {
    // What is said to have failed must never go.
    if (!this.#isKnown(request)) this.#record(request, { status: "failed" });
    const first = this.#read(request);
    if (first?.status === "unknown") {
      const isOnANewSocket = () => ![undefined, this.#open.get(first.id)?.socket].includes(this.#connection.ready);
      await until(() => !this.#open.has(first.id) || isOnANewSocket(), PATIENCE);
    }
    const send = this.#read(request);
    if (send?.status === "sent") {
      report({ type: "result", request_id: request, status: "sent", id: fullId({ id: send.id, fromMe: true }) });
    } else {
      const status = send?.status ?? "unknown";
      report({ type: "result", request_id: request, status, ask_again: status === "unknown" });
    }
  }

  /** Only the chat that a message went to can have it again. */
  messageFor({ id, remoteJid }: WAMessageKey): proto.IMessage | undefined {
    const sent = id ? this.#texts.read(id) : undefined;
    const isTheirs = sent && this.#directory.addressesOf({ jid: sent.to }).includes(jidNormalizedUser(remoteJid ?? ""));
    return isTheirs ? { extendedTextMessage: { text: sent.text } } : undefined;
  }

  forget(isMeant: (party: Party) => boolean, before: number): void {
    for (const id of this.#texts.names()) {
      const jid = this.#texts.read(id)?.to;
      if (jid && isMeant({ jid }) && this.#texts.wasWrittenBefore(id, before)) this.#texts.write(id, null);
    }
  }

  tidy(): void {
    this.#records.removeOlderThan(RECORDS_KEPT);
    this.#texts.removeOlderThan(TEXTS_KEPT);
  }

  #isKnown(request: string): boolean {
    return this.#unstored.has(request) || this.#records.has(request);
  }

  #read(request: string): Send | undefined {
    return this.#unstored.get(request) ?? this.#records.read(request);
  }

  #record(request: string, send: Send): void {
    if (!this.#connection.storing(() => this.#records.write(request, send))) this.#unstored.set(request, send);
  }

  #settle(id: string, send: Send): void {
    const open = this.#open.get(id);
    if (!open) return;
    this.#record(open.request, send);
    this.#open.delete(id);
    if (send.status === "sent") this.#connection.hasWorked();
  }
}
