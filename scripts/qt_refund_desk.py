"""A refund desk's day in the Qt look-alike, with the example's config and shop, and the default caps.

It is judged by what the group received and by the shop's books. `--requests N` gives its size, though the awkward
requests are always made, and UNDERSTUDY_SEED picks the ordinary ones. The other arguments are the look-alike's own.
"""

import argparse
import csv
import io
import json
import os
import random
import re
import sys
import urllib.request
from collections import Counter
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared/tools/qt-client"))
import hard_scenarios
import scenarios
from qt_scenarios import compare, plain

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/refund-desk"
GROUP, FINANCE, CUSTOMER, OWNER = "售后群", "财务小王", "顾客林女士", scenarios.OWNER
JIE, MEI, WEI, CHIEF = "阿杰", "小美", "大伟", "王主管"
AT, CONFIRM = "@退款助手\u2005", "确认退款"
LONG_ORDER = "3141592653589793238"
REASONS = ["客户取消", "尺码不对", "少发配件", "包装破损", "发货晚了"]
# The shop's goods come round in fives: 59.90, 199, 128, 1299 and 39.50.
ORDERS = [f"T-{number}" for number in [*range(1001, 1026), *range(2001, 2006), *range(3001, 4001)]] + [LONG_ORDER]

# A platform whose executor does as the file `mood` says.
MOODY = """\
import json, pathlib, sys, urllib.request
task, mood = sys.stdin.buffer.read(), pathlib.Path("mood").read_text()
if mood == "logged-out":
    sys.exit(print(json.dumps({"status": "failed", "message": "Su 后台登录已过期"})))
if mood == "crash":
    raise KeyError("session_token")
headers = {"Idempotency-Key": json.loads(task)["idempotency_key"]}
answer = json.load(urllib.request.urlopen(urllib.request.Request(sys.argv[1] + "/api/refunds", task, headers)))
print(json.dumps(answer | ({"message": "已退款，客服电话 13800138000"} if mood == "chatty" else {})))
"""
ADDITIONS = """
[workflows.executors.su]
kind = "command"
command = {command}

[[people]]
id = "customer"
wechat = "{customer}"
profile = "顾客。"
relationship = "stranger"

[limits]
settle = "1s"
min_gap = "1s"

[wechat]
idle = "1s"
poll = "1s"
"""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise scenarios.Failure(fault)


def changed(text: str, *changes: tuple[str, str]) -> str:
    for old, new in changes:
        require(old in text, f"the config has no {old}")
        text = text.replace(old, new)
    return text


