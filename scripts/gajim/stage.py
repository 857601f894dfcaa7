"""A real Gajim under Xvfb, a real Prosody on loopback, and the other accounts that write to it.

Gajim reaches the server through a relay, so that its connection can be dropped while the others keep theirs.
"""

import asyncio
import contextlib
import json
import os
import signal
import socket
import sqlite3
import struct
import subprocess
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import slixmpp

HOST = "localhost"
ROOMS = f"rooms.{HOST}"
PASSWORD = "only-for-this-test"
OWNER = "zhou"
SERVER = """\
data_path = "{folder}"
certificates = "{folder}"
log = {{ warn = "{folder}/log" }}
interfaces = {{ "127.0.0.1" }}
c2s_ports = {{ {port} }}
http_ports = {{ }}
https_ports = {{ }}
modules_enabled = {{ "roster", "saslauth", "disco", "carbons", "pep", "private", "vcard4", "vcard_legacy", "ping",
    "mam", "smacks", "bookmarks" }}
modules_disabled = {{ "s2s", "s2s_auth_certs" }}
authentication = "internal_plain"
c2s_require_encryption = false
allow_unencrypted_plain_auth = true
VirtualHost "{host}"
Component "{rooms}" "muc"
    modules_enabled = {{ "muc_mam" }}
    muc_room_locking = false
"""
# Nothing here may reach beyond this machine, or make a sound.
QUIET = dict.fromkeys(
    [
        "check_for_update",
        "plugins_update_check",
        "plugins_repository_enabled",
        "use_keyring",
        "use_stun_server",
        "sounds_on",
        "show_trayicon",
        "show_notifications",
        "show_help_start_chat",
    ],
    False,
)
# As docs/apps.md asks of the owner.
ASKED = {"chat_merge_consecutive_nickname": False}


class Failure(Exception):
    pass


async def until(what: str, holds: Callable[[], object], seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise Failure(f"waited {seconds:.0f} s for {what}")
        await asyncio.sleep(0.1)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class Relay:
    def __init__(self, target: int) -> None:
        self.target, self.port = target, free_port()
        self.ends: list[asyncio.StreamWriter] = []
        # While it is set, bytes vanish, as on a line that has died unnoticed.
        self.swallows = False
        self.sessions = 0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.target)
        self.ends += [writer, far_writer]
        await asyncio.gather(self.carry(reader, far_writer), self.carry(far_reader, writer))

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError):
            while data := await reader.read(65536):
                if not self.swallows:
                    self.sessions += b"<resumed " in data or b"<enabled " in data
                    writer.write(data)
        writer.transport.abort()

    def drop(self) -> None:
        for end in self.ends:
            end.transport.abort()
        self.ends, self.swallows = [], False


