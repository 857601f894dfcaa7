#!/usr/bin/env python3
"""A bridge to a messenger made of files. See docs/bridges.md for the protocol.

Usage: bridge.py FOLDER

    FOLDER/inbox.jsonl    append {"id", "chat", "text", ...} to receive a message; the path
                          in "attachments": [{"path", "mime"}] starts at FOLDER
    FOLDER/outbox.jsonl   gains {"request_id", "chat", "text"} for each send
    FOLDER/acked.jsonl    the messages that need not be offered again
    FOLDER/offline        while this file exists, the messenger is down
"""

from __future__ import annotations

import json
import os
import select
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]

POLL_SECONDS = 0.05


def parse(data: bytes) -> list[Record]:
    """The JSON objects in `data`, one a line. Other lines are passed over."""
    records: list[Record] = []
    for line in data.splitlines():
        try:
            record = json.loads(line)
        except ValueError:
            continue
        if isinstance(record, dict):
            records.append(record)
    return records


def read_from(path: Path, offset: int = 0) -> bytes:
    """The complete lines after `offset`. A line still being written is left."""
    try:
        with path.open("rb") as file:
            file.seek(offset)
            data = file.read()
    except FileNotFoundError:
        return b""
    return data[: data.rfind(b"\n") + 1]


def encode(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="replace") + b"\n"


def append(path: Path, record: Record) -> None:
    with path.open("ab") as file:
        file.write(encode(record))
        file.flush()
        os.fsync(file.fileno())


def say(record: Record) -> None:
    sys.stdout.buffer.write(encode(record))
    sys.stdout.buffer.flush()


def key(message: Record) -> tuple[str, str]:
    """Message ids need only be unique within a chat."""
    return str(message.get("chat")), str(message.get("id"))


class Bridge:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.absolute()
        self.inbox = folder / "inbox.jsonl"
        self.outbox = folder / "outbox.jsonl"
        self.acks = folder / "acked.jsonl"
        self.offline = folder / "offline"
        self.acked = {key(record) for record in parse(read_from(self.acks))}
        self.sent = {record.get("request_id") for record in parse(read_from(self.outbox))}
        self.offset = 0
        self.connected: bool | None = None

    def offer_messages(self) -> None:
        data = read_from(self.inbox, self.offset)
        self.offset += len(data)
        for message in parse(data):
            if key(message) not in self.acked:
                self.locate_attachments(message)
                say({**message, "type": "message"})

    def locate_attachments(self, message: Record) -> None:
        """The files must stay until the message is acknowledged."""
        attachments = message.get("attachments")
        for attachment in attachments if isinstance(attachments, list) else []:
            if isinstance(attachment, dict) and isinstance(attachment.get("path"), str):
                attachment["path"] = str(self.folder / attachment["path"])

    def report_health(self) -> None:
        connected = not self.offline.exists()
        if connected != self.connected:
            self.connected = connected
            say({"type": "health", "connected": connected})

    def send(self, request_id: str, chat: str, text: str) -> str:
        # This comes first, because "failed" promises that nothing ever went.
        if request_id in self.sent:
            return "sent"
        if self.offline.exists():
            return "failed"
        append(self.outbox, {"request_id": request_id, "chat": chat, "text": text})
        self.sent.add(request_id)
        return "sent"

    def handle(self, line: Record) -> None:
        kind = line.get("type")
        if kind == "send":
            status = self.send(line["request_id"], line["chat"], line["text"])
            say({"type": "result", "request_id": line["request_id"], "status": status})
        elif kind == "query":
            status = "sent" if line["request_id"] in self.sent else "unknown"
            say({"type": "result", "request_id": line["request_id"], "status": status})
        elif kind == "ack" and key(line) not in self.acked:
            self.acked.add(key(line))
            append(self.acks, {"id": line["id"], "chat": line["chat"]})

    def run(self) -> None:
        """Serves until standard input closes."""
        stdin = sys.stdin.fileno()
        pending = b""
        while True:
            # Messages go first: the first health line ends the backlog, and `run --once`.
            self.offer_messages()
            self.report_health()
            if not select.select([stdin], [], [], POLL_SECONDS)[0]:
                continue
            data = os.read(stdin, 65536)
            if not data:
                return
            complete, _, pending = (pending + data).rpartition(b"\n")
            for line in parse(complete):
                self.handle(line)


def main() -> int:
    if len(sys.argv) != 2:
        print("usage: bridge.py FOLDER", file=sys.stderr)
        return 2
    Bridge(Path(sys.argv[1])).run()
    return 0


if __name__ == "__main__":
    sys.exit(main())
