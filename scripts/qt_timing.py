"""Times a reply in the Qt look-alike in ../shared, as benches/daemon.rs does in the simulated client.

The look-alike posts no notifications, so this script writes one for each message.
"""

import plistlib
import sqlite3
import statistics
import subprocess
import sys
import threading
import time
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared/tools/qt-client"))
import scenarios
from scenarios import OTHERS, Failure

MESSAGES = 11
PEOPLE = OTHERS[1:6]
APPLE_EPOCH = 978_307_200
CONFIG = """\
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
limits = { settle = "0s", min_gap = "0s" }
wechat = { idle = "0s", notifications = "notifications.db" }
agents.default = { kind = "rules", rules = [{ match = '第(?<number>[0-9]+)件', reply = "第{number}件，记下了" }] }
"""
NOTIFICATIONS = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
CREATE TABLE app (app_id INTEGER PRIMARY KEY, identifier VARCHAR);
CREATE TABLE record (rec_id INTEGER PRIMARY KEY, app_id INTEGER, uuid BLOB, data BLOB, delivered_date REAL);
INSERT INTO app VALUES (1, 'com.tencent.xinwechat');
"""


def watch_the_focus(s: Any) -> list[float]:
    """Gives a list that grows by the length of each spell for which the window now active is not."""
    spy = subprocess.Popen(["xprop", "-root", "-spy", "_NET_ACTIVE_WINDOW"], stdout=subprocess.PIPE, env=s.env)
    s.stack.callback(scenarios.stop, spy)
    lines, spells = spy.stdout, list[float]()
    assert lines
    owners = lines.readline()

    def follow() -> None:
        taken_at = None
        for line in lines:
            if line != owners:
                taken_at = taken_at or time.monotonic()
            elif taken_at:
                spells.append(time.monotonic() - taken_at)
                taken_at = None

    threading.Thread(target=follow, daemon=True).start()
    return spells


def timing(s: Any) -> None:
    def connect(name: str) -> sqlite3.Connection:
        connection: sqlite3.Connection = s.stack.enter_context(closing(sqlite3.connect(s.folder / name, isolation_level=None)))
        return connection

    s.client([OTHERS[0], *PEOPLE])
    s.tell("open", chat=OTHERS[0])
    centre = connect("notifications.db")
    centre.executescript(NOTIFICATIONS)
    entry = '[[people]]\nid = "p{}"\nwechat = "{}"\nprofile = "朋友"\nrelationship = "friend"\n'
    (s.folder / "config.toml").write_text(CONFIG + "".join(entry.format(*person) for person in enumerate(PEOPLE)), "utf-8")
    s.env |= {"UNDERSTUDY_NOTIFIER": "", "UNDERSTUDY_LOG": "info"}
    # The owner's window has the focus.
    s.spawn("other", "xlogo")
    time.sleep(1)
    spells = watch_the_focus(s)
    s.spawn("daemon", s.binary, "run", "--config", s.folder / "config.toml")
    s.wait("the baselines", lambda: all(s.ask("history", f"p{n}", "--json") for n in range(len(PEOPLE))))
    store = connect("data/understudy.db")

    def confirmed() -> int:
        return int(store.execute("SELECT count(*) FROM attempts WHERE status = 'confirmed'").fetchone()[0])

    seconds: list[float] = []
    held, expected = [], []
    s.rest(2)
    for number in range(1, MESSAGES + 1):
        spells.clear()
        chat, start = PEOPLE[number % len(PEOPLE)], time.monotonic()
        s.say(chat, f"第{number}件事有空聊吗", due=False)
        payload = plistlib.dumps({"req": {"titl": chat}}, fmt=plistlib.FMT_BINARY)
        centre.execute("INSERT INTO record VALUES (NULL, 1, ?, ?, ?)", (uuid.uuid4().bytes, payload, time.time() - APPLE_EPOCH))
        s.wait("the reply", lambda: confirmed() > len(seconds), every=0.004)
        seconds.append(time.monotonic() - start)
        s.rest(2)
        held.append(sum(spells))
        expected.append((chat, f"第{number}件，记下了"))
    received = [(event["chat"], event["text"].split("\n")[0]) for event in s.events("sent")]
    if received != expected:
        raise Failure(f"the chats received {received}")
    reply, in_front = statistics.median(seconds), statistics.median(held)
    print(f"Qt look-alike: notification to confirmed reply {reply:.2f} s, desktop held {in_front:.2f} s")
    s.finish = s.boxes_intact


if __name__ == "__main__":
    scenarios.SCENARIOS = {"timing": timing}
    sys.exit(scenarios.main())
