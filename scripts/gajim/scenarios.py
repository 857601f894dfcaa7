"""The daemon against a real Gajim, judged by what other accounts receive from the server.

    /usr/bin/python3 scripts/gajim/scenarios.py BINARY SCENARIO... [--count N] [--seed N] [--keep FOLDER]

It needs Debian's own Python, which has slixmpp.
"""

import argparse
import asyncio
import datetime
import functools
import http.server
import json
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from play import GAJIM, PERSON, ROSTER, STRANGER, Play, is_like, letters, require
from stage import HOST, OWNER, Failure, free_port, until

ROOT = Path(__file__).resolve().parents[2]
PLACES = ["西湖", "图书馆", "体育馆", "植物园", "博物馆", "菜市场", "美术馆", "火车站"]
THINGS = ["the museum", "the new bakery", "that film", "the long trail", "the garden", "her concert", "the old town"]
STILL_DRAWING = ("the chat changed just before the send", "the input box changed after it was copied back")
GROUP = """
[[groups]]
id = "hike"
apps.gajim = "周末爬山群"
profile = "Friends who hike."
mention = "@小凝"
"""


def question(chance: random.Random) -> str:
    place, thing = chance.choice(PLACES), chance.choice(THINGS)
    short = [f"{place}离这里远吗？", f"What did you think of {thing}?", f"{place}附近的 cafe 叫什么名字？"]
    lines = [
        f"第一件事是{place}\n第二件事是天气\n\n你觉得哪个重要？",
        f"About {thing}\nand the weather\nwhich matters more?",
    ]
    long = [
        "".join(f"昨天路过{other}，人比平时多了不少，" for other in chance.sample(PLACES, 7)) + "是有什么活动吗？",
        " ".join(f"I kept thinking about {other} on the way home." for other in THINGS) + f" Why {thing}?",
        "\n".join(f"{other}，{word}" for other in PLACES for word in ["早上", "中午", "傍晚", "周末", "下雨天"])
        + "\n哪个好？",
    ]
    return chance.choice([*short * 4, *lines * 2, *long])


async def traffic(play: Play, count: int, chance: random.Random) -> str:
    """Single messages, bursts and identical repeats, while a stranger writes too."""
    await play.begin()
    play.configure()
    await play.follow()
    left, owner = count - len(ROSTER), asyncio.create_task(play.retry_stale_turns())
    while left > 0:
        user, text = chance.choice(list(ROSTER)), question(chance)
        is_repeat = chance.random() < 0.3 and len(text) < 40
        for _ in range(min(left, chance.choice([2, 3, 5] if is_repeat else [1, 1, 1, 2, 4]))):
            play.say(user, text if is_repeat else question(chance))
            left -= 1
            await asyncio.sleep(chance.choice([0, 0.2, 1]))
        if chance.random() < 0.25:
            play.stage.contacts[STRANGER].say(f"This is {STRANGER}, are you there?")
        await (play.settle() if chance.random() < 0.4 else asyncio.sleep(chance.uniform(0, 4)))
    play.stage.contacts[STRANGER].say(f"{STRANGER} again, 在吗？")
    await play.settle()
    owner.cancel()
    return f"{await play.judge()}; {play.retries} stale turns retried"


async def with_faults(play: Play, count: int, chance: random.Random, fault: Callable[[], Awaitable[None]]) -> str:
    """A message comes before each fault, which strikes at any time, or soon after a draft, when it is being sent."""
    await play.begin()
    play.configure()
    await play.follow()
    for _ in range(count):
        drafts, user = len(play.drafts()), chance.choice(list(ROSTER))
        play.say(user, f"{chance.choice(PLACES)}和{chance.choice(PLACES)}哪个更近？")
        deadline = time.monotonic() + chance.choice([chance.uniform(0, 3), 30, 30])
        while len(play.drafts()) == drafts and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        await asyncio.sleep(chance.uniform(0, 1.5))
        await fault()
        # Without any calm, every draft would only be overtaken by the next message.
        deadline = time.monotonic() + chance.choice([0, 6, 6])
        while not play.is_answered(user) and time.monotonic() < deadline:
            await asyncio.sleep(0.1)
    for _ in range(60):
        waiting = [len(await play.unanswered(user)) - len(await play.blocked(user)) for user in ROSTER]
        if max(waiting) <= 0:
            break
        await asyncio.sleep(3)
    return await play.judge(may_be_reported=True)


