#!/usr/bin/env python3
"""A small shop to try refunds on. It listens on loopback and forgets all on exit.

POST /api/refunds      the executor protocol, with an Idempotency-Key header
GET  /api/orders/ID    {"id", "status", "reason", "refunds"}
GET  /admin            the back office, behind a login
"""

from __future__ import annotations

import argparse
import json
import secrets
import sys
import threading
from dataclasses import asdict, dataclass, field, replace
from html import escape
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, urlsplit

PASSWORD = "refund-demo"
COOKIE = "shop_session"
MAX_BODY = 64 * 1024
MAX_REASON = 500
STATUS_LABELS = {"paid": "已付款", "refunded": "已退款"}


@dataclass(frozen=True)
class Order:
    id: str
    status: str = "paid"
    reason: str | None = None
    refunds: int = 0


@dataclass(frozen=True)
class Answer:
    status: str
    message: str


@dataclass(frozen=True)
class Response:
    code: int
    body: str = ""
    content_type: str = "text/html"
    headers: dict[str, str] = field(default_factory=dict)


class Shop:
    def __init__(self) -> None:
        self.orders = {f"T-{n}": Order(f"T-{n}") for n in range(1001, 1006)}
        self.answers: dict[str, tuple[tuple[str, str], Answer]] = {}
        self.sessions: set[str] = set()

    def refund(self, order_id: str, reason: str) -> Answer:
        order = self.orders.get(order_id)
        reason = reason.replace("\r\n", "\n").strip()
        if order is None:
            return Answer("failed", "找不到这个订单")
        if order.status != "paid":
            return Answer("failed", f"订单 {order.id} 此前已退款")
        if not 0 < len(reason) <= MAX_REASON:
            return Answer("failed", f"退款原因须为 1 到 {MAX_REASON} 个字")
        self.orders[order.id] = replace(
            order, status="refunded", reason=reason, refunds=order.refunds + 1
        )
        return Answer("executed", f"订单 {order.id} 已退款")

    def refund_once(self, key: str, order_id: str, reason: str) -> Answer:
        """A key that was seen before gets its first answer, and changes nothing."""
        if key not in self.answers:
            self.answers[key] = ((order_id, reason), self.refund(order_id, reason))
        request, answer = self.answers[key]
        if request != (order_id, reason):
            return Answer("manual", "同一请求的内容前后不一致，请人工核对")
        return answer


def as_json(code: int, value: Order | Answer) -> Response:
    body = json.dumps(asdict(value), ensure_ascii=False)
    return Response(code, body + "\n", "application/json")


def post_refund(shop: Shop, key: str, body: bytes) -> Response:
    try:
        task = json.loads(body)
        order_id, reason = task["fields"]["order_id"], task["fields"]["reason"]
        # JSON can spell half a surrogate pair, which no page could show later.
        (order_id + reason).encode()
        valid = task["protocol"] == 1 and key and task["idempotency_key"] == key
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        valid = False
    if not valid:
        return as_json(400, Answer("failed", "请求格式不对"))
    return as_json(200, shop.refund_once(key, order_id, reason))


def get_order(shop: Shop, order_id: str) -> Response:
    if order := shop.orders.get(order_id):
        return as_json(200, order)
    return as_json(404, Answer("failed", "找不到这个订单"))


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
dd {{ white-space: pre-wrap }}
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
    content = f"""<dl>
<dt>订单号</dt><dd id="order-id">{escape(order.id)}</dd>
<dt>状态</dt><dd id="status">{STATUS_LABELS[order.status]}</dd>
<dt>退款原因</dt><dd id="reason">{escape(order.reason or "")}</dd>
</dl>"""
    if answer:
        role = "status" if answer.status == "executed" else "alert"
        content += f'<p role="{role}">{escape(answer.message)}</p>'
    if order.status == "paid":
        content += f"""<form method="post" action="/admin/orders/{escape(order.id)}">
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

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.shop = Shop()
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
            self.respond(as_json(400, Answer("failed", "请求长度不对")))

    def serve(self, body: bytes) -> None:
        with self.server.lock:
            response = self.route(body)
        self.respond(response)

    def route(self, body: bytes) -> Response:
        shop, url, post = self.server.shop, urlsplit(self.path), self.command == "POST"
        folder, _, name = url.path.rpartition("/")
        if post and url.path == "/api/refunds":
            return post_refund(shop, self.headers.get("Idempotency-Key", ""), body)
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
            answer = shop.refund(name, form.get("reason", "")) if post else None
            return order_page(shop.orders[name], answer)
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
    port = parser.parse_args().port
    try:
        server = Server(port)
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
