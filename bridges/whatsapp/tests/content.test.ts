import assert from "node:assert/strict";
import { it } from "node:test";
import { proto } from "baileys";
import { read, VIEW_ONCE } from "../src/content.js";
import { jidOf } from "../src/directory.js";

/** Through the wire format, so that absent fields are as Baileys gives them. */
function said(content: proto.IMessage, participant = "") {
  const message = proto.Message.decode(proto.Message.encode(content).finish());
  return read({ key: { participant }, message }, (jid) => jid);
}

function summary(content: proto.IMessage, participant = ""): string {
  const found = said(content, participant);
  return typeof found === "string" ? found : `${found.kind}: ${found.text}`;
}

it("names each kind of message", () => {
  const documentMessage = { fileName: "a.pdf", caption: "sign this" };
  const cases: [proto.IMessage, string][] = [
    [{ ephemeralMessage: { message: { extendedTextMessage: { text: "hi" } } } }, "text: hi"],
    [{ senderKeyDistributionMessage: { groupId: "g" }, conversation: "hi" }, "text: hi"],
    [{ documentWithCaptionMessage: { message: { documentMessage } } }, "file: a.pdf\nsign this"],
    [{ associatedChildMessage: { message: { imageMessage: { caption: "1 of 3" } } } }, "image: 1 of 3"],
    [{ ptvMessage: {} }, "video: "],
    [{ lottieStickerMessage: { message: { stickerMessage: {} } } }, "sticker: "],
    [{ locationMessage: { name: "Café" } }, "card: A location\nCafé"],
    [{ contactMessage: { displayName: "Kim" } }, "card: A contact\nKim"],
    [{ pollCreationMessageV3: { name: "When?", options: [{ optionName: "Sat" }] } }, "card: A poll\nWhen?\nSat"],
    [{ reactionMessage: { text: "👍" } }, "reaction: 👍"],
    [{ secretEncryptedMessage: {} }, "notice: An earlier message was edited, and the new text cannot be read"],
    [{ requestPaymentMessage: {} }, "other: "],
    [{ reactionMessage: { text: "" } }, "silent"],
    [{ groupStatusMessageV2: { message: { conversation: "my day" } } }, "silent"],
    [{ protocolMessage: { type: 3, key: { id: "1" }, ephemeralExpiration: 86400 } }, "silent"],
    [{ senderKeyDistributionMessage: { groupId: "g" }, messageContextInfo: {} }, "empty"],
  ];
  for (const [content, expected] of cases) assert.equal(summary(content), expected);
  const ofAnother = { protocolMessage: { type: 0, key: { id: "1", fromMe: false } } };
  assert.equal(summary(ofAnother, "7@lid"), "notice: A request to delete another member's message");
});

it("opens no view-once message, however it is wrapped or quoted", () => {
  const imageMessage = { caption: "secret", url: "somewhere" };
  for (const hidden of [
    { viewOnceMessage: { message: { imageMessage } } },
    { ephemeralMessage: { message: { viewOnceMessageV2: { message: { imageMessage } } } } },
    { viewOnceMessageV2Extension: { message: { audioMessage: {} } } },
    { imageMessage: { ...imageMessage, viewOnce: true } },
  ]) {
    assert.deepEqual(said(hidden), VIEW_ONCE);
    const reply = said({ extendedTextMessage: { text: "nice", contextInfo: { quotedMessage: hidden } } });
    assert.equal(JSON.stringify(reply), '{"kind":"text","text":"nice"}');
  }
});

it("keeps the longest message within a line of the protocol", () => {
  const text = "\u0001".repeat(2_000_000);
  const long = said({ extendedTextMessage: { text, contextInfo: { quotedMessage: { conversation: text } } } });
  assert.ok(JSON.stringify(long).length < 1_000_000);
});

it("reads whatever a damaged message decodes to", () => {
  const imageMessage = { caption: "a", mimetype: "image/png", mediaKey: Buffer.from("key"), fileLength: 9 };
  const contextInfo = { mentionedJid: ["77@lid", "1:2@s.whatsapp.net"], quotedMessage: { imageMessage } };
  const tagged = { extendedTextMessage: { text: "hi @77", contextInfo } };
  const seeds = [
    tagged,
    { ephemeralMessage: { message: { viewOnceMessageV2: { message: { imageMessage } } } } },
    { documentWithCaptionMessage: { message: { imageMessage: { ...imageMessage, contextInfo } } } },
    { protocolMessage: { type: 14, key: { id: "1" }, editedMessage: tagged } },
    { pollCreationMessageV3: { name: "When?", options: [{ optionName: "Sat" }] } },
    { contactsArrayMessage: { contacts: [{ displayName: "Kim" }], contextInfo } },
  ].map((content) => proto.Message.encode(content).finish());
  let state = 1;
  const below = (limit: number) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const kinds = new Set<string>();
  for (let round = 0; round < 10_000; round++) {
    // Two messages in a row decode as one that has the fields of both.
    const bytes = Buffer.concat(seeds.filter(() => below(3) === 0));
    for (let left = below(3); left >= 0 && bytes.length > 0; left--) bytes[below(bytes.length)] = below(256);
    let message: proto.IMessage;
    try {
      message = proto.Message.decode(bytes);
    } catch {
      continue;
    }
    const found = read({ key: {}, message }, (jid) => `+${jid}`);
    kinds.add(typeof found === "string" ? found : found.kind);
    if (typeof found === "string") continue;
    assert.equal(typeof found.text, "string", bytes.toString("hex"));
    assert.ok(!found.media || found.kind === "image" || found.kind === "voice", bytes.toString("hex"));
  }
  for (const kind of ["text", "image", "card", "other", "silent", "empty"]) assert.ok(kinds.has(kind), kind);
});

it("reads a handle as it is typed", () => {
  for (const typed of [
    "+86 138 0000 0000",
    "\u202a+86 138‑0000‑0000\u202c",
    "＋８６ (138) 0000.0000",
    "8613800000000",
  ]) {
    assert.equal(jidOf(typed), "8613800000000@s.whatsapp.net");
  }
  assert.equal(jidOf("+44 (0)20 7946 0000"), "442079460000@s.whatsapp.net");
  for (const whole of ["77@lid", "15550000002-1600000000@g.us"]) assert.equal(jidOf(whole), whole);
  for (const wrong of ["", "Lin", "020 7946 0000", "status@broadcast"]) assert.equal(jidOf(wrong), undefined);
});
