#!/usr/bin/env python3
"""A small shop to try refunds on. It listens on loopback and forgets all on exit.

POST /api/lookup       the lookup: what was bought, paid and refunded
POST /api/refunds      the executor, with an Idempotency-Key header
GET  /api/orders/ID    one order
GET  /api/books        every refund, and their total
GET  /admin            the back office, behind a login
"""

from __future__ import annotations

import argparse
import json
import re
import secrets
import sys
import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from decimal import Decimal
from html import escape
from http.server import BaseHTTPRequestHandler
from itertools import cycle
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

# A status, a message, and any extra fields, which understudy keeps with the task.
Answer = dict[str, str]

PASSWORD = "refund-demo"
COOKIE = "shop_session"
MAX_BODY = 64 * 1024
MAX_REASON = 500
STATUS_LABELS = {"paid": "已付款", "part-refunded": "部分退款", "refunded": "已退款"}
GOODS = [
    ("马克杯", "59.90"),
    ("帆布鞋", "199.00"),
    ("羊毛围巾", "128.00"),
    ("咖啡机", "1299.00"),
    ("玻璃杯", "39.50"),
]


@dataclass(frozen=True)
class Refund:
    refund_id: str
    order_id: str
    amount: Decimal
    reason: str


@dataclass
class Order:
    id: str
    item: str
    paid: Decimal
    refunds: list[Refund] = field(default_factory=list)

    @property
    def refunded(self) -> Decimal:
        return total(self.refunds)

    @property
    def left(self) -> Decimal:
        return self.paid - self.refunded

    @property
    def status(self) -> str:
        if not self.refunds:
            return "paid"
        return "part-refunded" if self.left else "refunded"


@dataclass(frozen=True)
class Request:
    order_id: str
    reason: str
    # Empty for all that is left.
    amount: str


def total(refunds: list[Refund]) -> Decimal:
    return sum((refund.amount for refund in refunds), Decimal("0.00"))


def failed(message: str) -> Answer:
    return {"status": "failed", "message": message}


@dataclass(frozen=True)
class Response:
    code: int
    body: str = ""
    content_type: str = "text/html"
    headers: dict[str, str] = field(default_factory=dict)


class Shop:
    def __init__(self, order_ids: list[str]) -> None:
        self.orders = {
            order_id: Order(order_id, item, Decimal(price))
            for order_id, (item, price) in zip(order_ids, cycle(GOODS))
        }
        self.books: list[Refund] = []
        self.answers: dict[str, tuple[Request, Answer]] = {}
        self.sessions: set[str] = set()

    def look_up(self, order_id: str) -> Answer:
        order = self.orders.get(order_id)
        if order is None:
            return {"status": "not-found", "message": "找不到这个订单"}
        message = f"{order.item}，实付 {order.paid} 元，已退 {order.refunded} 元"
        return {"status": "found", "message": message, "paid": str(order.paid)}

    def refund(self, request: Request) -> Answer:
        order = self.orders.get(request.order_id)
        reason = request.reason.replace("\r\n", "\n").strip()
        if order is None:
            return failed("找不到这个订单")
        if not order.left:
            return failed(f"订单 {order.id} 此前已退款")
        if not 0 < len(reason) <= MAX_REASON:
            return failed(f"退款原因须为 1 到 {MAX_REASON} 个字")
        written = request.amount or str(order.left)
        if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,2})?", written):
            return failed("金额格式不对")
        amount = Decimal(written).quantize(Decimal("0.01"))
        if not 0 < amount <= order.left:
            return failed(f"订单 {order.id} 最多还能退 {order.left} 元")
        refund = Refund(f"R{len(self.books) + 1:04}", order.id, amount, reason)
        order.refunds.append(refund)
        self.books.append(refund)
        return {
            "status": "executed",
            "message": f"订单 {order.id} 已退款 {amount} 元，退款单号 {refund.refund_id}",
            "refund_id": refund.refund_id,
            "amount": str(amount),
        }

    def refund_once(self, key: str, request: Request) -> Answer:
        """A key that was seen before gets its first answer, and changes nothing."""
        if key not in self.answers:
            self.answers[key] = (request, self.refund(request))
        first, answer = self.answers[key]
        if request != first:
            return {"status": "manual", "message": "同一请求的内容前后不一致，请人工核对"}
        return answer


