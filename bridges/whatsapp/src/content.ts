// What a WhatsApp message says, in the daemon's terms.

import { jidDecode, jidNormalizedUser, proto, toNumber, type WAMessage, WAMessageStubType } from "baileys";
import type { Media } from "./media.js";
import type { Kind } from "./protocol.js";

type Content = proto.IMessage;

/** The daemon keeps no more, and refuses a line over a megabyte. */
const MOST_CHARACTERS = 20_000;
const MOST_WRAPPERS = 8;

export interface Said {
  kind: Kind;
  text: string;
  quote?: string | undefined;
  media?: Media | undefined;
  /** WhatsApp's id of the message that this edits or deletes. */
  revises?: string | undefined;
  deleted?: boolean | undefined;
  /** After how many seconds the chat's messages disappear. */
  expiration?: number | undefined;
}

/** How the text is to name someone who is tagged in it. */
export type Speller = (jid: string) => string;

export const VIEW_ONCE: Said = { kind: "other", text: "A view-once message, which is not opened" };

const VIEW_ONCE_WRAPPERS = ["viewOnceMessage", "viewOnceMessageV2", "viewOnceMessageV2Extension"] as const;
const WRAPPERS = [
  "ephemeralMessage",
  "documentWithCaptionMessage",
  "editedMessage",
  "associatedChildMessage",
  "groupMentionedMessage",
  "botInvokeMessage",
  "botForwardedMessage",
  "lottieStickerMessage",
  "pollCreationMessageV4",
] as const;
/** Status updates, and what a phone shows as no message of its own. */
const SILENT = [
  "groupStatusMessage",
  "groupStatusMessageV2",
  "groupStatusMentionMessage",
  "statusMentionMessage",
  "statusNotificationMessage",
  "albumMessage",
  "pollUpdateMessage",
  "encReactionMessage",
  "encEventResponseMessage",
  "keepInChatMessage",
  "pinInChatMessage",
  "stickerSyncRmrMessage",
  "limitSharingMessage",
  "messageHistoryBundle",
  "messageHistoryNotice",
] as const;
/** These travel beside a message. */
const KEYS = ["messageContextInfo", "senderKeyDistributionMessage", "fastRatchetKeySenderKeyDistributionMessage"];
const MISSED_CALLS: unknown[] = [WAMessageStubType.CALL_MISSED_VOICE, WAMessageStubType.CALL_MISSED_VIDEO];

const notice = (text: string): Said => ({ kind: "notice", text });
const lines = (...parts: (string | null | undefined)[]) => parts.filter(Boolean).join("\n");

/** "silent" is a message that says nothing, and "empty" is none at all, as when it could not be decrypted. */
export function read({ key, message, messageStubType }: WAMessage, spell: Speller): Said | "silent" | "empty" {
  if (key.isViewOnce) return VIEW_ONCE;
  if (MISSED_CALLS.includes(messageStubType)) return notice("A missed call");
  const content = unwrap(message);
  if (content === "view-once") return VIEW_ONCE;
  const parts = Object.entries(content).filter(([name, part]) => part != null && !KEYS.includes(name));
  if (parts.length === 0) return "empty";
  if (SILENT.some((name) => content[name])) return "silent";
  if (content.protocolMessage) return readRevision(content.protocolMessage, Boolean(key.participant), spell);
  if (content.reactionMessage && !content.reactionMessage.text) return "silent";

  const contexts = parts.map(([, part]) => (part as { contextInfo?: proto.IContextInfo | null }).contextInfo);
  const [said, context] = [describe(content), contexts.find(Boolean)];
  const quoted = unwrap(context?.quotedMessage);
  return {
    ...said,
    text: withNames(said.text.slice(0, MOST_CHARACTERS * 2), context?.mentionedJid ?? [], spell),
    quote: (quoted !== "view-once" && describe(quoted).text.slice(0, MOST_CHARACTERS * 2)) || undefined,
    expiration: context?.expiration || undefined,
  };
}

