// The login and its keys. Baileys' own store writes in place, where a crash leaves half a file and so no login.

import { type AuthenticationCreds, initAuthCreds, proto, type SignalDataSet, type SignalKeyStore } from "baileys";
import type { Stop } from "./protocol.js";
import { Shelf } from "./shelf.js";

const LOGIN = "login";
const STOP = "stop";
const ADDRESSES = "lid-mapping";
/** A flush takes tens of milliseconds on a Mac, and pairing writes 800 spare keys against a deadline. */
const MOST_FLUSHED = 32;

export class Credentials {
  readonly #shelf = new Shelf<unknown>("credentials");
  readonly #addresses = new Map<string, string | undefined>();
  login = (this.#shelf.read(LOGIN) as AuthenticationCreds | undefined) ?? initAuthCreds();
  /** Baileys has learnt which LID goes with a phone number. */
  onAddresses = () => {};

  readonly keys: SignalKeyStore = {
    get: (type, ids) => {
      const read = (id: string) => {
        const value = this.#shelf.read(`${type}-${id}`);
        return value && type === "app-state-sync-key" ? proto.Message.AppStateSyncKeyData.fromObject(value) : value;
      };
      return Object.fromEntries(ids.map((id) => [id, read(id)])) as never;
    },
    set: (data) => this.#store(data),
  };

  /** Why the connection must stay down, if it must. */
  get stop(): Stop | undefined {
    return (this.#shelf.read(STOP) as Stop | undefined) ?? (this.login.me ? undefined : "logged-out");
  }

  set stop(reason: Stop | undefined) {
    if (reason) this.#shelf.write(STOP, reason);
    else this.#shelf.remove(STOP);
  }

  save(): void {
    this.#shelf.write(LOGIN, this.login);
  }

  erase(): void {
    // The login goes first, so that a crash cannot leave it with half its keys.
    this.#shelf.remove(LOGIN);
    this.#shelf.clear();
    this.#addresses.clear();
    this.login = initAuthCreds();
  }

  /** Both take and give only digits. They read what Baileys' own, asynchronous, `lidMapping` has stored. */
  lidOf(phone: string): string | undefined {
    return this.#address(phone);
  }

  phoneOf(lid: string): string | undefined {
    const phone = this.#address(`${lid}_reverse`);
    // A number that has passed to someone else has another LID.
    return phone && this.lidOf(phone) === lid ? phone : undefined;
  }

  #address(id: string): string | undefined {
    if (!this.#addresses.has(id)) this.#addresses.set(id, this.#shelf.read(`${ADDRESSES}-${id}`) as string | undefined);
    return this.#addresses.get(id);
  }

  #store(data: SignalDataSet): void {
    for (const [type, values] of Object.entries(data)) {
      const entries = Object.entries(values);
      for (const [id, value] of entries) {
        if (value) this.#shelf.write(`${type}-${id}`, value, entries.length <= MOST_FLUSHED);
        else this.#shelf.remove(`${type}-${id}`);
      }
    }
    if (data[ADDRESSES]) {
      this.#addresses.clear();
      this.onAddresses();
    }
  }
}
