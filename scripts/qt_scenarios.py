"""More scenarios for the Qt look-alike in ../shared, run as its own are.

`rehearsal` runs `doctor --rehearse --report`. `owner-answer` has the owner answer a question in File Transfer.
`menus` has order numbers copied and a chat marked unread, and `unknown-menus` has neither.
`traffic` sends 500 messages, seeded by UNDERSTUDY_SEED, and compares what was stored with what was said.
"""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
import unicodedata
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared/tools/qt-client"))
import hard_scenarios
import scenarios
from scenarios import OTHERS, OWNER, TOPICS, Failure

# Every scenario here runs the look-alike with menus.
scenarios.HERE = Path(__file__).resolve().parent / "qt_menus"

PEOPLE = ["林小雨", "陈大海", "Alice Li"]
GROUPS = ["周末爬山群", "售后群"]
MEMBERS = ["张三", "王小明", "Alice", "李经理"]
REPEATED = ["收到", "好的", "哈哈", "+1", "OK"]
MESSAGES, MESSAGES_A_LIST = 500, 125
CONFIG = """\
mode = "auto"
data_dir = "data"
identity = {{ owner = "{owner}", agent = "小凝" }}
limits = {{ settle = "1s", min_gap = "1s", per_hour = 500 }}
wechat = {{ idle = "1s", poll = "1s" }}
agents.default = {{ kind = "command", local = true, command = {command} }}
"""
AGENT = """\
import json, random, sys
turn = json.load(sys.stdin)["turn"]
print(json.dumps({"action": "reply", "text": "记下了，" + "、".join(random.Random(turn).sample(sys.argv[1:], 4))}))
"""
ASKING_AGENT = """\
import json, sys
answer = json.load(sys.stdin).get("owner_answer")
ask = {"action": "ask", "question": "咖啡机最低多少钱？", "text": "我去问一下老周。"}
print(json.dumps({"action": "reply", "text": "老周说：" + "".join(answer.split())} if answer else ask))
"""
FILE_TRANSFER = "文件传输助手"
DESK = """\
[[groups]]
id = "desk"
wechat = "售后群"
profile = "同事。"
mention = "@退款助手"
[[workflows]]
id = "refund"
name = "退款"
groups = ["desk"]
fields = ["order_id"]
key = ["order_id"]
confirm = ["确认退款"]
cancel = ["取消退款"]
executors.default = { kind = "command", command = ["true"] }
"""


def rehearsal(s: Any) -> None:
    s.client([OTHERS[0], PEOPLE[0]])
    s.daemon(PEOPLE[0])
    s.tell("open", chat=OTHERS[0])
    # The owner's window lies over the client.
    hard_scenarios.NOTES = hard_scenarios.NOTES.replace("700, 500, 280, 180", "0, 0, 1000, 700")
    hard_scenarios.notes(s, {"text/plain": "the owner's own"})
    report = s.folder / "report.zip"
    command = [s.binary, "doctor", "--rehearse", "--report", report, "--config", s.folder / "config.toml"]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200, check=False)
    print(ran.stdout + ran.stderr, end="")
    if ran.returncode or "from behind" not in ran.stdout or [event["chat"] for event in s.events("sent")] != [FILE_TRANSFER]:
        raise Failure("the rehearsal did not pass with one message to File Transfer")
    if not all(label in ran.stdout for label in ("复制链接", "删除聊天", "`copy`", "`mark-unread`")) or s.events("chosen"):
        raise Failure("the rehearsal did not show both menus' labels, or chose one")
    if hard_scenarios.notes(s)["text"] != "the owner's own" or s.events("opened")[-1]["chat"] != OTHERS[0]:
        raise Failure("the clipboard or the open chat did not come back")
    zipfile.ZipFile(report).extractall(s.folder / "report")
    pictures = sorted(map(str, (s.folder / "report").glob("*.png")))
    read = s.ask("read-screen", "--json", *pictures)
    written = (s.folder / "report/report.json").read_text("utf-8")
    if len(read.splitlines()) != 14 or any(word in read + written for word in ("小雨", "建国", "传输", "上次")):
        raise Failure("the report lacks a picture, or can be read")
    s.finish = s.boxes_intact


