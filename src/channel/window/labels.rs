//! The entries of a menu that may be chosen, and those that never may.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::screen::Line;
use crate::domain::text::{fold, letters};
use crate::domain::words::{one_or_many, word_enum};
use crate::system::geometry::Rect;

/// What destroys or hides, reaches others, moves money, or changes the next send, the window or a lasting setting.
const FORBIDDEN: &str = "\
    删除 刪除 移除 清空 清除 撤回 收回 不显示 不顯示 隐藏 隱藏 折叠 摺疊 退出 拉黑 黑名单 黑名單 封鎖 投诉 投訴 举报 檢舉 \
    转发 轉發 轉傳 轉寄 分享 发送 發送 傳送 重发 重發 回复 回覆 拍一拍 搜一搜 搜索 搜尋 翻译 翻譯 \
    支付 付款 收款 转账 轉帳 轉賬 红包 紅包 \
    引用 多选 多選 窗口 視窗 放大 另存 保存 儲存 编辑 編輯 打开 打開 開啟 添加 新增 \
    打扰 打擾 置顶 置頂 收藏 提醒 已读 已讀 \
    delete remove clear recall unsend hide fold leave quit block report \
    forward share send reply tickle search translate \
    pay transfer redpacket \
    quote select window enlarge save edit open add \
    mute pin sticky favorite favourite remind asread";
/// A message needs less. A wrong click cannot be taken back.
const SURE_OF_A_LABEL: f32 = 0.9;

word_enum! {
    /// All that is ever done through a menu.
    pub enum Action {
        Copy = "copy",
        Transcribe = "transcribe",
        MarkUnread = "mark-unread",
    }
}

/// The words of an entry that is not forbidden. There is no other way to name one for a click.
#[derive(Debug, Clone, PartialEq)]
struct Label(String);

impl Label {
    fn new(text: &str) -> Result<Self, String> {
        let bare = letters(text).to_lowercase();
        if bare.is_empty() {
            return Err("a menu label needs letters".to_owned());
        }
        // A part of a forbidden word is what a half-drawn menu would show of it.
        match FORBIDDEN.split(' ').find(|word| bare.contains(word) || word.contains(&bare)) {
            Some(word) => Err(format!("a menu entry like `{word}` is never chosen, so this label cannot be added")),
            None => Ok(Self(plain(text))),
        }
    }
}

fn plain(text: &str) -> String {
    fold(text).to_lowercase()
}

/// The labels of each action. In the config, those that the owner adds to an app's own.
#[derive(Debug, Clone, Default)]
pub struct Labels(Vec<(Action, Label)>);

/// The one row of a menu that has a listed label.
pub struct Entry(Rect);

impl Entry {
    pub fn place(&self) -> Rect {
        self.0
    }
}

impl Labels {
    /// Leaves out any that is forbidden.
    pub fn of(known: &[(Action, impl AsRef<str>)]) -> Self {
        Self(known.iter().filter_map(|(action, text)| Some((*action, Label::new(text.as_ref()).ok()?))).collect())
    }

    pub fn add(&mut self, more: &Self) {
        self.0.extend(more.0.iter().cloned());
    }

    pub fn has_any_for(&self, action: Action) -> bool {
        self.0.iter().any(|(listed, _)| *listed == action)
    }

    fn names(&self, action: Action, row: &Line) -> bool {
        let read = Label(plain(&row.text));
        self.0.iter().any(|(listed, label)| *listed == action && *label == read)
    }

    /// Whether these words are to be expected in a menu, to choose or to shun.
    pub fn is_familiar(&self, row: &Line) -> bool {
        let bare = letters(&row.text).to_lowercase();
        FORBIDDEN.split(' ').any(|word| bare.contains(word))
            || Action::ALL.iter().any(|action| self.names(*action, row))
    }

    /// `None` unless exactly one of the `rows` in `frame` has a label for `action`, whole and beyond doubt.
    pub fn pick(&self, action: Action, rows: &[Line], frame: Rect) -> Option<Entry> {
        let mut named = rows.iter().filter(|row| self.names(action, row));
        let only = named.next().filter(|_| named.next().is_none())?;
        // The edge of a menu that is still unfolding can cut "Copy Link" down to "Copy".
        let with_margins = only.rect.inset(-only.rect.height() * 2 / 3, -1);
        (only.confidence >= SURE_OF_A_LABEL && frame.intersect(with_margins) == with_margins)
            .then_some(Entry(only.rect))
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Texts(#[serde(deserialize_with = "one_or_many")] Vec<String>);

        let mut labels = Vec::new();
        for (action, Texts(texts)) in BTreeMap::<Action, Texts>::deserialize(deserializer)? {
            for text in texts {
                labels.push((action, Label::new(&text).map_err(D::Error::custom)?));
            }
        }
        Ok(Self(labels))
    }
}