class Desk:
    def __init__(self, s: Any) -> None:
        self.s = s
        self.requests = 0
        # What the shop's books must hold at the end, and what was said in the group.
        self.due: list[tuple[str, Decimal]] = []
        self.said: list[tuple[str, str]] = []
        self.heard_up_to = 0
        s.client([scenarios.OTHERS[0]])
        s.tell("create", chat=GROUP, history=[(OWNER, "退款找助手就行")], members=8)
        s.tell("create", chat=FINANCE, history=[(FINANCE, "报表发你了")])
        s.tell("create", chat=CUSTOMER, history=[(CUSTOMER, "杯子发货了吗")])
        s.spawn("shop", sys.executable, EXAMPLE / "shop.py", "--port", "0", *ORDERS)
        s.wait("the shop", lambda: s.obeyed() and (s.folder / "shop.log").read_text().endswith("\n"))
        self.shop = (s.folder / "shop.log").read_text().strip()
        (s.folder / "su.py").write_text(MOODY, "utf-8")
        self.mood("well")
        self.config = changed(
            (EXAMPLE / "config.toml").read_text("utf-8"),
            ("http://127.0.0.1:8730", self.shop),
            ('approval = "owner"', f'approval = "requester"\napprovers = ["{CHIEF}"]\npeople = ["customer"]\n'),
            ("<platform>p[a-z]+", "<platform>p[a-z]+|su"),
            (r"<order_id>T-?\d+", r"<order_id>T-?\d+|\d{19}"),
            (r"order_id = 'T-\d+'", r"order_id = '[Tt]-?\d+|\d{19}'"),
        ) + ADDITIONS.format(command=json.dumps([sys.executable, "su.py", self.shop]), customer=CUSTOMER)
        (s.folder / "config.toml").write_text(self.config, "utf-8")
        s.env["UNDERSTUDY_NOTIFIER"] = ""
        s.spawn("daemon", s.binary, "run", "--config", s.folder / "config.toml")
        for party in ("refunds", "finance", "customer"):
            s.wait(f"the first reading of {party}", partial(s.ask, "history", party, "--json"))
        s.rest(2)

    def mood(self, mood: str) -> None:
        (self.s.folder / "mood").write_text(mood)

    def configure(self, *changes: tuple[str, str]) -> None:
        def reloads() -> int:
            return int((self.s.folder / "daemon.err").read_text("utf-8").count('step="config"'))

        before = reloads()
        (self.s.folder / "config.toml").write_text(changed(self.config, *changes), "utf-8")
        self.s.wait("the new config", lambda: reloads() > before)

    def say(self, *messages: tuple[str, str], chat: str = GROUP) -> None:
        """All at once. `hear` then looks only at what comes after."""
        self.heard_up_to = len(self.s.events("sent"))
        for sender, text in messages:
            self.s.say(chat, text, due=False, sender=sender)
            if chat == GROUP and sender != OWNER:
                self.said.append((re.sub("[🌸🍀]", "\ufffc", sender), plain(text)))

    def hear(self, *words: str, chat: str = GROUP) -> str:
        def reply() -> str:
            texts = (sent["text"] for sent in self.s.events("sent")[self.heard_up_to :] if sent["chat"] == chat)
            return next((text for text in texts if all(plain(word) in plain(text) for word in words)), "")

        hard_scenarios.within(self.s, 90, f"{words} in {chat}", reply)
        # Nobody answers before the reply is on their screen.
        self.s.rest(0.6)
        return reply()

    def ask(self, sender: str, request: str, *words: str) -> int:
        """Gives the number of the first task in the reply, if it has one."""
        self.requests += 1
        self.say((sender, AT + request))
        number = re.search(r"#(\d+)", self.hear(*words))
        return int(number[1]) if number else 0

    def answer(self, sender: str, text: str, *words: str) -> str:
        self.say((sender, text))
        return self.hear(*words)

    def done(self, task: int, order: str, amount: str | Decimal) -> None:
        self.hear(f"#{task} 已完成")
        self.due.append((order, Decimal(amount)))

    def confirm(self, sender: str, task: int, order: str, amount: str) -> None:
        self.say((sender, CONFIRM))
        self.done(task, order, amount)

    def show(self, task: int) -> Any:
        return json.loads(self.s.ask("tasks", "show", str(task), "--json").splitlines()[0])

    def waits_for_the_owner(self, task: int) -> None:
        hard_scenarios.within(self.s, 60, f"#{task} to wait for the owner", lambda: self.show(task)["awaits_approval"])

    def owner_runs(self, *words: object) -> str:
        self.heard_up_to = len(self.s.events("sent"))
        return str(self.s.ask("tasks", *map(str, words)))

    def shop_call(self, path: str, fields: dict[str, str] | None = None) -> Any:
        task = json.dumps({"protocol": 1, "idempotency_key": str(fields), "fields": fields}, ensure_ascii=True)
        headers = {"Idempotency-Key": str(fields)}
        request = urllib.request.Request(self.shop + path, task.encode() if fields else None, headers)
        with urllib.request.urlopen(request, timeout=10) as response:
            return json.load(response)


def a_field_is_added(d: Desk) -> None:
    limits = d.config[d.config.index("[workflows.amount]") : d.config.index("# What was bought")]
    d.configure((limits, ""), ('"amount", ', ""), ('amount = "金额", ', ""), ('approval = "requester"\n', "\n"))
    task = d.ask(JIE, "pa 订单 T-1001 退款，原因：客户取消", "核对", "T-1001")
    d.say((JIE, CONFIRM))
    d.waits_for_the_owner(task)
    d.configure()
    d.s.ask("tasks", "approve", str(task))
    d.hear("还缺", "金额")
    d.answer(JIE, "¥59.90", "核对", "59.90", "马克杯")
    d.confirm(JIE, task, "T-1001", "59.90")


