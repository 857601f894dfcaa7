"""Writes the first inputs and the dictionary of each fuzz target, and prints the targets' names.

    python3 scripts/fuzz_seeds.py FOLDER [TARGET...]

The fuzzer cannot see into a regular expression, so a dictionary holds the words that the parser's source spells out.
The seeds are the strings in its tests, the fixtures, and samples of each format. A zero byte parts an input's texts.
"""

import base64
import hashlib
import io
import json
import plistlib
import random
import re
import struct
import sys
import wave
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
ROOT = Path(__file__).resolve().parent.parent
MOST_SEEDS = 200
MOST_WORDS = 4000
# What Unicode folds, widens, hides or counts as a digit.
ODD_WORDS = [*"\0\n\u200b\u0301\ufe0f\u20e3\ufffc\u3000\u3164İßﬃ⑳½㍿ﷺ５٣，：👍", "9" * 20, "九九九"]
JSON_VALUES = ["1", "true", "null", '"a"', "{}", "[]"]


@dataclass
class Target:
    sources: str
    seeds: list[str | bytes]
    longest: int = 400
    is_json: bool = False
    words: list[str] = field(default_factory=list)


def files(patterns: str) -> list[Path]:
    found = [sorted(ROOT.glob(pattern)) for pattern in patterns.split()]
    if not all(found):
        sys.exit(f"a file is missing among {patterns}")
    return [path for paths in found for path in paths]


def contents(patterns: str) -> list[str | bytes]:
    return [path.read_bytes() for path in files(patterns)]


def strings(source: str) -> Iterator[str]:
    for _, raw, plain in re.findall(r"""(?s)//[^\n]*|'\\?"'|\br(#*)"(.*?)"\1|"((?:[^"\\]|\\.)*)\"""", source):
        yield raw or plain.replace("\\n", "\n").replace('\\"', '"')


def said_in(patterns: str, holding: str = "") -> list[str | bytes]:
    """The strings of these Rust files. Tests often join several by a bar."""
    texts = (text for path in files(patterns) for text in strings(path.read_text()))
    parts = (part for text in texts for part in ([text] if "\n" in text else text.split("|")))
    return [part for part in parts if part and re.search(holding, part)]


def words_in(patterns: str) -> Iterator[str]:
    for path in files(patterns):
        text = path.read_text()
        if path.suffix == ".rs":
            text = text.partition("#[cfg(test)]\nmod tests {")[0]
            yield from re.findall(r"(?m)^ +(?:pub )?(\w+): ", text)
            text = "|".join(strings(text))
        for phrase in re.split(r"\\[a-zA-Z]|[|,()\[\]{}<>^$*+?\\\n]", text):
            yield from [phrase, *phrase.split()]


def paired(seeds: list[str | bytes]) -> list[str | bytes]:
    return [f"{one!s}\0{other!s}" for one, other in zip(seeds, seeds[-1:] + seeds, strict=False)]


def rows(path: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in (ROOT / path).read_text().splitlines()]


def as_json(values: Iterable[object]) -> list[str | bytes]:
    return [json.dumps(value, ensure_ascii=False, separators=(",", ":")) for value in values]


def plists(value: dict[str, object]) -> list[str | bytes]:
    return [plistlib.dumps(value, fmt=form) for form in (plistlib.FMT_BINARY, plistlib.FMT_XML)]


def drafts() -> list[str | bytes]:
    notes = "# 价目\n| | 6寸 | 8寸 |\n| 草莓 | 168 | 238 |\nMon-Fri 9:00-18:00. Free shipping over $50."
    backings = ["", notes, "\0不行，2550，周一前有效", "\0yes, Tuesday at 3pm", "\0\0已退款 299 元"]
    lines = [line.split("\t") for line in (ROOT / "fixtures/commitments.tsv").read_text().splitlines()]
    pairs = [(line[2], line[1]) for line in lines if len(line) > 2][::20]
    pairs += [(row["draft"], "\n".join(row["conversation"])) for row in rows("fixtures/drafts.jsonl")]
    pairs += [(row["text"], "") for row in rows("fixtures/promises.jsonl")][::5]
    return [f"{draft}\0{asked}\0{backings[at % len(backings)]}" for at, (draft, asked) in enumerate(pairs)]


def answers() -> list[str | bytes]:
    task = {"id": 3, "fields": {"amount": 59.9}, "confidence": 1}
    reading = {"emotion": "sad", "stakes": [{"a": "b"}]}
    whole = as_json(
        [
            {"action": "ask", "text": "好的", "question": "几点", "follow_up": {"at": "2h", "about": "a"}},
            {"text": "Sure (^_^)", "task": task, "tasks": [task], "reading": reading, "facts": ["a"]},
        ]
    )
    frames = ["{}", "<think>hm</think>{}", "Here:\n```json\n{}\n```\nDone.", "assistantfinal{}"]
    return [frame.format(answer) for frame in frames for answer in whole]


