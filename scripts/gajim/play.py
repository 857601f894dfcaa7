"""The daemon on the stage of stage.py, its agent, and the judge of what the contacts received."""

import asyncio
import difflib
import json
import os
import re
import signal
import socket
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from stage import HOST, OWNER, Failure, Stage, until

ROSTER = {"lin": "林小雨", "chen": "陈大海", "alice": "Alice Li"}
STRANGER = "mallory"
CONFIG = """\
mode = "auto"
data_dir = "data"
model_dir = "{models}"
identity = {{ owner = "老周", agent = "小凝" }}
agents.default = {{ kind = "command", local = true, command = ["{python}", "{agent}"] }}

[limits]
settle = "1s"
min_gap = "1s"
per_hour = 1000
per_day = 1000
wechat_per_hour = 1000
breaker = 100
"""
GAJIM = """
[apps.gajim]
idle = "1s"
poll = "1s"
preferences = "gajim/settings.sqlite"
"""
PERSON = """
[[people]]
id = "{user}"
{key} = "{name}"
profile = "A friend."
relationship = "friend"
"""
# How much of a message must have been read as it was written, for the judge to take it for that message.
LIKENESS = 0.8


def letters(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", text) if c.isalnum())


def is_like(said: str, read: str) -> bool:
    return difflib.SequenceMatcher(None, letters(said), letters(read), autojunk=False).ratio() >= LIKENESS


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


class Play:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder, self.stage = binary, folder, Stage(folder)
        self.retries = 0
        # With no daemon, a command takes the store itself, and one that starts just then would give up.
        self.commanding = asyncio.Lock()
        self.said: dict[str, list[str]] = {}

    async def begin(self, settings: dict[str, Any] | None = None, chats: list[str] | None = None, **more: str) -> None:
        await self.stage.start_server(ROSTER, [STRANGER])
        await self.stage.start_display()
        listed = [f"{user}@{HOST}" for user in [*ROSTER, OWNER]]
        await self.stage.start_gajim(listed if chats is None else chats, settings or {}, **more)

    def configure(self, tables: str = GAJIM, app: str = "gajim") -> None:
        models = os.environ.get("UNDERSTUDY_MODEL_DIR", Path.home() / ".cache/understudy")
        start = CONFIG.format(
            models=models, python=sys.executable, agent=Path(__file__).resolve().with_name("agent.py")
        )
        people = "".join(PERSON.format(user=user, key=f"apps.{app}", name=name) for user, name in ROSTER.items())
        (self.folder / "config.toml").write_text(start + people + tables)

    def start_daemon(self) -> None:
        self.daemon = self.stage.start(self.binary, "run", "--config", self.folder / "config.toml")

    async def approve_held_drafts(self) -> None:
        """The gates now and then take the agent's nonsense for a promise, and they are not what is judged here."""
        log, approved = self.folder / f"{self.binary.name}.log", 0
        while True:
            await asyncio.sleep(1)
            if log.exists() and (held := log.read_text().count("notice=draft-held")) > approved:
                drafts = await self.ask("drafts")
                approved = approved if drafts else held
                for draft in drafts:
                    async with self.commanding:
                        await until("the daemon", self.answers)
                        await self.ask("approve", str(draft["id"]))

    async def retry_stale_turns(self) -> None:
        """On a slow machine, a burst can overtake three drafts in a row. The owner then says to try again."""
        log = self.folder / f"{self.binary.name}.log"
        while True:
            await asyncio.sleep(1)
            for turn in re.findall(r'turn=(\d+) detail="stale', log.read_text())[self.retries :]:
                await self.ask("resolve", turn, "--retry")
                self.retries += 1

    def answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.folder / "data/control.sock")) == 0

    def kill_daemon(self) -> None:
        require(self.daemon.poll() is None, "the daemon ended by itself")
        self.daemon.send_signal(signal.SIGKILL)
        self.daemon.wait()

    async def follow(self) -> None:
        """Starts the daemon, and has it answer each contact once, which shows that it follows their chats."""
        self.start_daemon()
        await self.until_status("a first scan", lambda status: all(one["last_sweep"] for one in status["channels"]))
        for user in ROSTER:
            self.say(user, "周末有什么安排？")
        await self.settle()

    async def ask(self, *words: str) -> list[Any]:
        command = [str(self.binary), *words, "--json", "--config", str(self.folder / "config.toml")]
        environment = self.stage.environment
        done = await asyncio.to_thread(subprocess.run, command, env=environment, capture_output=True, check=False)
        return [json.loads(line) for line in done.stdout.splitlines()]

    async def until_status(self, what: str, holds: Any, seconds: int = 120) -> None:
        for _ in range(seconds):
            if any(status.get("channels") and holds(status) for status in await self.ask("status")):
                return
            await asyncio.sleep(1)
        raise Failure(f"waited in vain for {what}")

    def say(self, user: str, text: str, more: str = "") -> str:
        self.said.setdefault(user, []).append(text)
        return self.stage.contacts[user].say(text, more=more)

    def drafts(self) -> dict[str, Any]:
        """By their text, which no two share."""
        file = self.folder / "drafts.jsonl"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return {draft["text"]: draft for draft in map(json.loads, lines)}

    def answered(self, user: str) -> list[Any]:
        """The messages that the replies which reached this contact were written for."""
        drafts, messages = self.drafts(), []
        for reply in self.stage.contacts[user].received:
            body, _, signature = reply.rpartition("\n")
            require(body in drafts and signature.startswith("小凝 · Agent · "), f"{user} got {reply!r}")
            require(drafts[body]["person"] == user, f"{user} got a reply for {drafts[body]['person']}")
            messages += drafts[body]["messages"]
        return messages

    def is_answered(self, user: str) -> bool:
        """Whether their last message seems to be."""
        return any(is_like(self.said[user][-1], message["text"]) for message in self.answered(user)[-1:])

    async def settle(self, seconds: float = 180) -> None:
        def is_done() -> bool:
            return all(len(self.answered(user)) >= len(self.said.get(user, [])) for user in ROSTER)

        await until("every message to be answered", is_done, seconds)

    async def unanswered(self, user: str) -> list[str]:
        """What this contact said and got no reply to. It fails if any message was answered twice."""
        left, answered = list(self.said.get(user, [])), self.answered(user)
        twice = [id for id, count in Counter(message["id"] for message in answered).items() if count > 1]
        require(not twice, f"{user} got two replies to the messages {twice}")
        for message in answered:
            fits = [said for said in left if is_like(said, message["text"])]
            require(fits, f"{user} got a reply to {message['text']!r}, which they said less often or never")
            left.remove(max(fits, key=lambda said: letters(said) == letters(message["text"])))
        return left

    async def judge(self, may_be_reported: bool = False) -> str:
        """Each message must have had one reply, or with `may_be_reported`, be among what the owner is told of."""
        await asyncio.sleep(5)
        require(not self.stage.contacts[STRANGER].received, "the stranger got a reply")
        require(not await self.ask("search", STRANGER), "the stranger's words were stored")
        reported = exact = 0
        for user in ROSTER:
            blocked = await self.blocked(user) if may_be_reported else []
            for text in await self.unanswered(user):
                told = next((message for message in blocked if is_like(text, message["text"])), None)
                require(told, f"{user}'s {text!r} got no reply, and the owner was not told")
                blocked.remove(told)
                reported += 1
            said = Counter(map(letters, self.said.get(user, [])))
            exact += (said & Counter(letters(message["text"]) for message in self.answered(user))).total()
        total = sum(len(self.said.get(user, [])) for user in ROSTER)
        replies = sum(len(self.stage.contacts[user].received) for user in ROSTER)
        return (
            f"{total} messages: {total - reported} answered once in {replies} replies "
            f"({exact} read letter for letter), {reported} reported, none doubled"
        )

    async def blocked(self, user: str) -> list[Any]:
        """The messages of the turns that `status` shows as blocked."""
        (status,) = await self.ask("status")
        turns = {turn["turn"] for turn in status["turns"] if turn["state"] == "blocked"}
        history = await self.ask("history", user, "--limit", "2000")
        return [message for message in history if message["side"] == "in" and message.get("turn") in turns]