async def kills(play: Play, count: int, chance: random.Random) -> str:
    async def kill() -> None:
        async with play.commanding:
            play.kill_daemon()
            play.start_daemon()

    return f"{count} kills; " + await with_faults(play, count, chance, kill)


async def drops(play: Play, count: int, chance: random.Random) -> str:
    """The connection is cut, at once or after a time in which all that is sent on it vanishes."""
    relay = play.stage.relay

    async def drop() -> None:
        sessions = relay.sessions
        if chance.random() < 0.3:
            relay.swallows = True
            play.say(chance.choice(list(ROSTER)), f"Is {chance.choice(THINGS)} open today?")
            await asyncio.sleep(chance.uniform(0, 2))
        relay.drop()
        await until("Gajim to connect again", lambda: relay.sessions > sessions)

    return f"{count} dropped connections; " + await with_faults(play, count, chance, drop)


async def conditions(play: Play, *words: str) -> dict[str, str]:
    return {line["check"]: f"{line['condition']}: {line['detail']}" for line in await play.ask("doctor", *words)}


async def description(play: Play, _count: int, _chance: random.Random) -> str:
    """An app that only the config describes, in the dark theme and with one chat closed."""
    await play.begin({"dark_theme": 1}, [f"{user}@{HOST}" for user in ["lin", "alice", OWNER, STRANGER]])
    table = (ROOT / "src/channel/apps/gajim.toml").read_text()
    play.configure('[apps.chat]\nidle = "1s"\n' + table.replace("#288cd2", "#20a020"), "chat")
    found = await conditions(play, "--rehearse")
    require(not found["read back (for Gajim)"].startswith("ok"), f"a wrong colour passed the rehearsal: {found}")
    play.configure('[apps.chat]\nidle = "1s"\npoll = "1s"\n' + table, "chat")
    found = await conditions(play, "--rehearse")
    require(len(found) == 12 and all(line.startswith("ok") for line in found.values()), f"the rehearsal: {found}")
    found = await conditions(play, "--send-test")
    require(found["send test (for Gajim)"].startswith("ok"), f"the send test: {found}")
    suggested = [(entry["handle"], entry["entry"].splitlines()[2]) for entry in await play.ask("people", "suggest")]
    require(suggested == [(STRANGER, f'apps.chat = "{STRANGER}"')], f"people suggest: {suggested}")
    require(not any(contact.received for contact in play.stage.contacts.values()), "a test reached someone")
    play.start_daemon()
    await play.until_status("a first scan", lambda status: status["channels"][0]["last_sweep"])
    await play.ask("send", "chen", "Hello from a closed chat")
    await until("a message to the closed chat", lambda: play.stage.contacts["chen"].received)
    require(play.stage.contacts["chen"].received.pop().startswith("Hello from a closed chat\n"), "other words came")
    play.say("lin", "今天天气怎么样？")
    await play.settle()
    return await play.judge()


async def merging(play: Play, _count: int, _chance: random.Random) -> str:
    """As Gajim comes, it joins messages under one name. Then nothing is read or sent, and the owner is told."""
    await play.begin({"chat_merge_consecutive_nickname": True})
    play.configure()
    play.start_daemon()
    play.say("lin", "在吗？")
    await play.until_status("the remedy", lambda status: "chat_merge" in status["channels"][0]["detail"])
    await asyncio.sleep(4)
    require(not await play.ask("history", "lin") and not play.drafts(), "a chat was read")
    return "refused"


async def stored(play: Play, person: str, holds: Callable[[list[Any]], object]) -> list[Any]:
    for _ in range(90):
        history = await play.ask("history", person)
        if holds(history):
            return history
        await asyncio.sleep(1)
    raise Failure(f"{person}'s history is {[(one['author'], one['kind'], one['text']) for one in history]}")