def responses() -> list[str | bytes]:
    text, nothing = '{"action":"reply","text":"hi"}', {"entries": list[str]()}
    blocks = [{"type": "thinking"}, {"type": "text", "text": text, "thought": False}]
    prompt = {"tools": nothing, "skills": nothing, "injectedWorkspaceFiles": []}
    meta = {"systemPromptReport": prompt, "agentMeta": {"agentHarnessId": "openclaw"}, "stopReason": "stop"}
    agent = {"tools": {"deny": ["*"]}, "skills": [], "contextInjection": "never"}
    plugins = {"entries": {"a": {"hooks": {"allowConversationAccess": True, "allowPromptInjection": False}}}}
    return as_json(
        [
            {"choices": [{"finish_reason": "stop", "message": {"content": text, "tool_calls": []}}]},
            {"choices": [{"message": {"content": blocks, "refusal": "", "function_call": {"name": ""}}}]},
            {"stop_reason": "end_turn", "content": blocks},
            {"error": {"code": 400, "message": "context length", "errors": [{"msg": "schema"}]}},
            {"status": "ok", "result": {"payloads": [{"text": text}], "meta": meta}},
            {"config": {"agents": {"entries": {"understudy": agent}}, "plugins": plugins}},
        ]
    )


def bridge_lines() -> list[str | bytes]:
    message = {"type": "message", "id": "1", "chat": "7", "text": "hi", "at": "2027-06-01T00:00:00Z"}
    attached = [{"path": "a.jpg", "mime": "image/jpeg"}, {"path": "b", "mime": "audio/ogg"}, {"name": "c"}, 4]
    others = [
        {**message, "chat": "8", "sender": "a", "quote": "b", "from_me": True, "at": "2026-12-31T00:00:00Z"},
        {**message, "kind": "voice", "text": "", "attachments": attached},
        {**message, "attachments": attached},
        {**message, "revises": "0", "deleted": False},
        {"type": "hello", "understands": ["listed", "recent"]},
        {"type": "health", "connected": False, "reason": "logged-out", "remedy": "link"},
        {"type": "recent", "chats": [{"chat": "9", "group": True, "name": "a"}]},
        {"type": "result", "request_id": "r", "status": "unknown", "ask_again": True},
    ]
    return as_json([other, {"type": "health", "connected": True}, message] for other in others)


def telegram_updates() -> list[str | bytes]:
    theirs = {"message_id": 5, "date": 1900000000, "chat": {"id": 7}, "business_connection_id": "c"}
    own = {"message_id": 6, "date": 1900000000, "chat": {"id": 1}, "from": {"id": 1}, "text": "/start"}
    prompt = {**own, "from": {"id": 2}, "text": "✏️ edit KM482\na"}
    held: list[dict[str, object]] = [
        {"text": "hi", "quote": {"text": "a"}, "sender_business_bot": {"id": 2}},
        {"caption": "a", "photo": [{"file_id": "f", "width": 9}]},
        {"voice": {"file_id": "f"}, "reply_to_message": {**theirs, "sticker": {"emoji": "👍"}}},
        {"document": {"file_id": "f", "mime_type": "image/png", "file_name": "a"}},
        {"location": {"latitude": 1.5}, "is_from_offline": False},
        {"rich_message": {"blocks": [{"text": ["a", {"text": "b"}]}]}},
    ]
    kinds = "business_message", "edited_business_message"
    events: list[dict[str, object]] = [{kind: theirs | more} for more in held for kind in kinds]
    events += [
        {"deleted_business_messages": {**theirs, "message_ids": [5]}},
        {"business_connection": {"id": "c", "user": {"id": 1}, "is_enabled": True, "rights": {"can_reply": True}}},
        {"message": {**own, "reply_to_message": prompt}},
        {"callback_query": {"id": "q", "from": {"id": 1}, "message": prompt, "data": "ok:3:0000abcd"}},
    ]
    pairs = zip(events, events[1:] + events, strict=False)
    return as_json([{"update_id": 1, **one}, {"update_id": 2, **other}] for one, other in pairs)


def notes() -> list[str | bytes]:
    body = "# Shop\n<!-- a -->\n| a | b |\n|-|-|\n| 1 | 2 |\n\n## 地址\n" + "文三路 138 0000 0000，" * 45
    tops = ["", "---\nfor: [lin, all:family]\n---\n", "---\ntags: [a]\n---\n", "---\nfor:\n  - 朋友\n---\n"]
    whole: list[str | bytes] = [f"{top}{body}\0shop/hours.md\0where? 地址" for top in tops]
    return whole + said_in("tests/suite/audiences.rs tests/suite/notes.rs", "\n")


