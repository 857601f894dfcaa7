import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import type { BinaryNode } from "baileys";
import { eventually, GROUP, LIN, LINS_HANDLE, LISTED, SAM, Scene, STRANGER } from "./daemon.js";
import { LocalServer, lidOf, OWNER } from "./server.js";

const GARBLED: BinaryNode[] = [{ tag: "enc", attrs: { v: "2", type: "msg" }, content: Buffer.from("not a message") }];

describe("receiving", { concurrency: 3 }, () => {
  it("reports what could not be decrypted, and still takes it when it comes again", async (test) => {
    const scene = await Scene.begin(test);
    const [server, first] = [scene.server, await scene.connect()];
    const [lost, late] = [server.deliver({ from: LIN }, GARBLED), server.deliver({ from: LIN }, GARBLED)];
    await eventually("the refusals", () => server.unconfirmed === 0);
    await first.kill();
    server.deliver({ from: LIN, id: late }, "second try");
    const bridge = await scene.connect();
    assert.equal((await bridge.take()).text, "second try");
    const report = await bridge.take();
    assert.deepEqual([report.kind, report.chat], ["unreadable", LINS_HANDLE]);
    server.deliver({ from: LIN, id: lost }, "much later");
    const offer = await bridge.take();
    assert.deepEqual([offer.text, offer.id === report.id], ["much later", false]);
  });

  it("has a message on disk by its receipt, and offers it until it is acknowledged", async (test) => {
    const scene = await Scene.begin(test);
    const { server } = scene;
    // The first of a backlog is the one that Baileys holds back longest.
    const id = server.deliver({ from: LIN }, "the first one");
    const killed = scene.start();
    await new Promise((done) => {
      server.onReceipt = () => done(killed.kill());
    });
    assert.deepEqual([server.unconfirmed, scene.holds("the first one")], [0, true]);
    const bridge = await scene.connect();
    assert.deepEqual(
      bridge.lines.map((line) => line.type),
      ["hello", "message", "health"],
    );
    assert.equal((await bridge.take()).text, "the first one");
    await eventually("its removal", () => !scene.holds("the first one"));

    server.onReceipt = () => server.drop();
    server.deliver({ from: LIN, id }, "the first one");
    server.deliver({ from: LIN }, "second");
    assert.equal((await bridge.take()).text, "second");
    for (const path of [scene.state, ...scene.files()]) {
      assert.equal((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077, 0, path);
    }
  });

  it("leaves a message with the server while it cannot be stored", async (test) => {
    const scene = await Scene.begin(test);
    const [bridge, spool] = [await scene.connect(), join(scene.state, "spool")];
    rmSync(spool, { recursive: true });
    writeFileSync(spool, "");
    scene.server.deliver({ from: LIN }, "kept");
    assert.deepEqual([await bridge.health(), scene.server.unconfirmed], ["storage", 1]);
    await bridge.kill();
    rmSync(spool);
    assert.equal((await scene.start().take()).text, "kept");
  });

  it("makes one chat of a number and its LID, however late it learns that they are one", async (test) => {
    const scene = await Scene.begin(test);
    const { server } = scene;
    server.givesLids = false;
    const bridge = await scene.connect([...LISTED, { chat: "+15550000002", group: false }]);
    server.deliver({ from: lidOf(LIN) }, "before anyone knew");
    server.deliver({ from: lidOf(SAM) }, "from sam");
    server.deliver({ from: lidOf(STRANGER) }, "from a stranger");
    await eventually("the receipts", () => server.unconfirmed === 0);
    assert.ok(!["before anyone knew", "from sam", "from a stranger"].some((words) => scene.holds(words)));

    server.deliver({ from: lidOf(LIN).replace("@", ":3@"), sender_pn: LIN }, "with both");
    server.deliver({ from: LIN }, "by number");
    // This envelope gives the owner's own number as the other address.
    server.deliver({ from: lidOf(OWNER), recipient: lidOf(LIN), sender_pn: OWNER }, "by the owner");
    server.deliver({ from: lidOf(LIN) }, "by LID");
    server.deliver({ from: "1700000000@broadcast", participant: LIN }, "to a list");
    for (const text of ["before anyone knew", "with both", "by number", "by the owner", "by LID", "to a list"]) {
      const offer = await bridge.take();
      assert.deepEqual([offer.chat, offer.text, offer.from_me], [LINS_HANDLE, text, text === "by the owner"]);
    }
    server.givesLids = true;
    server.drop();
    const offer = await bridge.take();
    assert.deepEqual([offer.chat, offer.text], ["+15550000002", "from sam"]);
    await eventually("the stranger's envelope to go", () => scene.files("spool").length === 0);
  });

  it("keeps and fetches nothing of unlisted people, status updates or view-once media", async (test) => {
    const scene = await Scene.begin(test);
    const [server, bridge] = [scene.server, await scene.connect()];
    const imageMessage = { ...(await server.upload(randomBytes(50), "image")), caption: "for lin only" };
    server.deliver({ from: STRANGER, notify: "Kim" }, { imageMessage });
    server.deliver({ from: "120363000000000002@g.us", participant: LIN }, "for lin only");
    server.deliver({ from: "status@broadcast", participant: LIN }, { imageMessage });
    server.deliver({ from: "120363000000000003@newsletter" }, "for lin only");
    server.deliver({ from: LIN }, { viewOnceMessageV2: { message: { imageMessage } } });
    server.deliver({ from: LIN }, [{ tag: "unavailable", attrs: { type: "view_once" } }]);
    server.deliver({ from: LIN }, [{ tag: "unavailable", attrs: { type: "view_once_unavailable_fanout" } }]);
    for (const _ of [1, 2, 3]) {
      const { kind, text, attachments } = await bridge.next("message");
      assert.deepEqual([kind, text, attachments], ["other", "A view-once message, which is not opened", undefined]);
    }
    await eventually("the receipts", () => server.unconfirmed === 0);
    assert.deepEqual([scene.holds("for lin only"), server.fetched], [false, []]);

    bridge.tell({ type: "listed", listed: [{ chat: "+15550000003", group: false }] });
    await eventually("the unlisted chat's messages to go", () => scene.files("spool").length === 0);
    server.deliver({ from: STRANGER }, "listed now");
    assert.equal((await bridge.take()).text, "listed now");
    bridge.tell({ type: "recent" });
    const { chats } = await bridge.next("recent");
    assert.deepEqual(chats.map(({ chat, group, name }) => [chat, group, name]).sort(), [
      ["+15550000003", false, "Kim"],
      ["+8613800000000", false, undefined],
      ["120363000000000002@g.us", true, undefined],
    ]);
  });

  it("takes nothing before it has the list, and says when a handle on it is wrong", async (test) => {
    const scene = await Scene.begin(test);
    scene.server.deliver({ from: LIN }, "waiting");
    const bridge = await scene.connect(null);
    assert.equal(scene.server.unconfirmed, 1);
    bridge.tell({ type: "listed", listed: LISTED });
    assert.equal((await bridge.take()).text, "waiting");
    assert.deepEqual([await bridge.health(), await bridge.health()], ["reconnecting", "connected"]);

    bridge.tell({ type: "listed", listed: [{ chat: GROUP, group: false }] });
    assert.deepEqual(await bridge.next("health"), { type: "health", connected: true, reason: "bad-handle" });
    assert.equal((await bridge.send("1", GROUP)).status, "failed");
  });

  it("hands over pictures and voice in order, and only what is whole and from WhatsApp", async (test) => {
    const [scene, elsewhere] = [await Scene.begin(test), await LocalServer.start()];
    test.after(() => elsewhere.close());
    const [server, bridge, bytes] = [scene.server, await scene.connect(), randomBytes(300_000)];
    const picture = await server.upload(bytes, "image");
    server.deliver({ from: LIN }, { imageMessage: { ...picture, caption: "look" } });
    server.deliver({ from: LIN }, "what is it?");
    const offer = await bridge.next("message");
    const path = offer.attachments?.[0]?.path ?? "";
    assert.deepEqual([offer.kind, offer.text, readFileSync(path)], ["image", "look", bytes]);
    bridge.tell({ type: "ack", id: offer.id, chat: offer.chat });
    assert.equal((await bridge.take()).text, "what is it?");
    await eventually("the file to go", () => !existsSync(path));

    const audio = { contentBase64: bytes.toString("base64"), mimeType: "audio/ogg; codecs=opus", ptt: true };
    await server.deliverByCrabline({ chatJid: LIN, senderJid: LIN, audio });
    const voice = await bridge.next("message");
    assert.deepEqual([voice.kind, readFileSync(voice.attachments?.[0]?.path ?? "")], ["voice", bytes]);

    for (const imageMessage of [
      await elsewhere.upload(bytes, "image"),
      { ...picture, url: `${picture.url}-gone` },
      { ...picture, mediaKey: randomBytes(32) },
      { ...picture, fileLength: 2 ** 40 },
    ]) {
      server.deliver({ from: LIN }, { imageMessage });
      assert.deepEqual((await bridge.take()).attachments, [{ mime: "image/png" }]);
    }
    assert.deepEqual(elsewhere.fetched, []);
  });

  it("lets nobody in a group speak, edit or delete as another", async (test) => {
    const scene = await Scene.begin(test);
    const { server } = scene;
    const [lin, sam] = [LIN, lidOf(SAM)].map((participant) => ({ from: GROUP, participant, notify: "+8613800000000" }));
    const id = server.deliver({ ...lin }, "lin's words");
    server.deliver({ ...sam, id }, "sam's words");
    const bridge = await scene.connect();
    const [first, second] = [await bridge.take(), await bridge.take()];
    assert.deepEqual([first.sender, first.text], ["+8613800000000", "lin's words"]);
    assert.deepEqual([second.sender, second.text], [lidOf(SAM), "sam's words"]);
    assert.notEqual(first.id, second.id);

    const edit = { type: 14, key: { id, fromMe: true }, editedMessage: { conversation: "changed" } };
    server.deliver({ ...sam }, { editedMessage: { message: { protocolMessage: edit } } });
    const edited = await bridge.take();
    assert.deepEqual([edited.revises, edited.text], [second.id, "changed"]);
    server.deliver({ ...lin, participant: lidOf(LIN) }, { protocolMessage: { type: 0, key: { id, fromMe: true } } });
    const deleted = await bridge.take();
    assert.deepEqual([deleted.revises, deleted.deleted], [first.id, true]);

    const mentionedJid = [lidOf(OWNER), lidOf(LIN)];
    const contextInfo = { mentionedJid, quotedMessage: { conversation: "at ten?" } };
    server.deliver({ ...sam }, { extendedTextMessage: { text: "@915550000001 ask @98613800000000", contextInfo } });
    const tagged = await bridge.take();
    assert.deepEqual([tagged.text, tagged.quote], ["@+15550000001 ask @+8613800000000", "at ten?"]);
  });
});