def four_messages_at_once(d: Desk) -> None:
    orders = {JIE: "T-1006", MEI: "T-1007", WEI: "T-1008"}
    tasks = {who: d.ask(who, f"pa 订单 {order} 退 30 元，原因：少发配件", "核对", order) for who, order in orders.items()}
    d.say((JIE, CONFIRM), (MEI, CONFIRM), (MEI, "谢谢"), (WEI, CONFIRM))
    for who in (JIE, WEI):
        d.done(tasks[who], orders[who], "30")
    if f"#{tasks[MEI]} 已完成" not in d.hear(f"#{tasks[MEI]}"):
        d.say((MEI, CONFIRM))
    d.done(tasks[MEI], orders[MEI], "30")


def two_orders_and_one_taken_back(d: Desk) -> None:
    first = d.ask(JIE, "pa 订单 T-1002 和 T-1003 都退款，原因：重复下单", "T-1002", "T-1003", "金额")
    d.answer(JIE, "各退 120 元", "核对", "T-1002", "T-1003")
    d.configure(('approval = "requester"\n', "\n"))
    d.say((JIE, f"{CONFIRM} #{first} #{first + 1}"))
    d.waits_for_the_owner(first + 1)
    d.answer(JIE, AT + "T-1003 客户又要了，先别退", f"#{first + 1}", "暂停")
    require("Approved" not in d.owner_runs("approve", first + 1), "the old id of a held task was approved")
    require("先别退" in d.owner_runs("show", first + 1), "the words that held a task are not shown")
    d.say((OWNER, f"同意 #{first}"))
    d.done(first, "T-1002", "120")
    d.owner_runs("resolve", first + 1, "--cancel", "--note", "客户不退了")
    d.configure()


def two_quick_messages(d: Desk) -> None:
    d.requests += 2
    d.say((MEI, AT + "pa 订单 T-1011 退 11 元，原因：发货晚了"), (MEI, AT + "pa 订单 T-1012 退 12 元，原因：包装破损"))
    d.hear("T-1011")
    first = int(re.findall(r"#(\d+)", d.hear("T-1012"))[-1]) - 1
    third = d.ask(MEI, "pa 订单 T-1013 退 13 元，原因：尺码不对", "核对", "T-1013")
    d.answer(MEI, CONFIRM, "哪一个")
    d.say((MEI, f"{CONFIRM} #{first} #{first + 1} #{third}"))
    for task, amount in ((first, "11"), (first + 1, "12"), (third, "13")):
        d.done(task, f"T-10{amount}", amount)


def part_of_a_number(d: Desk) -> None:
    careless = re.findall(r"(?m)^.*<amount>.*$", d.config)[0]
    d.configure((careless, r"'(?P<amount>\d{3}) 元', '(?P<amount>\d+)\.',"))
    large = d.ask(JIE, "pa 订单 T-1004 退 1,299 元，原因：不制冷", "金额")
    small = d.ask(WEI, "pa 订单 T-1016 退 59.90 元，原因：客户取消", "金额")
    require(not {d.show(large)["amount"], d.show(small)["amount"]} & {"299.00", "59.00"}, "part of a number was taken")
    d.configure()
    d.answer(WEI, "五十九块九", "核对", "59.90")
    d.confirm(WEI, small, "T-1016", "59.90")
    d.answer(JIE, "1,299", "核对", "1299", "咖啡机")
    d.say((JIE, CONFIRM))
    d.waits_for_the_owner(large)
    d.say((OWNER, f"{CONFIRM} #{large}"))
    d.done(large, "T-1004", "1299")


def refused_values(d: Desk) -> None:
    d.configure(("patterns = { ", r"patterns = { amount = '\d{1,3}(\.\d+)?', "))
    task = d.ask(WEI, "pdd 订单 T-1009 退款", "pdd", "不行")
    d.answer(WEI, "pa", "还缺")
    d.answer(WEI, AT + "金额 2999 元", "2999", "不行")
    d.configure()
    d.answer(WEI, "两百五", "不止一种理解")
    d.answer(WEI, "５９元", "还缺", "原因")
    d.answer(WEI, "原因：尺码不对", "核对", "尺码不对")
    d.answer(WEI, "ok", CONFIRM)
    d.confirm(WEI, task, "T-1009", "59")
    d.ask(MEI, "pa 订单 T-1014 退 1.2万，原因：坏了", "上限")


