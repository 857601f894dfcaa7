#!/usr/bin/env python3
"""Stands in for osascript and Messages. `behaviour.txt` beside it says what each call does, a word a call.

While a file `dialog` is there, every call hangs, as it does until the Automation dialog is answered.
"""

import json
import pathlib
import sqlite3
import sys
import time
import uuid

here = pathlib.Path(__file__).parent
script = sys.stdin.read()
if (here / "dialog").exists():
    time.sleep(60)
    sys.exit("execution error: (-1712)")
if sys.argv[1:] == ["-"]:
    with (here / "probes").open("a") as log:
        log.write("probe\n")
    sys.exit("execution error: (-1743)" if (here / "forbidden").exists() else 0)
dash, recipient, text = sys.argv[1:]
assert dash == "-" and "on run argv" in script

plan = here / "behaviour.txt"
behaviour, *rest = (plan.read_text().split() if plan.exists() else []) or ["deliver"]
plan.write_text(" ".join(rest))
with (here / "calls.jsonl").open("a") as log:
    log.write(json.dumps({"to": recipient, "text": text, "script": script}) + "\n")


def write_row(body, chat, sent=1, error=0):
    with sqlite3.connect(here / "chat.db", timeout=10) as db:
        date = time.time_ns() - 978307200 * 10**9
        row = db.execute(
            "INSERT INTO message (guid, text, service, date, is_from_me, is_sent, is_delivered, error)"
            " VALUES (?, ?, 'iMessage', ?, 1, ?, ?, ?)",
            (str(uuid.uuid4()), body, date, sent, sent, error),
        ).lastrowid
        db.execute(
            "INSERT INTO chat_message_join (chat_id, message_id)"
            " SELECT ROWID, ? FROM chat WHERE ? IN (guid, chat_identifier) LIMIT 1",
            (row, chat),
        )


if behaviour.startswith("deliver"):
    write_row(text, recipient)
elif behaviour == "slow":
    time.sleep(3)
    write_row(text, recipient)
elif behaviour == "fail":
    write_row(text, recipient, sent=0, error=22)
elif behaviour == "pend":
    write_row(text, recipient, sent=0)
elif behaviour == "ghost":
    write_row("", None)
if behaviour.endswith("hang"):
    time.sleep(20)
if "-" in behaviour and not behaviour.endswith("hang"):
    sys.exit(f"32:88: execution error: 信息 遇到一个错误 ({behaviour[behaviour.index('-'):]})")