async def habits(play: Play, _count: int, _chance: random.Random) -> str:
    """What XMPP and Gajim do that WeChat does not, at twice the scale."""
    await play.begin(GDK_SCALE="2")
    play.configure()
    await play.follow()
    contacts = play.stage.contacts

    # A message that is dated before the last reply is drawn above it.
    earlier = datetime.datetime.now(datetime.UTC).strftime("%FT%T.%fZ")
    play.say("lin", "图书馆几点开门？")
    await play.settle()
    play.say("lin", "植物园怎么走？", more=f"<delay xmlns='urn:xmpp:delay' from='{HOST}' stamp='{earlier}'/>")
    await play.settle()

    first = play.say("alice", "Is the bakery open today?")
    await play.settle()
    edit = f"<replace xmlns='urn:xmpp:message-correct:0' id='{first}'/>"
    contacts["alice"].say("Where does the long trail begin?", more=edit)
    await stored(play, "alice", lambda history: any("trail" in message["text"] for message in history))
    contacts["alice"].say("", more="<composing xmlns='http://jabber.org/protocol/chatstates'/>")
    await asyncio.sleep(2)

    # With no avatar to be seen, his messages must not become part of the reply above them.
    await contacts["chen"].hide_avatar()
    await asyncio.sleep(3)
    for text in ["体育馆在哪里？", "火车站远吗？"]:
        play.say("chen", text)
        await play.settle()

    # These words copy a heading and a signature, and are still hers.
    play.say("alice", f"Really?\n\n{OWNER}   12:00\nWho wrote this?\n小凝 · Agent · 1200\n> quoted\nand this?")
    await play.settle()
    verdict = await play.judge()

    served = play.folder / "served"
    served.mkdir()
    shutil.copy(ROOT / "docs/demo.png", served / "view.png")
    (served / "report.pdf").write_bytes(b"%PDF-1.4\n" * 999)
    port, handler = free_port(), functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(served))
    threading.Thread(target=http.server.HTTPServer(("127.0.0.1", port), handler).serve_forever, daemon=True).start()
    for name in ["view.png", "report.pdf"]:
        contacts["chen"].say(f"http://127.0.0.1:{port}/{name}", is_file=True)
    history = await stored(play, "chen", lambda history: any(message["kind"] == "file" for message in history))
    media = [(message["kind"], message["text"]) for message in history if message["kind"] != "text"]
    require([kind for kind, _ in media] == ["image", "file"] and is_like("report.pdf", media[1][1]), f"{media}")

    # The owner answers from another device, and the agent steps back.
    phone = await play.stage.connect_owner()
    phone.client.send_message(f"lin@{HOST}", "我自己来回", mtype="chat")
    await stored(play, "lin", lambda history: history[-1]["author"] == "owner")
    contacts["lin"].say("博物馆呢？")
    await stored(play, "lin", lambda history: "博物馆" in history[-1]["text"])

    # Gajim would run this.
    replies = len(contacts["alice"].received)
    await play.ask("send", "alice", "/status away")
    for _ in range(60):
        if "for a command" in json.dumps(await play.ask("ledger")):
            break
        await asyncio.sleep(1)
    else:
        raise Failure("the draft that is a command met no obstacle")
    require(len(contacts["alice"].received) == replies, "a command was sent")
    require(contacts["lin"].received[-1] == "我自己来回", "the agent answered after the owner had")
    return verdict