def owner_answer(s: Any) -> None:
    """With no iMessage: a question, the alert and the owner's answer in File Transfer, and one reply."""
    asker, bystander = PEOPLE[:2]
    s.client([OTHERS[0], asker, bystander])
    # What was there before is no command.
    for note in ("周五交房租", "pause"):
        s.say(FILE_TRANSFER, note, due=False, sender=OWNER)
    s.tell("open", chat=OTHERS[0])
    s.wait("the client", s.obeyed)
    config = CONFIG.format(owner=OWNER, command=json.dumps([sys.executable, "agent.py"])) + "alerts.wechat = true\n"
    for number, chat in enumerate((asker, bystander)):
        config += f'[[people]]\nid = "chat{number}"\nwechat = "{chat}"\nprofile = "老朋友。"\nrelationship = "friend"\n'
    (s.folder / "config.toml").write_text(config, "utf-8")
    (s.folder / "agent.py").write_text(ASKING_AGENT, "utf-8")
    s.env["UNDERSTUDY_NOTIFIER"] = ""

    def start() -> None:
        s.spawn("daemon", s.binary, "run", "--config", s.folder / "config.toml")
        s.wait("the first readings", lambda: all(s.ask("history", f"chat{number}", "--json") for number in (0, 1)))

    def received(chat: str) -> list[str]:
        return [event["text"].rsplit("\n", 1)[0] for event in s.events("sent") if event["chat"] == chat]

    start()
    s.wait("File Transfer to be read", lambda: any(event["chat"] == FILE_TRANSFER for event in s.events("opened")))
    s.rest(2)
    # The alert quotes this, and so is tall.
    s.say(asker, "\n".join([*(f"{topic}不用带了" for topic in TOPICS[:12]), "那台咖啡机还能再便宜点吗"]), due=False)
    s.wait("the holding reply and the alert", lambda: received(asker) and received(FILE_TRANSFER))
    alert = received(FILE_TRANSFER)[0]
    code = re.search(r"[A-Z]{2}[2-9]{3}", alert)
    if not code or "咖啡机最低多少钱" not in alert:
        raise Failure(f"the alert lacks the question or its code: {alert!r}")
    s.rest(2)
    s.say(FILE_TRANSFER, f"{code[0]} 2550，周一前有效", due=False, sender=OWNER)
    s.wait("the reply and the receipt", lambda: len(received(asker)) > 1 and len(received(FILE_TRANSFER)) > 1)
    s.rest(4)
    scenarios.stop(s.processes["daemon"])
    start()
    time.sleep(8)
    if [plain(text) for text in received(asker)] != [plain("我去问一下老周。"), plain("老周说：2550，周一前有效")]:
        raise Failure(f"{asker} received {received(asker)}")
    if len(received(FILE_TRANSFER)) != 2 or len(s.events("sent")) != 4:
        raise Failure(f"more was sent than the two replies, the alert and the receipt: {s.events('sent')}")
    if "chat0" in s.ask("questions", "--json") or s.events("opened")[-1]["chat"] != OTHERS[0]:
        raise Failure("the question is still open, or the open chat did not come back")
    s.finish = s.boxes_intact


def menus(s: Any, known: bool = True) -> None:
    """Talk in a workflow's group that is not for the agent, and runs past the top of the pane."""
    group, orders = GROUPS[1], [f"订单 {order}" for order in ("O0Il1", "0OlI1", "S5B8O0", "5S8B0O", "lI1Z27", "1lI2Z9")]
    s.env["UNDERSTUDY_QT_MENUS"] = "" if known else "unknown"
    s.client([OTHERS[0]])
    s.tell("create", chat=group, history=[(MEMBERS[0], "到家了吗"), (OWNER, "到了，苹果也到了")], members=8)
    s.tell("open", chat=OTHERS[0])
    (s.folder / "config.toml").write_text(CONFIG.format(owner=OWNER, command='["true"]') + DESK, "utf-8")
    s.env["UNDERSTUDY_NOTIFIER"] = ""
    s.spawn("daemon", s.binary, "run", "--config", s.folder / "config.toml")
    s.wait("the first reading", lambda: s.ask("history", "desk", "--json"))
    s.rest(2)
    hard_scenarios.notes(s, {"text/plain": "the owner's own"})
    for order in orders:
        s.say(group, order, due=False, sender=MEMBERS[1])

    def stored() -> list[str]:
        return [json.loads(line)["text"] for line in s.ask("history", "desk", "--json").splitlines()][2:]

    s.wait("the messages", lambda: len(stored()) >= len(orders))
    s.wait("the unread mark", lambda: s.events("marked-unread") or not known)
    s.rest(8)
    chosen = [event["label"] for event in s.events("chosen")]
    if known and (stored() != orders or set(chosen) != {"复制", "标为未读"}) or not known and chosen:
        raise Failure(f"{stored()} was stored, and {chosen} chosen")
    if s.events("menu")[-1]["open"] or None in [event["chat"] for event in s.events("opened")]:
        raise Failure("a menu is still open, or Escape closed a chat")
    if hard_scenarios.notes(s)["text"] != "the owner's own" or s.events("opened")[-1]["chat"] != OTHERS[0]:
        raise Failure("the clipboard or the open chat did not come back")
    s.finish = s.boxes_intact


