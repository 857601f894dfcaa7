import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { backoff } from "../src/connection.js";
import { chooseService } from "../src/service.js";
import { eventually, LIN, Scene, startNode } from "./daemon.js";
import { TRESPASSED } from "./offline.js";

type Step =
  | { type: "code"; code: string; picture: string }
  | { type: "linked"; number: string; anew: boolean }
  | { type: "failed"; reason: string };

describe("connecting", { concurrency: 3 }, () => {
  it("comes back after each passing fault, and stays away once it is replaced", async (test) => {
    const scene = await Scene.begin(test);
    const [server, bridge] = [scene.server, await scene.connect()];
    for (const code of [515, 503, 500]) {
      await server.end(code);
      assert.deepEqual([await bridge.health(), await bridge.health()], ["reconnecting", "connected"]);
    }
    await server.end(440);
    const stopped = { type: "health", connected: false, reason: "replaced", remedy: "understudy link whatsapp" };
    assert.deepEqual(await bridge.next("health"), stopped);
    assert.equal((await bridge.send("1")).status, "failed");
    await bridge.kill();
    const restarted = scene.start();
    assert.deepEqual(await restarted.next("health"), stopped);
    await sleep(1500);
    assert.equal(server.logins, 4);

    const linked = await scene.pair<Step>().next("linked");
    assert.deepEqual([linked.anew, (await restarted.ended)[0]], [false, 0]);
    await scene.connect();
  });

  it("pairs by a code, keeps only the list of chats, and pairs anew after a logout", async (test) => {
    const scene = await Scene.begin(test, { loggedIn: false });
    const { server } = scene;
    assert.deepEqual([await scene.start().health(), server.logins], ["logged-out", 0]);
    const pair = async () => {
      const pairing = scene.pair<Step>();
      await server.scan((await pairing.next("code")).code);
      assert.deepEqual(await pairing.next("linked"), { type: "linked", number: "+15550000001", anew: true });
    };
    server.deliver({ from: LIN }, "while pairing");
    await pair();
    assert.deepEqual([scene.holds("words from last week"), scene.holds("Old Friend")], [false, true]);
    const bridge = await scene.connect();
    assert.equal((await bridge.take()).text, "while pairing");
    assert.equal((await bridge.send("1")).status, "sent");

    server.refusal = 401;
    server.drop();
    assert.deepEqual([await bridge.health(), await bridge.health()], ["reconnecting", "logged-out"]);
    await pair();
    assert.equal((await (await scene.connect()).query("1")).status, "sent");
  });

  it("says why it is refused, and why pairing failed", async (test) => {
    const scene = await Scene.begin(test, { loggedIn: false });
    const pairing = scene.pair<Step>();
    await pairing.next("code");
    scene.server.drop();
    assert.equal((await pairing.next("failed")).reason, "expired");

    scene.server.logIn(scene.state);
    scene.server.refusal = 405;
    const bridge = scene.start();
    assert.deepEqual([await bridge.health(), await bridge.health()], ["reconnecting", "outdated"]);
    scene.server.refusal = 403;
    assert.equal(await bridge.health(), "refused");
    assert.equal((await scene.pair<Step>().next("failed")).reason, "refused");
  });

  it("waits while another copy has the folder", async (test) => {
    const scene = await Scene.begin(test);
    const [first, second] = [await scene.connect(), scene.start()];
    assert.deepEqual([await second.health(), scene.server.logins], ["in-use", 1]);
    await first.kill();
    assert.equal(await second.health(), "connected");
  });

  it("waits longer after each failure, up to a minute", () => {
    const waits = [0, 2, 4, 6].map(backoff);
    assert.ok(waits.every((wait, at) => wait > 2 * (waits[at - 1] ?? 100)));
    assert.ok(backoff(5000) > 30_000 && backoff(5000) <= 60_000);
  });

  it("cannot reach anything but its local server in a test", async (test) => {
    assert.throws(() => chooseService(), /must be unset/);
    const scene = await Scene.begin(test);
    assert.equal(await scene.start([], "").health(), "broken");

    let connections = 0;
    const other = createServer((_, response) => response.end()).on("connection", () => connections++);
    await once(other.listen(0, "127.0.0.1"), "listening");
    test.after(() => other.close());
    const { port } = other.address() as AddressInfo;
    const calls = [`fetch("http://127.0.0.1:${port}")`, `require("tls").connect(${port}, "127.0.0.1")`];
    for (const call of calls)
      assert.equal((await once(startNode(scene.server.url, ["-e", call]), "exit"))[0], TRESPASSED);
    assert.equal(connections, 0);
    await once(startNode(`ws://127.0.0.1:${port}`, ["-e", `${calls[0]}.then(() => process.exit())`]), "exit");
    await eventually("the allowed connection", () => connections === 1);
  });
});