def as_json(code: int, value: Mapping[str, object]) -> Response:
    # Amounts go as strings, which no reader rounds.
    body = json.dumps(value, ensure_ascii=False, default=str)
    return Response(code, body + "\n", "application/json")


def read_request(body: bytes, key: str | None) -> Request | None:
    try:
        task = json.loads(body)
        fields = task["fields"]
        request = Request(
            fields["order_id"], fields.get("reason", ""), fields.get("amount", "")
        )
        # JSON can spell half a surrogate pair, which no page could show later.
        (request.order_id + request.reason + request.amount).encode()
        valid = task["protocol"] == 1 and task.get("idempotency_key") == key
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return request if valid else None


def post_lookup(shop: Shop, body: bytes) -> Response:
    if request := read_request(body, None):
        return as_json(200, shop.look_up(request.order_id))
    return as_json(400, failed("请求格式不对"))


def post_refund(shop: Shop, key: str, body: bytes) -> Response:
    if key and (request := read_request(body, key)):
        return as_json(200, shop.refund_once(key, request))
    return as_json(400, failed("请求格式不对"))


def get_order(shop: Shop, order_id: str) -> Response:
    if order := shop.orders.get(order_id):
        standing = {"status": order.status, "refunded": order.refunded}
        return as_json(200, asdict(order) | standing | {"refunds": len(order.refunds)})
    return as_json(404, failed("找不到这个订单"))


def get_books(shop: Shop) -> Response:
    refunds = [asdict(refund) for refund in shop.books]
    return as_json(200, {"refunds": refunds, "total": total(shop.books)})


def page(title: str, content: str, code: int = 200) -> Response:
    return Response(
        code,
        f"""<!doctype html>
<html lang="zh-CN">
<meta charset="utf-8">
<title>{escape(title)} · 小店后台</title>
<style>
body {{ font: 16px/1.8 sans-serif; max-width: 36em; margin: 2em auto }}
textarea {{ display: block; width: 100% }}
td {{ white-space: pre-wrap; padding-right: 1em }}
</style>
<nav><a href="/admin">小店后台</a></nav>
<h1>{escape(title)}</h1>
{content}
</html>
""",
    )


def redirect(path: str, headers: dict[str, str] | None = None) -> Response:
    return Response(303, headers={"Location": path, **(headers or {})})


def login_page(problem: str = "") -> Response:
    alert = f'<p role="alert">{escape(problem)}</p>' if problem else ""
    form = """<form method="post" action="/admin/login">
<label>密码 <input type="password" name="password" required></label>
<button>登录</button>
</form>"""
    return page("登录", alert + form, 403 if problem else 200)


def log_in(shop: Shop, password: str) -> Response:
    if not secrets.compare_digest(password.encode(), PASSWORD.encode()):
        return login_page("密码不对")
    token = secrets.token_urlsafe()
    shop.sessions.add(token)
    cookie = f"{COOKIE}={token}; Path=/admin; HttpOnly; SameSite=Strict"
    return redirect("/admin", {"Set-Cookie": cookie})


def search_page(shop: Shop, query: str) -> Response:
    rows = "".join(
        f'<li><a href="/admin/orders/{escape(order.id)}">{escape(order.id)}</a> '
        f"{STATUS_LABELS[order.status]}</li>"
        for order in shop.orders.values()
        if query in order.id
    )
    return page(
        "搜索结果" if query else "全部订单",
        f"""<form action="/admin">
<label>订单号 <input name="q" value="{escape(query)}"></label>
<button>搜索</button>
</form>
<ul>{rows or "<li>没有找到订单</li>"}</ul>""",
    )