class Contact:
    """Another account. What it has received is what the daemon is judged by."""

    def __init__(self, user: str) -> None:
        self.jid = f"{user}@{HOST}"
        self.received: list[str] = []
        self.heard_in_rooms: list[tuple[str, str]] = []
        self.client = slixmpp.ClientXMPP(self.jid, PASSWORD)
        for plugin in ["xep_0030", "xep_0004", "xep_0045", "xep_0084"]:
            self.client.register_plugin(plugin)
        self.client["feature_mechanisms"].unencrypted_scram = True
        self.client.add_event_handler("message", self.take)

    def take(self, message: Any) -> None:
        if message["type"] == "groupchat":
            self.heard_in_rooms.append((message["mucnick"], message["body"]))
        elif message["type"] == "chat":
            self.received.append(message["body"])

    async def connect(self, port: int) -> None:
        self.client.connect(("127.0.0.1", port), force_starttls=False, disable_starttls=True)
        await self.client.wait_until("session_start", 60)
        self.client.send_presence()

    def say(self, text: str, room: str | None = None, is_file: bool = False, more: str = "") -> str:
        to, kind = (f"{room}@{ROOMS}", "groupchat") if room else (f"{OWNER}@{HOST}", "chat")
        message = self.client.make_message(to, text, mtype=kind)
        more += f"<x xmlns='jabber:x:oob'><url>{text}</url></x>" if is_file else ""
        message.xml.extend(slixmpp.ET.fromstring(f"<all>{more}</all>"))
        message.send()
        return str(message["id"])

    async def hide_avatar(self) -> None:
        """Publishes one that is wholly transparent."""

        def chunk(kind: bytes, data: bytes) -> bytes:
            return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

        header, pixels = struct.pack(">IIBBBBB", 64, 64, 8, 6, 0, 0, 0), zlib.compress(bytes(64 * (1 + 64 * 4)))
        picture = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
        avatars = self.client["xep_0084"]
        await avatars.publish_avatar(picture)
        about = {"id": avatars.generate_id(picture), "type": "image/png", "bytes": str(len(picture))}
        await avatars.publish_avatar_metadata(about)

    async def bookmark(self, room: str, title: str) -> None:
        """Has the account's clients join the room when they log in."""
        request = self.client.make_iq_set()
        conference = (
            f"<conference jid='{room}@{ROOMS}' name='{title}' autojoin='true'><nick>{OWNER}</nick></conference>"
        )
        storage = f"<query xmlns='jabber:iq:private'><storage xmlns='storage:bookmarks'>{conference}</storage></query>"
        request.xml.append(slixmpp.ET.fromstring(storage))
        await request.send()

    async def join(self, room: str, nickname: str, title: str | None = None) -> None:
        rooms, jid = self.client["xep_0045"], slixmpp.JID(f"{room}@{ROOMS}")
        await rooms.join_muc_wait(jid, nickname, maxstanzas=0, timeout=30)
        if title:
            form = await rooms.get_room_config(jid)
            form.set_values({"muc#roomconfig_roomname": title})
            await rooms.set_room_config(jid, form)


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port = folder, free_port()
        self.relay = Relay(self.port)
        self.contacts: dict[str, Contact] = {}
        self.processes: list[subprocess.Popen[bytes]] = []
        self.environment = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "NO_AT_BRIDGE": "1",
            "GSETTINGS_BACKEND": "memory",
            "UNDERSTUDY_NOTIFIER": "",
        }

    def start(self, *command: str | Path, keeps: tuple[int, ...] = (), **more: str) -> subprocess.Popen[bytes]:
        with (self.folder / f"{Path(command[0]).name}.log").open("ab") as log:
            environment = self.environment | more
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                pass_fds=keeps,
            )
        self.processes.append(process)
        return process

    def start_unprivileged(self, home: Path, *command: str | Path, **more: str) -> None:
        """Neither Gajim nor Prosody runs as root."""
        if os.geteuid() == 0:
            self.folder.chmod(0o755)
            subprocess.run(["chown", "-R", "nobody", home], check=True)
            command = ("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", *command)
        self.start(*command, keeps=(), HOME=str(home), **more)

    def run(self, *command: str | Path) -> str:
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False).stdout

    async def start_server(self, roster: dict[str, str], strangers: list[str]) -> None:
        """`roster` has the name that the owner has given to each user."""
        data = self.folder / "prosody"
        for store in ["accounts", "roster"]:
            (data / HOST / store).mkdir(parents=True)
        for user in [OWNER, *roster, *strangers]:
            (data / HOST / f"accounts/{user}.dat").write_text(f'return {{ password = "{PASSWORD}" }}')
        entry = '["{}@{}"] = {{ subscription = "both", groups = {{}}, name = "{}" }}'
        for user, known in {OWNER: roster, **{user: {OWNER: OWNER} for user in roster}}.items():
            entries = ", ".join(entry.format(other, HOST, name) for other, name in known.items())
            (data / HOST / f"roster/{user}.dat").write_text(f"return {{ [false] = {{ version = 1 }}, {entries} }}")
        (data / "config.lua").write_text(SERVER.format(folder=data, port=self.port, host=HOST, rooms=ROOMS))
        self.start_unprivileged(data, "prosody", "--config", data / "config.lua", "-F")
        await until("Prosody", self.server_listens)
        self.listener = await asyncio.start_server(self.relay.serve, "127.0.0.1", self.relay.port)
        self.contacts = {user: Contact(user) for user in [*roster, *strangers]}
        await asyncio.gather(*(contact.connect(self.port) for contact in self.contacts.values()))

    async def connect_owner(self) -> Contact:
        """As from another device of theirs."""
        owner = Contact(OWNER)
        await owner.connect(self.port)
        return owner

    def server_listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    async def start_display(self) -> None:
        read, write = os.pipe()
        screen = ["-screen", "0", "2400x1600x24", "-dpi", "96", "-nolisten", "tcp", "-noreset"]
        self.start("Xvfb", "-displayfd", str(write), *screen, keeps=(write,))
        os.close(write)
        with os.fdopen(read) as number:
            self.environment["DISPLAY"] = f":{number.readline().strip()}"
        self.start("openbox")
        await until("openbox", lambda: self.run("xdotool", "get_num_desktops"))

    async def start_gajim(self, chats: list[str], settings: dict[str, Any], **environment: str) -> None:
        """`chats` are the addresses that its list begins with."""
        home = self.folder / "gajim"
        home.mkdir()
        account = {
            "active": True,
            "name": OWNER,
            "hostname": HOST,
            "password": PASSWORD,
            "resource": "desk",
            "use_custom_host": True,
            "custom_host": "127.0.0.1",
            "custom_port": self.relay.port,
            "custom_type": "PLAIN",
            "use_plain_connection": True,
            "confirm_unencrypted_connection": False,
        }
        rows = [
            {
                "account": HOST,
                "jid": {"__type": "JID", "value": jid},
                "type": "contact",
                "pinned": False,
                "position": -1,
            }
            for jid in chats
        ]
        workspace = "00000000-0000-4000-8000-000000000000"
        app = QUIET | ASKED | {"mainwin_height": 700, "workspace_order": [workspace]} | settings
        tables: dict[str, Any] = {name: {} for name in ["soundevents", "status_presets", "proxies", "plugins"]}
        tables |= {"app": app, "workspaces": {workspace: {"chats": rows}}}
        with contextlib.closing(sqlite3.connect(home / "settings.sqlite")) as database, database:
            database.executescript(
                "CREATE TABLE settings (name TEXT UNIQUE, settings TEXT);"
                "CREATE TABLE account_settings (account TEXT UNIQUE, settings TEXT); PRAGMA user_version = 5;"
            )
            database.executemany("INSERT INTO settings VALUES (?, ?)", [(k, json.dumps(v)) for k, v in tables.items()])
            whole = {"account": account, "contact": {}, "group_chat": {}}
            database.execute("INSERT INTO account_settings VALUES (?, ?)", (HOST, json.dumps(whole)))
        self.start_unprivileged(home, "dbus-run-session", "gajim", "--config-path", home, **environment)
        await until("Gajim to log in", lambda: self.relay.sessions and self.window())

    def window(self) -> str:
        return self.run("xdotool", "search", "--onlyvisible", "--name", "^Gajim$").strip()

    def close(self) -> None:
        for process in reversed(self.processes):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
