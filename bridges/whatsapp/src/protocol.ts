// The JSON lines spoken with the daemon. docs/bridges.md describes them.

export interface Chat {
  chat: string;
  group: boolean;
  name?: string | undefined;
}

export interface Erasure {
  sha256: string;
  only_replies: boolean;
  at: string;
}

export type Order =
  | { type: "hello" | "listed"; listed?: Chat[] }
  | { type: "send"; request_id: string; chat: string; text: string }
  | { type: "query"; request_id: string }
  | { type: "ack"; id: string; chat: string }
  | { type: "forget"; handles: Erasure[] }
  | { type: "recent" };

export type Kind =
  "text" | "image" | "sticker" | "voice" | "video" | "file" | "card" | "other" | "unreadable" | "notice" | "reaction";

/** The reasons after which only `understudy link whatsapp` starts the connection again. */
export type Stop = "logged-out" | "replaced" | "refused";
export type Reason = Stop | "reconnecting" | "outdated" | "in-use" | "storage" | "broken";

export interface Offer {
  type: "message";
  id: string;
  chat: string;
  kind: Kind;
  text: string;
  at: string;
  from_me: boolean;
  sender?: string | undefined;
  quote?: string | undefined;
  revises?: string | undefined;
  deleted?: boolean | undefined;
  attachments?: { path: string | undefined; mime: string }[] | undefined;
}

export type Report =
  | { type: "hello"; understands: Order["type"][] }
  | { type: "health"; connected: boolean; reason?: Reason | "bad-handle"; remedy?: string }
  | { type: "result"; request_id: string; status: "sent" | "failed" | "unknown"; id?: string; ask_again?: boolean }
  | { type: "recent"; chats: Chat[] }
  | { type: "forgotten" }
  | Offer;

/** Half a surrogate pair is no JSON to the daemon, and a trip through UTF-8 mends it. */
export function print(line: object): void {
  const mend = (_: string, value: unknown) => (typeof value === "string" ? Buffer.from(value).toString() : value);
  process.stdout.write(`${JSON.stringify(line, mend)}\n`);
}

export const report: (line: Report) => void = print;

export function reportDown(reason: Reason): void {
  const linkMendsIt = ["logged-out", "replaced", "refused", "outdated", "broken"].includes(reason);
  report({ type: "health", connected: false, reason, ...(linkMendsIt && { remedy: "understudy link whatsapp" }) });
}
