// A local WhatsApp for the real Baileys. Like the real one, it delivers each message again until it gets a receipt.

import { createCipheriv, createHmac, randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import type { RequestListener, Server } from "node:http";
import { register } from "node:module";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import type { StartedWhatsAppServer } from "@openclaw/crabline";
import {
  type BinaryNode,
  Curve,
  decodeBinaryNode,
  getBinaryNodeChild,
  getBinaryNodeChildren,
  getMediaKeys,
  initAuthCreds,
  jidDecode,
  proto,
} from "baileys";
import { Shelf } from "../src/shelf.js";

export const OWNER = "15550000001@s.whatsapp.net";
const DEVICE = OWNER.replace("@", ":7@");

export const lidOf = (jid: string) => `${jid.endsWith("@lid") ? "" : "9"}${jidDecode(jid)?.user}@lid`;

interface Session {
  send(node: BinaryNode): Promise<void>;
  socket: { terminate(): void; readyState: number; _socket: { localPort: number } };
  params: { onOpen(session: Session): void };
}

/** A message as it was written to the server. A group's is not decrypted. */
export interface Received {
  id: string;
  to: string;
  text?: string | undefined;
}

const node = (tag: string, attrs: BinaryNode["attrs"] = {}, content?: BinaryNode["content"]): BinaryNode =>
  content ? { tag, attrs, content } : { tag, attrs };
const now = () => String(Math.floor(Date.now() / 1000));

const [servers, listeners] = [new Map<number, LocalServer>(), [] as Server[]];
const serverOf = (session: Session) => servers.get(session.socket._socket.localPort);
Object.assign(globalThis, {
  stage: {
    lidOf,
    decode: decodeBinaryNode,
    serves: (listener: Server) => listeners.push(listener),
    greets: (session: Session, payload: Uint8Array) => serverOf(session)?.greet(session, payload),
    hears: (session: Session, heard: BinaryNode) => serverOf(session)?.hear(session, heard),
  },
});
register("./hooks.js", import.meta.url);
// libsignal prints its keys.
console.info = console.warn = () => {};

export class LocalServer {
  url = "";
  readonly received: Received[] = [];
  /** Everything that the client has written. */
  readonly heard: BinaryNode[] = [];
  /** The paths of the media that were asked for. */
  readonly fetched: string[] = [];
  logins = 0;
  /** The code with which each login is refused. */
  refusal: number | undefined;
  /** `cut` takes a message and drops the connection before accepting it. `lose` drops it without taking it. */
  sending: "accept" | "refuse" | "cut" | "lose" = "accept";
  givesLids = true;
  /** Called as the client confirms a message. */
  onReceipt = (_id: string) => {};
  #crabline!: StartedWhatsAppServer;
  #session: Session | undefined;
  #isLoggedIn = false;
  #hasJustPaired = false;
  #unconfirmed: BinaryNode[] = [];
  readonly #media = new Map<string, Buffer>();
  readonly #folder = mkdtempSync(join(tmpdir(), "whatsapp-server-"));

  static async start(): Promise<LocalServer> {
    const { startWhatsAppServer } = await import("@openclaw/crabline");
    const server = new LocalServer();
    server.#crabline = await startWhatsAppServer({
      selfJid: OWNER,
      recorderPath: join(server.#folder, "record.jsonl"),
      onEvent: (event) => server.#record(event),
    });
    server.url = server.#crabline.manifest.endpoints.baileysWebSocketUrl;
    const port = Number(new URL(server.url).port);
    servers.set(port, server);
    const listener = listeners.find((listener) => (listener.address() as AddressInfo | null)?.port === port);
    const [crablines] = (listener?.listeners("request") ?? []) as RequestListener[];
    listener?.removeAllListeners("request").on("request", (request, response) => {
      const path = request.url ?? "";
      if (!path.startsWith("/media/")) return crablines?.(request, response);
      server.fetched.push(path);
      response.writeHead(server.#media.has(path) ? 200 : 404).end(server.#media.get(path));
    });
    return server;
  }

  async close(): Promise<void> {
    this.drop();
    await this.#crabline.close().catch(() => {});
    rmSync(this.#folder, { recursive: true });
  }

  get isConnected(): boolean {
    return this.#isLoggedIn && this.#session?.socket.readyState === 1;
  }

  get unconfirmed(): number {
    return this.#unconfirmed.filter(({ tag }) => tag === "message").length;
  }

  /** Stands in for pairing. */
  logIn(state: string): void {
    new Shelf(state, "credentials").write("login", { ...initAuthCreds(), me: { id: DEVICE, name: "Zhou" } });
  }

  /** Does what the owner's phone does with a QR code. */
  async scan(code: string): Promise<void> {
    const [, , identity = "", secret = ""] = code.split(",");
    const account = Curve.generateKeyPair();
    const details = proto.ADVDeviceIdentity.encode({ rawId: 1, timestamp: Number(now()), keyIndex: 1 }).finish();
    const signed = Buffer.concat([Buffer.from([6, 0]), details, Buffer.from(identity, "base64")]);
    const accountSignature = Curve.sign(account.private, signed);
    const device = proto.ADVSignedDeviceIdentity.encode({
      details,
      accountSignatureKey: account.public,
      accountSignature,
    }).finish();
    const hmac = createHmac("sha256", Buffer.from(secret, "base64")).update(device).digest();
    const parts = [
      node("device-identity", {}, proto.ADVSignedDeviceIdentityHMAC.encode({ details: device, hmac }).finish()),
      node("device", { jid: DEVICE, lid: lidOf(OWNER).replace("@", ":7@") }),
    ];
    await this.#session?.send(node("iq", { id: "paired", type: "set" }, [node("pair-success", {}, parts)]));
  }

  /** Gives the message's id. `attrs` are its envelope's, of which `from` is needed. */
  deliver(attrs: BinaryNode["attrs"], content: string | proto.IMessage | BinaryNode[]): string {
    const message = typeof content === "string" ? { conversation: content } : content;
    const parts = Array.isArray(message) ? message : [node("plaintext", {}, proto.Message.encode(message).finish())];
    const id = attrs.id ?? randomBytes(10).toString("hex").toUpperCase();
    this.queue(node("message", { t: now(), type: "text", ...attrs, id }, parts));
    return id;
  }

  /** Through Crabline's own entrance, which knows nothing of this file. */
  async deliverByCrabline(body: object): Promise<void> {
    const { endpoints, adminToken } = this.#crabline.manifest;
    const headers = { "x-crabline-admin-token": adminToken, "content-type": "application/json" };
    const response = await fetch(endpoints.adminInboundUrl, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
  }

  /** Encrypts it as a phone does, and gives the fields that name it in a message. */
  async upload(bytes: Buffer, type: "image" | "audio") {
    const [mediaKey, path] = [randomBytes(32), `/media/${randomBytes(8).toString("hex")}`];
    const { iv, cipherKey, macKey = Buffer.of() } = await getMediaKeys(mediaKey, type);
    const cipher = createCipheriv("aes-256-cbc", cipherKey, iv);
    const body = Buffer.concat([cipher.update(bytes), cipher.final()]);
    const mac = createHmac("sha256", macKey).update(iv).update(body).digest().subarray(0, 10);
    this.#media.set(path, Buffer.concat([body, mac]));
    const mimetype = type === "image" ? "image/png" : "audio/ogg; codecs=opus";
    return { url: `http://${new URL(this.url).host}${path}`, mediaKey, mimetype, fileLength: bytes.length };
  }

  async deliverFile(attrs: BinaryNode["attrs"], path: string, type: "image" | "audio", caption = ""): Promise<string> {
    return this.deliver(attrs, { [`${type}Message`]: { ...(await this.upload(readFileSync(path), type)), caption } });
  }

  queue(stanza: BinaryNode): void {
    this.#unconfirmed.push(stanza);
    if (this.isConnected) this.#session?.send(stanza).catch(() => {});
  }

  drop(): void {
    this.#session?.socket.terminate();
  }

  /** Ends the connection as WhatsApp does. */
  async end(code: number): Promise<void> {
    const replaced = node("stream:error", {}, [node("conflict", { type: "replaced" })]);
    await this.#session?.send(code === 440 ? replaced : node("stream:error", { code: String(code) }));
  }

  async greet(session: Session, payload: Uint8Array): Promise<true> {
    this.drop();
    [this.#session, this.#isLoggedIn] = [session, false];
    if (proto.ClientPayload.decode(payload).devicePairingData) {
      const codes = node("pair-device", {}, [node("ref", {}, Buffer.from("first"))]);
      await session.send(node("iq", { id: "codes", type: "set" }, [codes]));
      return true;
    }
    this.logins += 1;
    if (this.refusal) {
      await session.send(node("failure", { reason: String(this.refusal) }));
      return true;
    }
    if (this.#hasJustPaired) this.#sendHistory();
    const backlog = this.#unconfirmed.map((stanza) => ({ ...stanza, attrs: { ...stanza.attrs, offline: "1" } }));
    const success = node("success", { lid: lidOf(OWNER).replace("@", ":7@"), t: now() });
    const end = node("ib", {}, [node("offline", { count: String(backlog.length) })]);
    this.#isLoggedIn = true;
    await Promise.all([success, ...backlog, end].map((stanza) => session.send(stanza)));
    session.params.onOpen(session);
    return true;
  }

  /** Gives whether Crabline is to be spared it. */
  async hear(session: Session, heard: BinaryNode): Promise<boolean> {
    this.heard.push(heard);
    const { id = "", to = "", xmlns } = heard.attrs;
    if (heard.tag === "receipt" || heard.tag === "ack") {
      const tag = heard.attrs.class ?? "message";
      this.#unconfirmed = this.#unconfirmed.filter((stanza) => stanza.tag !== tag || stanza.attrs.id !== id);
      if (tag === "message") this.onReceipt(id);
    } else if (id === "paired") {
      [this.#hasJustPaired, this.refusal] = [true, undefined];
      await this.end(515);
    } else if (xmlns === "usync" && !this.givesLids) {
      await session.send(node("iq", { id, type: "result" }, [node("usync", {}, [node("list", {}, [])])]));
    } else if (xmlns === "w:sync:app:state") {
      const asked = getBinaryNodeChildren(getBinaryNodeChild(heard, "sync"), "collection");
      const empty = asked.map(({ attrs: { name = "" } }) => node("collection", { name, version: "0" }));
      await session.send(node("iq", { id, type: "result" }, [node("sync", {}, empty)]));
    } else if (heard.tag === "message" && !heard.attrs.category) {
      return this.#takeSend(session, id, to);
    } else {
      return heard.tag !== "iq" || heard.attrs.type === "result";
    }
    return true;
  }

  async #takeSend(session: Session, id: string, to: string): Promise<boolean> {
    if (this.sending === "lose") {
      this.drop();
    } else if (this.sending === "refuse") {
      await session.send(node("ack", { class: "message", id, from: to, error: "463" }));
    } else if (to.endsWith("@g.us")) {
      this.received.push({ id, to });
      await session.send(node("ack", { class: "message", id, from: to }));
    } else {
      // Crabline takes a repeated id only once, which would hide the very fault that is looked for.
      this.received.push(...this.received.filter((earlier) => earlier.id === id).slice(0, 1));
      return false;
    }
    return true;
  }

  #record(event: object): void {
    const { accepted, body } = event as { accepted?: boolean; body?: proto.IWebMessageInfo };
    if (!accepted) return;
    const [id, to] = [body?.key?.id ?? "", body?.key?.remoteJid ?? ""];
    this.received.push({ id, to, text: body?.message?.conversation ?? undefined });
    if (this.sending === "cut") this.drop();
    // The recipient's phone confirms it.
    setImmediate(() => this.queue(node("receipt", { id, from: to, t: now() })));
  }

  #sendHistory(): void {
    this.#hasJustPaired = false;
    const [id, conversationTimestamp] = ["15550000009@s.whatsapp.net", Number(now()) - 60];
    const key = { remoteJid: id, id: "OLD" };
    const messages = [{ message: { key, message: { conversation: "words from last week" } } }];
    const syncType = proto.HistorySync.HistorySyncType.INITIAL_BOOTSTRAP;
    const conversations = [{ id, name: "Old Friend", conversationTimestamp, messages }];
    const initialHistBootstrapInlinePayload = deflateSync(
      proto.HistorySync.encode({ syncType, conversations }).finish(),
    );
    const type = proto.Message.ProtocolMessage.Type.HISTORY_SYNC_NOTIFICATION;
    const historySyncNotification = { syncType: 0, initialHistBootstrapInlinePayload };
    this.deliver({ from: OWNER, category: "peer" }, { protocolMessage: { type, historySyncNotification } });
  }
}
