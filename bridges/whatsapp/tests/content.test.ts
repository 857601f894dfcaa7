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
