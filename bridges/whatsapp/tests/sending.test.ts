import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { eventually, GROUP, LIN, LINS_HANDLE, Scene, STRANGER } from "./daemon.js";

describe("sending", { concurrency: 3 }, () => {
  it("sends each request once, to a listed chat, also across a restart", async (test) => {
    const scene = await Scene.begin(test);
    const [server, first, text] = [scene.server, await scene.connect(), "周六见 😀 https://example.invalid/a"];
    const sent = await first.send("1", LINS_HANDLE, text);
    assert.deepEqual(server.received, [{ id: sent.id?.replace("me/", ""), to: LIN, text }]);
    assert.deepEqual([sent.status, await first.send("1")], ["sent", sent]);
    assert.equal((await first.send("2", GROUP)).status, "sent");
    assert.equal((await first.send("3", "+15550000003")).status, "failed");
    assert.equal((await first.query("4")).status, "failed");
    await first.kill();

    const second = await scene.connect();
    assert.deepEqual([await second.query("1"), await second.send("1")], [sent, sent]);
    assert.equal((await second.send("4")).status, "failed");
    assert.deepEqual(
      server.received.map(({ to }) => to),
      [LIN, GROUP],
    );
    // The owner's phone keeps notifying, and nothing is marked read.
    assert.equal(server.heard.findLast(({ tag }) => tag === "presence")?.attrs.type, "unavailable");
    assert.ok(!server.heard.some(({ attrs }) => attrs.type === "read" || attrs.type === "available"));
  });

  it("says `sent` only on the server's word", async (test) => {
    const scene = await Scene.begin(test);
    const [server, bridge] = [scene.server, await scene.connect()];
    const reconnected = async () => {
      assert.deepEqual([await bridge.health(), await bridge.health()], ["reconnecting", "connected"]);
    };
    server.sending = "refuse";
    assert.equal((await bridge.send("refused")).status, "failed");

    server.sending = "lose";
    const lost = await bridge.send("lost");
    assert.deepEqual([lost.status, lost.ask_again], ["unknown", true]);
    await reconnected();

    // The acceptance is lost, and the recipient's receipt stands in for it.
    server.sending = "cut";
    await bridge.send("cut");
    await reconnected();
    assert.deepEqual([(await bridge.query("cut")).status, (await bridge.send("lost")).status], ["sent", "unknown"]);
    assert.deepEqual([server.received.length, server.heard.filter(({ tag }) => tag === "message").length], [1, 3]);
  });

  it("encrypts a message again for its recipient after a restart, and for nobody else", async (test) => {
    const scene = await Scene.begin(test);
    const [server, first] = [scene.server, await scene.connect()];
    const id = (await first.send("1")).id?.replace("me/", "") ?? "";
    await first.kill();
    await scene.connect();
    const again = () => server.heard.filter(({ tag }) => tag === "message").slice(1);
    for (const from of [STRANGER, LIN]) {
      const retry = { tag: "retry", attrs: { id, count: "1", v: "1" } };
      server.queue({ tag: "receipt", attrs: { id, from, type: "retry" }, content: [retry] });
    }
    await eventually("the message", () => again().length > 0);
    assert.deepEqual(
      again().map(({ attrs }) => [attrs.id, attrs.to]),
      [[id, LIN]],
    );
  });
});
