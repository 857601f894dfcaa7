"""The Qt look-alike in ../shared, with real Qt menus on its bubbles and rows.

It also prints a `menu` event when one opens or closes, and `chosen` for each entry that is chosen. With
UNDERSTUDY_QT_MENUS=unknown, no entry has a label that the daemon knows.
"""

import importlib
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6 import QtCore as C
from PySide6 import QtGui as G
from PySide6 import QtWidgets as W

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "shared/tools/qt-client"))
# The look-alike, which has the same name as this file.
client: Any = importlib.import_module("client")

COPY, MARK_UNREAD = ("拷贝", "设为未读") if os.environ.get("UNDERSTUDY_QT_MENUS") == "unknown" else ("复制", "标为未读")
OF_A_BUBBLE = [COPY, "复制链接", "放大阅读", "翻译", "转发...", "收藏", "引用", "删除"]
OF_A_ROW = ["置顶", MARK_UNREAD, "消息免打扰", "在独立窗口打开", "不显示聊天", "删除聊天"]
DICE = random.Random(1)


def give_menu(widget: Any, labels: list[str], actions: dict[str, Callable[[], object]]) -> Any:
    def choose(label: str, _checked: bool = False) -> None:
        client.log("chosen", label=label)
        actions.get(label, lambda: None)()

    def show(at: C.QPoint) -> None:
        menu = W.QMenu(widget.window())
        menu.setAttribute(C.Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.setFont(client.font(14))
        if client.DARK:
            menu.setStyleSheet(f"QMenu {{ background: {client.THEIRS}; color: {client.INK} }}")
        has_icons = DICE.random() < 0.5
        for number, label in enumerate(DICE.sample(labels, len(labels))):
            menu.addAction(icon(number) if has_icons else G.QIcon(), label).triggered.connect(partial(choose, label))
            if number == 2:
                menu.addSeparator()
        menu.aboutToHide.connect(lambda: client.log("menu", open=False))
        client.log("menu", open=True)
        menu.popup(widget.mapToGlobal(at))

    widget.setContextMenuPolicy(C.Qt.ContextMenuPolicy.CustomContextMenu)
    widget.customContextMenuRequested.connect(show)
    return widget


def icon(shape: int) -> G.QIcon:
    picture = G.QPixmap(22, 22)
    picture.fill(C.Qt.GlobalColor.transparent)
    with G.QPainter(picture) as painter:
        client.icon(painter, 11, 11, shape)
    return G.QIcon(picture)


def bubble(message: Any, group: bool, plain: Any = client.bubble) -> Any:
    return give_menu(plain(message, group), OF_A_BUBBLE, {COPY: lambda: W.QApplication.clipboard().setText(message.text)})


def row(window: Any, chat: Any, plain: Any = client.Window.row) -> Any:
    def mark_unread() -> None:
        chat.unread = max(chat.unread, 1)
        client.log("marked-unread", chat=chat.name)
        window.list.body.update()

    return give_menu(plain(window, chat), OF_A_ROW, {MARK_UNREAD: mark_unread})


if __name__ == "__main__":
    client.bubble, client.Window.row = bubble, row
    app = W.QApplication(["wechat", "-name", "wechat"])
    app.setApplicationName("wechat")
    app.setFont(client.font(12))
    main_window = client.Window()
    sys.exit(app.exec())