def calendars() -> list[str | bytes]:
    event = "BEGIN:VEVENT\nUID:a\nSUMMARY:a\nDTSTART;TZID=Europe/Berlin:20261228T090000\n{}\nEND:VEVENT\n"
    change = event.format("RECURRENCE-ID;RANGE=THISANDFUTURE:20270102T080000Z\nSEQUENCE:2\nCLASS:PRIVATE")
    parts = [
        event.format("DURATION:P1DT2H\nRRULE:FREQ=DAILY;INTERVAL=2;COUNT=90\nEXDATE:20270101T080000Z") + change,
        event.format("DTEND:20261228T100000\nRRULE:FREQ=WEEKLY;BYDAY=MO,SU;BYHOUR=2,9;UNTIL=20280101"),
        event.format("RRULE:FREQ=MONTHLY;BYMONTHDAY=-1,14;BYSETPOS=1\nRDATE;VALUE=PERIOD:20270105T010000Z/PT1H"),
        "BEGIN:VFREEBUSY\nFREEBUSY;FBTYPE=BUSY:20270102T080000Z/20270320T090000Z\nEND:VFREEBUSY\n",
    ]
    return contents("fixtures/calendars/*") + [f"BEGIN:VCALENDAR\n{part}END:VCALENDAR\n" for part in parts]


def configs() -> list[str | bytes]:
    start = '[identity]\nowner = "a"\nagent = "b"\n'
    described = start + "[apps.other]\n" + (ROOT / "src/channel/apps/gajim.toml").read_text()
    more = '[telegram]\nowner = 1\napi_key_env = "A"\n[limits]\nduty_hours = "mon-fri 9:00-18:00"\n'
    whole = contents("fixtures/released/*.toml config.example.toml examples/refund-desk/config.toml src/sim/demo.toml")
    texts = [text.decode() if isinstance(text, bytes) else text for text in [*whole, described, start + more]]
    # A change to a comment finds nothing.
    return [re.sub(r"(?m)(^| +)#( .*)?\n|^prompt_file.*\n", "\n", text).replace("\n\n", "\n") for text in texts]