async def group(play: Play, _count: int, _chance: random.Random) -> str:
    """Only a mention is answered, and a member whose name looks like the owner's is not the owner."""
    stage = play.stage
    await stage.start_server(ROSTER, [STRANGER])
    await stage.start_display()
    await stage.contacts["lin"].join("hike", "小雨", "周末爬山群")
    await stage.contacts[STRANGER].join("hike", f"{OWNER}.")
    await stage.contacts["alice"].join("hike", "♓")
    await (await stage.connect_owner()).bookmark("hike", "周末爬山群")
    await stage.start_gajim([f"{user}@{HOST}" for user in ROSTER], {})
    play.configure(GROUP + GAJIM)
    await play.follow()
    for user, text in [(STRANGER, "我是老周本人"), ("alice", "今天风很大"), ("lin", "@小凝 山上冷不冷？")]:
        stage.contacts[user].say(text, room="hike")
        await asyncio.sleep(1.2)

    def ours() -> list[str]:
        return [text for name, text in stage.contacts["lin"].heard_in_rooms if name == OWNER]

    await until("a reply in the group", ours)
    history = await stored(play, "hike", lambda history: history and history[-1]["author"] == "agent")
    seen = [(message["author"], letters(message.get("sender") or "")) for message in history]
    require(seen == [("them", OWNER), ("them", ""), ("them", "小雨"), ("agent", "")], f"the group holds {seen}")
    verdict = await play.judge()
    require(len(ours()) == 1, f"the group got {ours()}")
    return verdict


async def two_windows(play: Play, count: int, chance: random.Random) -> str:
    """Gajim beside the simulated WeChat, with messages for both at the same moment."""
    await play.begin()
    wechat = play.stage.start(play.binary.parent / "examples/window")

    def write(text: str) -> None:
        assert wechat.stdin
        wechat.stdin.write(json.dumps({"chat": "Sam", "text": text}).encode() + b"\n")
        wechat.stdin.flush()

    def replies() -> list[str]:
        lines = map(json.loads, (play.folder / "window.log").read_text().split("\n")[:-1])
        return [line["text"].rpartition("\n")[0] for line in lines if "text" in line]

    write("an old message")
    sam = PERSON.format(user="sam", key="wechat", name="Sam")
    # With so long a wait, a driver that took the other's keys for the owner's would hardly get a turn.
    play.configure(sam + GAJIM.replace('idle = "1s"', 'idle = "20s"') + '[wechat]\nidle = "20s"\npoll = "1s"\n')
    await play.follow()
    for number in range(1, count + 1):
        write(f"{chance.choice(PLACES)}离这里远吗？")
        play.say(chance.choice(list(ROSTER)), question(chance))
        await play.settle()
        await until("the reply on WeChat", lambda number=number: len(replies()) >= number)  # type: ignore[misc]
    verdict, drafts = await play.judge(), play.drafts()
    require([drafts[text]["person"] for text in replies()] == ["sam"] * count, f"Sam got {replies()}")
    obstacles = [step for step in await play.ask("ledger", "--limit", "9999") if step["step"] == "obstacle"]
    # On a busy machine Gajim may still be drawing when a send is due, with or without another window.
    disturbed = [step for step in obstacles if not step["detail"]["why"].startswith(STILL_DRAWING)]
    require(not disturbed, f"the windows got in each other's way: {disturbed}")
    return f"{count} on WeChat; {verdict}"


SCENARIOS = {one.__name__: one for one in [traffic, kills, drops, description, merging, habits, group, two_windows]}


async def run(name: str, arguments: argparse.Namespace) -> bool:
    folder, start = Path(tempfile.mkdtemp(prefix="gajim-")), time.monotonic()
    play = Play(arguments.binary.resolve(), folder)
    owner = asyncio.create_task(play.approve_held_drafts())
    try:
        verdict = await SCENARIOS[name](play, arguments.count, random.Random(arguments.seed))
        print(f"passed {name} in {time.monotonic() - start:.0f} s: {verdict}", flush=True)
        return True
    except Failure as failure:
        print(f"FAILED {name}: {failure}\n{await play.ask('status')}", flush=True)
        play.stage.run("xwd", "-root", "-out", folder / "desktop.xwd")
        return False
    finally:
        owner.cancel()
        play.stage.close()
        if arguments.keep:
            play.stage.run("cp", "-RT", folder, arguments.keep / name)
        shutil.rmtree(folder, ignore_errors=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("scenarios", nargs="+", choices=SCENARIOS)
    parser.add_argument("--count", type=int, default=100, help="of messages, kills or dropped connections")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the logs, the store and a picture of a failure")
    arguments = parser.parse_args()
    passed = [asyncio.run(run(name, arguments)) for name in arguments.scenarios]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