def order_page(order: Order, answer: Answer | None = None) -> Response:
    rows = "".join(
        f"<tr><td>{refund.refund_id}<td>{refund.amount}<td>{escape(refund.reason)}</tr>"
        for refund in order.refunds
    )
    content = f"""<dl>
<dt>订单号</dt><dd id="order-id">{escape(order.id)}</dd>
<dt>状态</dt><dd id="status">{STATUS_LABELS[order.status]}</dd>
<dt>商品</dt><dd>{escape(order.item)}</dd>
<dt>实付</dt><dd>{order.paid}</dd>
<dt>可退</dt><dd id="left">{order.left}</dd>
</dl>
<table id="refunds">{rows}</table>"""
    if answer:
        role = "status" if answer["status"] == "executed" else "alert"
        content += f'<p role="{role}">{escape(answer["message"])}</p>'
    if order.left:
        content += f"""<form method="post" action="/admin/orders/{escape(order.id)}">
<label>退款金额 <input name="amount" value="{order.left}" required></label><br>
<label for="why">退款原因</label>
<textarea id="why" name="reason" maxlength="{MAX_REASON}" required></textarea>
<button>退款</button>
</form>"""
    return page("订单详情", content)


class Server(ThreadingTCPServer):
    """Threaded, because a browser opens connections that it leaves idle."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, port: int, shop: Shop) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.shop = shop
        self.lock = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def do_GET(self) -> None:
        self.serve(b"")

    def do_POST(self) -> None:
        try:
            length = int(self.headers.get("Content-Length", ""))
        except ValueError:
            length = -1
        if 0 <= length <= MAX_BODY:
            self.serve(self.rfile.read(length))
        else:
            self.respond(as_json(400, failed("请求长度不对")))

    def serve(self, body: bytes) -> None:
        with self.server.lock:
            response = self.route(body)
        self.respond(response)

    def route(self, body: bytes) -> Response:
        shop, url, post = self.server.shop, urlsplit(self.path), self.command == "POST"
        folder, _, name = url.path.rpartition("/")
        if post and url.path == "/api/refunds":
            return post_refund(shop, self.headers.get("Idempotency-Key", ""), body)
        if post and url.path == "/api/lookup":
            return post_lookup(shop, body)
        if not post and url.path == "/api/books":
            return get_books(shop)
        if not post and folder == "/api/orders":
            return get_order(shop, name)
        if url.path in ("/", "/admin/"):
            return redirect("/admin")
        if url.path != "/admin" and not url.path.startswith("/admin/"):
            return page("没有这个页面", "", 404)

        form = dict(parse_qsl(body.decode(errors="replace") if post else url.query))
        if url.path == "/admin/login":
            return log_in(shop, form.get("password", "")) if post else login_page()
        if not self.logged_in():
            return redirect("/admin/login")
        if url.path == "/admin":
            return search_page(shop, form.get("q", "").strip())
        if folder == "/admin/orders" and name in shop.orders:
            request = Request(name, form.get("reason", ""), form.get("amount", ""))
            return order_page(shop.orders[name], shop.refund(request) if post else None)
        return page("没有这个页面", "", 404)

    def logged_in(self) -> bool:
        # Not SimpleCookie: it gives up at an odd cookie from any other local server.
        cookies = self.headers.get("Cookie", "").split(";")
        return any(
            name == COOKIE and token in self.server.shop.sessions
            for name, _, token in (cookie.strip().partition("=") for cookie in cookies)
        )

    def respond(self, response: Response) -> None:
        body = response.body.encode()
        self.send_response(response.code)
        self.send_header("Content-Type", f"{response.content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, default=8730, help="0 picks a free one")
    usual = [f"T-{number}" for number in range(1001, 1006)]
    parser.add_argument("orders", nargs="*", default=usual, help="the orders' numbers")
    options = parser.parse_args()
    port = options.port
    try:
        server = Server(port, Shop(options.orders))
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot listen on port {port}: {error}")
    with server:
        print(f"http://127.0.0.1:{server.server_address[1]}", flush=True)
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            pass


if __name__ == "__main__":
    main()