def media() -> list[str | bytes]:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head, pixels = struct.pack(">IIBBBBB", 2, 2, 8, 6, 0, 0, 0), zlib.compress(b"\0abcdefgh" * 2)
    png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    gif = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    webp = base64.b64decode("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
    sound = io.BytesIO()
    with wave.open(sound, "wb") as writer:
        writer.setparams((1, 2, 16000, 0, "NONE", ""))
        writer.writeframes(bytes(range(32)))
    starts = [b"OggS", b"ID3\4", b"caff", b"#!AMR\n", b"fLaC", b"\0\0\0\x14ftypM4A ", b"\0\0\0\x14ftyp3gp4"]
    return [*contents("fixtures/pictures/*"), png, gif, webp, sound.getvalue(), *(it + bytes(40) for it in starts)]


def targets() -> dict[str, Target]:
    domain, suite = "src/domain", "tests/suite"
    body = b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01+\x05hello\x86"
    heard = body + b"IMAudioTranscription\x86\x92\x84\x96\x96\x81\x02\x00hi"
    numbers = f"{domain}/figures.rs {domain}/shapes.rs {domain}/private.rs {domain}/lexicon/numbers.txt"
    figures = said_in(f"{suite}/numbers.rs", r"\d{3}|@|[一二三四五六七八九]{3}")
    messages: list[str | bytes] = [row["text"] for row in rows("fixtures/messages.jsonl")]
    sentences = [line for path in files("src/wording/catalogue/*.txt") for line in path.read_text().splitlines()]
    frames = ["Liked “{}”", "Reacted 👍 to “{}”", "赞了“{}”", "A aimé « {} »", "Gefällt „{}“", "Loved an image"]
    quoted = "周六见 ok", "周…"
    reports = [{"status": word, "message": "好 a", "paid": 59.9, "a": [1]} for word in ("executed", "found", "failed")]
    strokes: list[str | bytes] = [bytes(16), bytes([0, 0, 0, 0, 1, 0, 0, 0, 150, 90, 30, 9, 0, 0, 5, 99])]
    return {
        "phone": Target(f"{domain}/phone/*.rs {domain}/when/*.rs", said_in(f"{domain}/phone/tests.rs"), 200),
        "times": Target(
            f"{domain}/when/*.rs {domain}/duty.rs",
            [*said_in(f"{domain}/when/tests.rs"), "mon-fri 9:00-18:00", "23:00-08:00", "2027-01-05 15:30"],
            100,
        ),
        "amounts": Target(f"{domain}/amount/*.rs", said_in(f"{suite}/amounts.rs"), 120, words=[*"十百千万亿块毛零点"]),
        "tasks": Target(f"{domain}/task/*.rs", paired(said_in(f"{suite}/desk*.rs", "T-|退|#"))),
        "codes": Target(f"{domain}/code*.rs {numbers}", figures, 200, words=["验证码", "code is "]),
        "redaction": Target(numbers, paired(figures)),
        "intent": Target(f"{domain}/lexicon/intent.txt {domain}/courtesy.rs", paired(messages)),
        "search": Target(f"{domain}/search_terms.rs", paired([*messages[::9], "école Москвы مَدْرَسَة ภาษา 한국"])),
        "answer": Target(
            f"src/agent/parse.rs src/agent/reasoning.rs {domain}/answer.rs {domain}/prose/*",
            answers() + said_in(f"{domain}/prose/tests.rs")[::2] + said_in(f"{suite}/answers.rs", "action"),
            600,
        ),
        "response": Target("src/agent/co*.rs src/agent/openai.rs src/agent/openclaw/*.rs", responses(), 800, True),
        "gates": Target(
            " ".join(f"{domain}/lexicon/{name}.txt" for name in ("terms", "commitments", "gates", "promises")),
            drafts(),
            500,
        ),
        "report": Target("src/executor/report.rs", as_json(reports), 800, True),
        "catalogue": Target("src/wording/catalogue/*.txt", [line.partition(" ⇒ ")[0] for line in sentences]),
        "bridge": Target(f"src/channel/bridge/*.rs {domain}/message.rs", bridge_lines(), 1000, True),
        "telegram": Target("src/channel/telegram/types.rs src/channel/telegram/co*.rs", telegram_updates(), 1200, True),
        "button": Target(f"{domain}/remote.rs", ["ok:3:0000abcd", "✏️ edit KM482"], 64),
        "body": Target("", [body, heard, b"\xff\xfeh\0"]),
        "edits": Target("", plists({"rp": [0], "ec": {"0": [{"t": body, "d": 1.5}]}}), 1024),
        "tapback": Target(
            "src/channel/imessage/tapback.*",
            [f"{frame.format(text)}\0周六见 ok\0+86 138 0000 0000(smsft)" for frame in frames for text in quoted],
        ),
        "payload": Target("", plists({"req": {"titl": ["key", "%@ wrote", ["林小雨"]]}, "uuid": b"01"}), 1024),
        "label": Target(f"{domain}/time_label.rs", ["\1\1昨天 下午3:05", "\1\x012026年9月2日 星期三 11:05 PM"], 100),
        "note": Target(f"{domain}/knowledge/*.rs", notes(), 2000, words=["---\n", "for: ", "\n# ", "\n| "]),
        "calendar": Target("fixtures/calendars/*", calendars(), 2500, words=["99991231", "00000101", "4294967295"]),
        "config": Target("config.example.toml src/config/*.rs src/channel/apps/settings.rs", configs(), 4000),
        "key": Target("", ["123456:AA-b_c\n", "\ufeffsk-abc\r\n", "sk-abc".encode("utf-16")], 100),
        "media": Target("src/media/source.rs", media(), 1024),
        **{name: Target("", strokes, 256) for name in ("screen", "menu", "app", "picture")},
    }


def some(items: Iterable[T], most: int) -> list[T]:
    distinct = list(dict.fromkeys(items))
    return random.Random(1).sample(distinct, min(most, len(distinct)))


def write(target: Target, corpus: Path) -> None:
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = (seed.encode() if isinstance(seed, str) else seed for seed in target.seeds)
    for seed in some((seed for seed in seeds if len(seed) <= target.longest), MOST_SEEDS):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    words = some((word for word in words_in(target.sources) if 0 < len(word.encode()) <= 40), MOST_WORDS)
    if target.is_json:
        words += [f'"{word}":{value},' for word in words if word.isidentifier() for value in JSON_VALUES]
    spelt = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words + target.words + ODD_WORDS)
    corpus.with_suffix(".words").write_text("".join(f'"{word}"\n' for word in spelt))
    corpus.with_suffix(".longest").write_text(str(target.longest))


def main() -> None:
    known = targets()
    for name in sys.argv[2:] or known:
        if name not in known:
            sys.exit(f"there is no target {name}, only: {' '.join(known)}")
        write(known[name], Path(sys.argv[1], name))
        print(name)


if __name__ == "__main__":
    main()