function unwrap(wrapped: Content | null | undefined): Content | "view-once" {
  let content = wrapped ?? {};
  for (let depth = 0; depth < MOST_WRAPPERS; depth++) {
    const outer = content;
    const media = [outer.imageMessage, outer.videoMessage, outer.audioMessage, outer.ptvMessage];
    const isMarked = [...media, outer.extendedTextMessage].some((part) => part?.viewOnce);
    if (isMarked || VIEW_ONCE_WRAPPERS.some((name) => outer[name])) return "view-once";
    const inner = WRAPPERS.map((name) => outer[name]?.message).find(Boolean);
    if (!inner) break;
    content = inner;
  }
  return content;
}

function readRevision(order: proto.Message.IProtocolMessage, inGroup: boolean, spell: Speller): Said | "silent" {
  const [{ REVOKE, MESSAGE_EDIT }, revises] = [proto.Message.ProtocolMessage.Type, order.key?.id];
  if (revises && order.type === REVOKE) {
    // That the sender is an admin is not ours to know, so the other's message stands.
    if (inGroup && !order.key?.fromMe) return notice("A request to delete another member's message");
    return { kind: "text", text: "", revises, deleted: true };
  }
  if (!revises || order.type !== MESSAGE_EDIT) return "silent";
  const edited = read({ key: {}, message: order.editedMessage ?? null }, spell);
  return typeof edited === "string" ? "silent" : { kind: "text", text: edited.text, revises };
}

function describe(content: Content): Said {
  const { imageMessage: image, audioMessage: audio, documentMessage: file } = content;
  const text = content.conversation || content.extendedTextMessage?.text;
  const video = content.videoMessage ?? content.ptvMessage;
  const place = content.locationMessage;
  const contacts = content.contactsArrayMessage?.contacts ?? (content.contactMessage && [content.contactMessage]);
  const poll =
    content.pollCreationMessage ??
    content.pollCreationMessageV2 ??
    content.pollCreationMessageV3 ??
    content.pollCreationMessageV5;
  const chosen =
    content.buttonsResponseMessage?.selectedDisplayText ??
    content.templateButtonReplyMessage?.selectedDisplayText ??
    content.listResponseMessage?.title;
  const card = (...parts: (string | null | undefined)[]): Said => ({ kind: "card", text: lines(...parts) });

  if (text) return { kind: "text", text };
  if (chosen) return { kind: "text", text: chosen };
  if (image) return { kind: "image", text: image.caption ?? "", media: mediaOf(image, "image") };
  if (audio) return { kind: "voice", text: "", media: mediaOf(audio, "audio") };
  if (video) return { kind: "video", text: video.caption ?? "" };
  if (file) return { kind: "file", text: lines(file.fileName, file.caption) };
  if (content.stickerMessage) return { kind: "sticker", text: "" };
  if (content.reactionMessage) return { kind: "reaction", text: content.reactionMessage.text ?? "" };
  if (content.secretEncryptedMessage) return notice("An earlier message was edited, and the new text cannot be read");
  if (content.call || content.callLogMesssage) return notice("A call");
  if (place) return card("A location", place.name, place.address, place.comment);
  if (content.liveLocationMessage) return card("A live location", content.liveLocationMessage.caption);
  if (contacts) return card("A contact", ...contacts.map((contact) => contact.displayName));
  if (poll) return card("A poll", poll.name, ...(poll.options ?? []).map((option) => option.optionName));
  if (content.eventMessage) return card("An event", content.eventMessage.name, content.eventMessage.description);
  if (content.groupInviteMessage) return card("An invitation to a group", content.groupInviteMessage.groupName);
  return { kind: "other", text: "" };
}

function mediaOf(part: proto.Message.IImageMessage | proto.Message.IAudioMessage, type: Media["type"]): Media {
  return {
    type,
    url: part.url || undefined,
    directPath: part.directPath || undefined,
    key: Buffer.from(part.mediaKey ?? []).toString("base64"),
    bytes: toNumber(part.fileLength),
    mime: (part.mimetype ?? "").slice(0, 100),
  };
}

/** A tag travels as `@` and the digits of an address, which for a LID mean nothing to anyone. */
function withNames(text: string, tagged: string[], spell: Speller): string {
  const jids = new Map(tagged.map((jid) => [jidDecode(jid)?.user, jidNormalizedUser(jid)]));
  return text.replace(/@(\d+)/g, (tag, digits: string) => {
    const jid = jids.get(digits);
    const name = jid && spell(jid);
    return name?.startsWith("+") ? `@${name}` : tag;
  });
}