def failures(d: Desk) -> None:
    d.mood("logged-out")
    failed = d.ask(JIE, "su 订单 T-2001 退 50 元，原因：客户取消", "核对")
    d.answer(JIE, CONFIRM, "登录已过期")
    require(failed in [task["task"] for task in hard_scenarios.status(d.s)["tasks"]], "status omits a failed task")
    d.mood("crash")
    d.owner_runs("resolve", failed, "--retry")
    d.hear(f"#{failed}", "人工")
    d.mood("chatty")
    d.owner_runs("resolve", failed, "--retry")
    d.done(failed, "T-2001", "50")
    shown = d.owner_runs("show", failed)
    require("Su 后台登录已过期" in shown and "KeyError: 'session_token'" in shown, f"a run's cause is lost: {shown}")

    d.mood("logged-out")
    failed = d.ask(MEI, "su 订单 T-2002 退 40 元，原因：客户取消", "核对")
    d.answer(MEI, CONFIRM, "登录已过期")
    d.answer(MEI, f"取消退款 #{failed}", f"#{failed}", "取消")
    failed = d.ask(MEI, "su 订单 T-2005 退 10 元，原因：有划痕", "核对")
    d.answer(MEI, CONFIRM, "登录已过期")
    d.mood("well")
    d.confirm(MEI, d.ask(MEI, "su 订单 T-2005 退 10 元，原因：有划痕", "核对"), "T-2005", "10")
    further = d.ask(MEI, "su 订单 T-2005 再补退 20 元", "原因")
    if d.show(further)["state"] == "need-info":
        d.answer(MEI, "少发配件", "核对")
    d.say((MEI, CONFIRM))
    d.waits_for_the_owner(further)
    d.owner_runs("approve", further)
    d.done(further, "T-2005", "20")


def who_may_confirm(d: Desk) -> None:
    task = d.ask("小美🌸", "pa 订单 T-1017 退 17 元，原因：客户取消", "T-1017")
    d.answer("小美🍀", CONFIRM, f"#{task}")
    require(d.show(task)["state"] == "wait-confirm", "a look-alike confirmed")
    d.answer("小美🌸", AT + f"#{task} 订单改成 T-1018", "T-1018")
    d.say((CHIEF, f"{CONFIRM} #{task}"))
    d.done(task, "T-1018", "17")
    shown = d.show(task)
    require(shown["confirmer"] == CHIEF and any(event.get("old") == "T-1017" for event in shown["events"]), str(shown))


def repeats_and_questions(d: Desk) -> None:
    before = d.owner_runs("--totals")
    d.answer(WEI, AT + "T-1002 退了吗", "T-1002", "已完成")
    d.answer(MEI, AT + "T-1001 退了吗", "T-1001", "已完成")
    d.ask(WEI, "pa 订单 t-1001 退 59.9 元，原因：客户取消", "已经有了")
    require(d.owner_runs("--totals") == before, "a question or a repeat began a task")
    for request in ("pa 订单 T1001", "su 订单 T-1001"):
        d.ask(WEI, f"{request} 退 59.90 元，原因：客户取消", "注意", "已完成")
        d.answer(WEI, "取消退款", "已取消")
    d.confirm(JIE, d.ask(JIE, f"pa 订单 {LONG_ORDER} 退 9.99 元，原因：差价", "核对", LONG_ORDER), LONG_ORDER, "9.99")


def finance_and_a_customer(d: Desk) -> None:
    task = d.ask(WEI, "pc 订单 T-1023 退 128 元，原因：起球", "核对")
    d.say((WEI, CONFIRM))
    d.hear(f"#{task}", "T-1023", chat=FINANCE)
    d.shop_call("/api/refunds", {"order_id": "T-1023", "amount": "128", "reason": "pilling"})
    d.say((FINANCE, f"#{task} 已退，退了 128 元"), chat=FINANCE)
    d.done(task, "T-1023", "128")

    d.requests += 1
    for text, word in (("杯子收到是碎的，订单 T-1005，我要退货", "还缺"), ("pa，退 39.5 元，原因：碎了", "核对")):
        d.say((CUSTOMER, text), chat=CUSTOMER)
        task = int(re.findall(r"#(\d+)", d.hear(word, chat=CUSTOMER))[0])
    d.say((CUSTOMER, CONFIRM), chat=CUSTOMER)
    d.waits_for_the_owner(task)
    d.owner_runs("approve", task)
    d.hear("已完成", chat=CUSTOMER)
    d.due.append(("T-1005", Decimal("39.50")))


