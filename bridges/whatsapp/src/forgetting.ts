// The owner's `forget`. The daemon repeats every erasure at each start, and each is made once.

import { createHash } from "node:crypto";
import type { Directory } from "./directory.js";
import type { Party } from "./origin.js";
import type { Erasure } from "./protocol.js";
import { Shelf } from "./shelf.js";

/** Something that keeps words or names. */
export interface Keeper {
  forget(isMeant: (party: Party) => boolean, before: number): void;
}

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

export class Forgetting {
  readonly #made = new Shelf<true>("forgotten");
  readonly #directory: Directory;
  readonly #replies: Keeper;
  readonly #others: Keeper[];

  constructor(directory: Directory, replies: Keeper, others: Keeper[]) {
    [this.#directory, this.#replies, this.#others] = [directory, replies, others];
  }

  erase(erasures: Erasure[]): void {
    for (const erasure of erasures) {
      const name = sha256(`${erasure.sha256} ${erasure.only_replies} ${erasure.at}`);
      if (this.#made.has(name)) continue;
      const isMeant = (party: Party) => this.#directory.spellingsOf(party).map(sha256).includes(erasure.sha256);
      // The daemon's time is cut to a millisecond, and a file's is not.
      const before = Date.parse(erasure.at) + 1;
      for (const keeper of [this.#replies, ...(erasure.only_replies ? [] : this.#others)]) {
        keeper.forget(isMeant, before);
      }
      this.#made.write(name, true);
    }
  }
}