def burst(dice: random.Random, group: bool) -> list[str]:
    def ordinary() -> str:
        topic = dice.choice(TOPICS)
        return dice.choice([f"{topic}还有吗", f"今天的{topic}很不错", f"第{dice.randint(2, 99)}箱{topic}到了", topic])

    def tall() -> str:
        lines = [f"第{number}项是{dice.choice(TOPICS)}" for number in range(1, dice.randint(8, 45))]
        return dice.choice(["\n", "，"]).join(lines * dice.choice([1, 1, 2]))

    texts: list[str] = []
    length = dice.choice([1, 1, 2, 3, 5, 8, 13, 25, 40])
    while len(texts) < length:
        roll = dice.random()
        if roll < 0.15:
            texts += [dice.choice(REPEATED)] * dice.choice([1, 2, 3, 6, 14])
        else:
            texts.append(tall() if roll < 0.21 else texts[-1] if roll < 0.27 and texts else ordinary())
    mention = [f"@{OWNER}\u2005{ordinary()}"] if group and dice.random() < 0.6 else []
    return texts[: length - len(mention)] + mention


def plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def traffic(s: Any) -> None:
    dice = random.Random(int(os.environ.get("UNDERSTUDY_SEED", "1")))
    listed = PEOPLE + GROUPS
    s.client([])
    command = json.dumps([sys.executable, "agent.py", *TOPICS], ensure_ascii=False)
    config = CONFIG.format(owner=OWNER, command=command)
    for number, chat in enumerate(listed):
        history = [(MEMBERS[0] if chat in GROUPS else chat, "到家了吗"), (OWNER, f"到了，{TOPICS[number]}也到了")]
        s.tell("create", chat=chat, history=history, members=8 if chat in GROUPS else 0)
        table, rest = ("groups", f'mention = "@{OWNER}"') if chat in GROUPS else ("people", 'relationship = "friend"')
        config += f'[[{table}]]\nid = "chat{number}"\nwechat = "{chat}"\nprofile = "老朋友。"\n{rest}\n'
    s.wait("the client", s.obeyed)
    (s.folder / "config.toml").write_text(config, "utf-8")
    (s.folder / "agent.py").write_text(AGENT, "utf-8")
    s.spawn("daemon", s.binary, "run", "--config", s.folder / "config.toml")

    def stored(chat: str) -> list[tuple[str, str]]:
        lines = s.ask("history", f"chat{listed.index(chat)}", "--json", "--limit", "2000").splitlines()
        theirs = [entry for entry in map(json.loads, lines) if entry["side"] == "in"]
        return [(entry.get("sender") or "", plain(entry["text"])) for entry in theirs]

    s.wait("the first reading", lambda: all(map(stored, listed)))
    said = {chat: stored(chat) for chat in listed}
    sent, others = 0, 0
    while sent < MESSAGES:
        # The list grows from the five listed chats to forty.
        while others < [0, 5, 15, 35][sent // MESSAGES_A_LIST]:
            s.tell("create", chat=OTHERS[others], history=[(OTHERS[others], "回头聊")])
            others += 1
        chats = dice.sample(listed, dice.choice([1, 1, 2]))
        at_once = dice.random() < 0.5
        if at_once:
            s.rest(1.5)
            s.processes["daemon"].send_signal(signal.SIGSTOP)
        for chat in chats:
            for text in burst(dice, chat in GROUPS)[: MESSAGES - sent]:
                sender = dice.choice(MEMBERS) if chat in GROUPS else ""
                s.say(chat, text, due=False, sender=sender)
                said[chat].append((sender, plain(text)))
                sent += 1
                time.sleep(0 if at_once else dice.random() * 0.3)
        for other in dice.sample(OTHERS[:others], min(others, dice.choice([0, 1, 12]))):
            s.say(other, "这条不在名单里", due=False)
        s.wait("the client", s.obeyed)
        s.processes["daemon"].send_signal(signal.SIGCONT)
        deadline = time.monotonic() + 100
        while any(len(stored(chat)) < len(said[chat]) for chat in chats) and time.monotonic() < deadline:
            time.sleep(1)
        for chat in chats:
            compare(chat, said[chat], stored(chat))
    s.rest(8)
    for chat in listed:
        compare(chat, said[chat], stored(chat))
    status = hard_scenarios.status(s)
    notices = [alert["notice"] for alert in status["alerts"] if alert["notice"] != "read-but-unanswered"]
    print(f"{sent} messages stored once each, {len(s.events('sent'))} replies, other alerts: {notices}")
    if status["concerns"]:
        raise Failure(f"a chat is left with a concern: {status['concerns']}")
    s.finish = s.boxes_intact


def compare(chat: str, said: list[tuple[str, str]], stored: list[tuple[str, str]]) -> None:
    if said != stored:
        at = next((n for n, pair in enumerate(zip(said, stored)) if pair[0] != pair[1]), min(len(said), len(stored)))
        raise Failure(f"{chat}: {len(said)} said and {len(stored)} stored; {said[at : at + 2]} is {stored[at : at + 2]}")


if __name__ == "__main__":
    scenarios.SCENARIOS = {"rehearsal": rehearsal, "owner-answer": owner_answer, "traffic": traffic}
    scenarios.SCENARIOS |= {"menus": menus, "unknown-menus": partial(menus, known=False)}
    sys.exit(scenarios.main())
