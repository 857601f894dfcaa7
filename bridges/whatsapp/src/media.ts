// Fetches a picture or a voice message. Baileys' own download goes wherever the sender points it, has no deadline,
// and does not check what it gets.

import { createDecipheriv, createHmac, timingSafeEqual } from "node:crypto";
import { getMediaKeys, getUrlFromDirectPath } from "baileys";
import type { Service } from "./service.js";

/** The daemon opens nothing larger. */
const MOST_BYTES = 100 << 20;
const MAC_BYTES = 10;

export interface Media {
  type: "image" | "audio";
  url?: string | undefined;
  directPath?: string | undefined;
  key: string;
  /** As the sender claims. */
  bytes: number;
  mime: string;
}

/** Trying again would not help. */
export class Unfit extends Error {}

export async function download(media: Media, service: Service, signal: AbortSignal): Promise<Buffer> {
  const addresses = [media.url, media.directPath && getUrlFromDirectPath(media.directPath)];
  const address = addresses.find((url) => url && URL.canParse(url) && service.hasMediaAt(new URL(url)));
  if (!address || !media.key || media.bytes > MOST_BYTES) throw new Unfit();
  const response = await fetch(address, { signal, redirect: "error", headers: { Origin: "https://web.whatsapp.com" } });
  if (!response.ok || !response.body) throw response.status >= 500 ? new Error() : new Unfit();
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body as AsyncIterable<Uint8Array>) {
    length += chunk.length;
    if (length > MOST_BYTES) throw new Unfit();
    chunks.push(chunk);
  }
  const whole = Buffer.concat(chunks);
  const [body, mac] = [whole.subarray(0, -MAC_BYTES), whole.subarray(-MAC_BYTES)];
  const { iv, cipherKey, macKey } = await getMediaKeys(media.key, media.type);
  const expected = macKey && createHmac("sha256", macKey).update(iv).update(body).digest().subarray(0, MAC_BYTES);
  if (mac.length !== expected?.length || !timingSafeEqual(mac, expected)) throw new Unfit();
  const decipher = createDecipheriv("aes-256-cbc", cipherKey, iv);
  return Buffer.concat([decipher.update(body), decipher.final()]);
}