def ordinary(d: Desk, dice: random.Random, senders: list[str]) -> None:
    """They ask at once, and confirm at once."""
    asked, requests = [], []
    for sender in senders:
        d.requests += 1
        order, reason = f"T-{3000 + d.requests}", dice.choice(REASONS)
        amount = Decimal(dice.randint(100, int(Decimal(d.shop_call(f"/api/orders/{order}")["paid"]) * 100))) / 100
        written = dice.choice([f"{amount:,} 元", f"¥{amount:.2f}", f"{amount}元", f"{amount}"])
        asked.append((order, amount))
        requests.append((sender, f"{AT}pa 订单 {order} 退 {written}，原因：{reason}"))
    d.say(*requests)
    tasks = [int(re.findall(r"#(\d+)", d.hear("核对", order))[0]) for order, _ in asked]
    d.say(*((sender, CONFIRM) for sender in dice.sample(senders, len(senders))))
    if large := [task for task, (_, amount) in zip(tasks, asked) if amount > 200]:
        for task in large:
            d.waits_for_the_owner(task)
        d.s.ask("tasks", "approve", *map(str, large))
    for task, (order, amount) in zip(tasks, asked):
        d.done(task, order, amount)


def reconcile(d: Desk) -> None:
    books = d.shop_call("/api/books")
    booked = Counter((refund["order_id"], Decimal(refund["amount"])) for refund in books["refunds"])
    require(booked == Counter(d.due), f"the books have {booked - Counter(d.due)}, and lack {Counter(d.due) - booked}")
    rows = list(csv.DictReader(io.StringIO(d.owner_runs("--csv", "--since", "1d", "--state", "executed"))))
    stated = Counter((row["order_id"].lstrip("'"), Decimal(row["amount"])) for row in rows)
    require(stated == booked, f"the statement has {stated - booked}, and lacks {booked - stated}")
    numbers = {(refund["refund_id"], refund["order_id"]) for refund in books["refunds"]}
    kept = {(row["extra.refund_id"], row["order_id"].lstrip("'")) for row in rows if row["platform"] != "pc"}
    require(kept <= numbers, f"refund numbers differ: {kept - numbers}")
    total = json.loads(d.owner_runs("--totals", "--state", "executed", "--json"))["amount"]
    require(total == books["total"], f"the statement comes to {total}, and the books to {books['total']}")

    replies = [sent["text"] for sent in d.s.events("sent") if sent["chat"] == GROUP]
    require(not any("\ufffc" in text or "13800138000" in text for text in replies), "a placeholder or a number went")
    history = map(json.loads, d.s.ask("history", "refunds", "--json", "--limit", "9999").splitlines())
    compare(GROUP, d.said, [(entry["sender"], plain(entry["text"])) for entry in history if entry["side"] == "in"])
    status = hard_scenarios.status(d.s)
    left = [status[key] for key in ("concerns", "turns", "tasks")]
    require(not any(left), f"something is left over: {left}")
    print(f"{d.requests} requests, {len(d.said)} messages, {len(replies)} replies; {len(rows)} refunds of {total} in both")


def day(s: Any, requests: int) -> None:
    d, dice = Desk(s), random.Random(int(os.environ.get("UNDERSTUDY_SEED", "1")))
    for episode in (
        a_field_is_added,
        four_messages_at_once,
        two_orders_and_one_taken_back,
        two_quick_messages,
        part_of_a_number,
        refused_values,
        failures,
        who_may_confirm,
        repeats_and_questions,
        finance_and_a_customer,
    ):
        episode(d)
    while d.requests < requests:
        ordinary(d, dice, [JIE, MEI, WEI][: requests - d.requests])
    s.rest(5)
    reconcile(d)
    s.finish = s.boxes_intact


if __name__ == "__main__":
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--requests", type=int, default=100)
    options, sys.argv[1:] = parser.parse_known_args()
    scenarios.SCENARIOS = {"refund-desk": partial(day, requests=options.requests)}
    sys.exit(scenarios.main())
