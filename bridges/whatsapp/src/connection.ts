// The socket to WhatsApp, made anew after each drop.

import { setTimeout as sleep } from "node:timers/promises";
import {
  DisconnectReason,
  fetchLatestWaWebVersion,
  makeWASocket,
  type SocketConfig,
  type WASocket,
  type WAVersion,
} from "baileys";
import type { Credentials } from "./credentials.js";
import type { Reason, Stop } from "./protocol.js";
import type { Service } from "./service.js";
import { MINUTE, SECOND } from "./time.js";

const STOPS: Partial<Record<number, Stop>> = {
  [DisconnectReason.loggedOut]: "logged-out",
  [DisconnectReason.multideviceMismatch]: "logged-out",
  [DisconnectReason.connectionReplaced]: "replaced",
  [DisconnectReason.forbidden]: "refused",
};
const OUTDATED = 405;
/** How long the end of the backlog is waited for. */
const BACKLOG_PATIENCE = 8 * SECOND;

const nothing = () => {};
const logger: SocketConfig["logger"] = {
  level: "silent",
  child: () => logger,
  trace: nothing,
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
};

export interface Listener {
  /** A new socket, before it has connected. */
  attach(socket: WASocket): void;
  /** It is logged in, and the server has handed over what was waiting. */
  caughtUp(socket: WASocket): void;
  /** It has closed, and another will follow. */
  dropped(reason: Reason): void;
  getMessage?: SocketConfig["getMessage"];
}

/** The wait after so many failures in a row. */
export function backoff(failures: number): number {
  return Math.min((SECOND / 2) * 2 ** failures, MINUTE) * (0.75 + Math.random() / 4);
}

export class Connection {
  /** The socket, from catching up until it closes. */
  ready: WASocket | undefined;
  #socket: WASocket | undefined;
  #failures = 0;
  #closedFor: Reason | undefined;
  #version: { version?: WAVersion } = {};
  readonly #service: Service;
  readonly #credentials: Credentials;

  constructor(service: Service, credentials: Credentials) {
    this.#service = service;
    this.#credentials = credentials;
  }

  /** Keeps it up until WhatsApp ends the login. */
  async run(listener: Listener): Promise<Stop> {
    for (;;) {
      const code = await this.#connect(listener);
      const stop = STOPS[code];
      if (stop) return stop;
      const isFirst = this.#failures === 0;
      // The version that Baileys names is retired after some months, and the current one is published.
      if (code === OUTDATED && this.#service.isReal) {
        const { version, isLatest } = await fetchLatestWaWebVersion({ signal: AbortSignal.timeout(10 * SECOND) });
        if (isLatest) this.#version = { version };
      }
      listener.dropped(this.#closedFor ?? (code === OUTDATED && !isFirst ? "outdated" : "reconnecting"));
      await sleep(code === DisconnectReason.restartRequired && isFirst ? 0 : backoff(this.#failures));
      this.#failures += 1;
    }
  }

  /** Nothing more is written to the socket once this returns, not even a receipt. Gives whether it was ready. */
  drop(reason: Reason): boolean {
    const wasReady = this.ready !== undefined;
    [this.#closedFor, this.ready] = [reason, undefined];
    void this.#socket?.end(undefined);
    return wasReady;
  }

  /** A connection that has done some good ends a run of failures. */
  hasWorked(): void {
    this.#failures = 0;
  }

  /** Runs something that writes to disk. If that fails, WhatsApp is left to keep what comes next. */
  storing(write: () => void): boolean {
    try {
      write();
      return true;
    } catch {
      this.drop("storage");
      return false;
    }
  }

  /** Gives the code with which it closed. */
  #connect(listener: Listener): Promise<number> {
    const { login, keys } = this.#credentials;
    const socket = makeWASocket({
      ...this.#version,
      waWebSocketUrl: this.#service.socket.href,
      auth: { creds: login, keys },
      logger,
      // Otherwise the owner's phone stops notifying.
      markOnlineOnConnect: false,
      syncFullHistory: false,
      emitOwnEvents: false,
      enableRecentMessageCache: true,
      getMessage: listener.getMessage ?? (async () => undefined),
    });
    [this.#socket, this.#closedFor] = [socket, undefined];
    const timers: NodeJS.Timeout[] = [];
    let [isOpen, hasBacklog] = [false, false];
    const catchUp = () => {
      if (this.ready || !socket.ws.isOpen) return;
      this.ready = socket;
      listener.caughtUp(socket);
    };
    socket.ev.on("creds.update", ({ me }) => {
      this.storing(() => this.#credentials.save());
      // Baileys takes an update without `me` for a new name, and sends a presence that does not say "unavailable".
      if (isOpen && !me) void socket.sendPresenceUpdate("unavailable");
    });
    listener.attach(socket);
    return new Promise((closed) => {
      socket.ev.on("connection.update", ({ connection, receivedPendingNotifications, lastDisconnect }) => {
        if (connection === "close") {
          timers.forEach(clearTimeout);
          this.ready = undefined;
          const error = lastDisconnect?.error;
          closed(error && "output" in error ? error.output.statusCode : DisconnectReason.connectionClosed);
          return;
        }
        if (connection === "open") {
          isOpen = true;
          timers.push(setTimeout(catchUp, BACKLOG_PATIENCE));
          timers.push(setTimeout(() => this.hasWorked(), MINUTE));
        }
        hasBacklog ||= receivedPendingNotifications === true;
        if (isOpen && hasBacklog) catchUp();
      });
    });
  }
}
