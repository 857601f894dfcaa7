import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, it } from "node:test";
import { eventually, GROUP, LIN, LINS_HANDLE, LISTED, SAM, Scene } from "./daemon.js";
import { lidOf } from "./server.js";

const erasure = (handle: string, only_replies: boolean, at: number) => ({
  sha256: createHash("sha256").update(handle).digest("hex"),
  only_replies,
  at: new Date(at).toISOString(),
});

describe("forgetting", () => {
  it("erases what it keeps of one person, once, and nothing of the others", async (test) => {
    const scene = await Scene.begin(test);
    const listed = [...LISTED, { chat: "+15550000002", group: false }];
    const [server, first] = [scene.server, await scene.connect(listed)];
    await first.send("1", LINS_HANDLE, "reply to Lin");
    await first.send("2", GROUP, "reply in the group");
    await first.send("3", "+15550000002", "reply to Sam");
    server.deliver({ from: lidOf(LIN), notify: "Lin's name" }, "Lin alone");
    server.deliver({ from: GROUP, participant: LIN }, "Lin in the group");
    server.deliver({ from: GROUP, participant: SAM }, "Sam in the group");
    server.deliver({ from: SAM, notify: "Sam's name" }, "Sam alone");
    const lins = ["reply to Lin", "reply in the group", "Lin's name", "Lin alone", "Lin in the group"];
    const sams = ["reply to Sam", "Sam's name", "Sam alone", "Sam in the group"];
    await eventually("all to be kept", () => [...lins, ...sams].every((words) => scene.holds(words)));
    await first.kill();

    // With no list, as when no daemon runs, and by a clock that was fast.
    const at = Date.now() + 3_600_000;
    const handles = [erasure("+8613800000000", false, at), erasure(GROUP, true, at)];
    const second = scene.start(null);
    second.tell({ type: "forget", handles });
    await second.next("forgotten");
    assert.deepEqual(
      [...lins, ...sams].filter((words) => scene.holds(words)),
      sams,
    );
    await second.kill();

    const third = await scene.connect(listed);
    server.deliver({ from: LIN }, "Lin again");
    await eventually("the new message", () => scene.holds("Lin again"));
    third.tell({ type: "forget", handles: [...handles, erasure("+8613800000000", false, 1000)] });
    await third.next("forgotten");
    assert.ok(scene.holds("Lin again"));
    assert.equal((await third.send("1")).status, "sent");
    assert.equal(server.received.length, 3);
  });
});
