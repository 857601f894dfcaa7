// The bridge, once it has its folder to itself.

import type { WASocket } from "baileys";
import { Connection } from "./connection.js";
import { Credentials } from "./credentials.js";
import { Directory } from "./directory.js";
import { Forgetting } from "./forgetting.js";
import { Inbox } from "./inbox.js";
import { listen } from "./listening.js";
import { Outbox } from "./outbox.js";
import { type Order, type Reason, report, reportDown } from "./protocol.js";
import { Recent } from "./recent.js";
import type { Service } from "./service.js";
import { HOUR, SECOND, until } from "./time.js";

/** How long what was waiting may take to be offered, before the daemon is told that it can send. */
const BACKLOG_PATIENCE = 5 * SECOND;

export class Bridge {
  readonly #credentials = new Credentials();
  readonly #directory = new Directory(this.#credentials);
  readonly #recent = new Recent(this.#directory);
  readonly #connection: Connection;
  readonly #inbox: Inbox;
  readonly #outbox: Outbox;
  readonly #forgetting: Forgetting;
  #health: Reason | "connected" | undefined;

  constructor(service: Service) {
    this.#connection = new Connection(service, this.#credentials);
    this.#inbox = new Inbox(this.#directory, service, (write) => this.#connection.storing(write));
    this.#outbox = new Outbox(this.#connection, this.#directory);
    this.#forgetting = new Forgetting(this.#directory, this.#outbox, [this.#inbox, this.#recent]);
    this.#credentials.onAddresses = () => this.#inbox.review();
  }

  async obey(order: Order): Promise<void> {
    switch (order.type) {
      case "hello":
      case "listed":
        if (!order.listed) return;
        // What was left with the server comes again only on a new connection.
        if (!this.#directory.hasList && this.#connection.drop("reconnecting")) this.#setHealth("reconnecting");
        this.#directory.list(order.listed);
        if (this.#health === "connected") this.#reportConnected();
        this.#connection.storing(() => this.#inbox.offerAll());
        return this.#learnLids();
      case "send":
        return this.#outbox.send(order.request_id, order.chat, order.text);
      case "query":
        return this.#outbox.answer(order.request_id);
      case "ack":
        return void this.#connection.storing(() => this.#inbox.acknowledge(order.id, order.chat));
      case "forget":
        // If the disk refuses, the bridge ends, and is told again at its next start.
        this.#forgetting.erase(order.handles);
        return report({ type: "forgotten" });
      case "recent":
        return report({ type: "recent", chats: await this.#recent.list(this.#connection.ready) });
    }
  }

  /** It returns when the login has ended. Orders are still answered after that. */
  async connect(): Promise<void> {
    // Not at the start: after a long time off, the daemon may yet ask about an old send.
    setInterval(() => {
      for (const part of [this.#inbox, this.#outbox]) this.#connection.storing(() => part.tidy());
      void this.#learnLids();
    }, HOUR);
    const stop = this.#credentials.stop ?? (await this.#run());
    this.#setHealth(stop);
    this.#connection.storing(() => {
      this.#credentials.stop = stop;
    });
  }

  #run() {
    const [connection, directory, inbox, outbox] = [this.#connection, this.#directory, this.#inbox, this.#outbox];
    return connection.run({
      attach: (socket) => {
        listen(socket, { connection, directory, inbox, outbox, recent: this.#recent });
        outbox.attach(socket);
        this.#recent.attach(socket);
      },
      caughtUp: (socket) => void this.#catchUp(socket),
      dropped: (reason) => this.#setHealth(reason),
      getMessage: async (key) => outbox.messageFor(key),
    });
  }

  async #catchUp(socket: WASocket): Promise<void> {
    let hasAsked = false;
    void this.#learnLids().then(() => {
      hasAsked = true;
    });
    await until(() => hasAsked && this.#inbox.isSettled, BACKLOG_PATIENCE);
    if (this.#connection.ready === socket) this.#setHealth("connected");
  }

  async #learnLids(): Promise<void> {
    const socket = this.#connection.ready;
    if (socket) await this.#directory.learnLids(socket).catch(() => {});
  }

  #setHealth(health: Reason | "connected"): void {
    if (health === this.#health) return;
    this.#health = health;
    this.#inbox.isConnected = health === "connected";
    if (health === "connected") this.#reportConnected();
    else reportDown(health);
  }

  #reportConnected(): void {
    report({ type: "health", connected: true, ...(this.#directory.hasBadHandle && { reason: "bad-handle" }) });
  }
}
