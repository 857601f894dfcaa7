//! What the window's driver must know of WeChat.

use std::sync::LazyLock;

use jiff::SignedDuration;

use super::look::split_count;
use crate::channel::window::{Action, App, Search};
use crate::desktop::Client;
use crate::domain::message::{Address, Side};
use crate::domain::names::{self, Likeness};
use crate::domain::pattern::{Pattern, pattern};

pub const NAME: &str = "wechat";

pub static WECHAT: App = App {
    name: "WeChat",
    channel: NAME,
    table: NAME,
    main_window_titles: &["微信", "WeChat", "Weixin"],
    own_chat: "File Transfer (文件传输助手)",
    own_chat_names: &["文件传输助手", "File Transfer", "檔案傳輸"],
    draft_tags: &["[草稿]", "[Draft]"],
    menu_labels: &[
        (Action::Copy, "复制"),
        (Action::Copy, "複製"),
        (Action::Copy, "Copy"),
        (Action::Transcribe, "语音转文字"),
        (Action::Transcribe, "語音轉文字"),
        (Action::Transcribe, "Transcribe"),
        (Action::MarkUnread, "标为未读"),
        (Action::MarkUnread, "標為未讀"),
        (Action::MarkUnread, "Mark as unread"),
    ],
    label_gap: SignedDuration::from_mins(5),
    recalled_by,
    group_name,
    search: Search::Field,
    command_prefix: None,
    refuses_in_a_dialog: false,
    rewrites: false,
};

/// By bundle id on a Mac, since the process's name is localised and 企业微信 and 微信读书 must not match.
pub fn client() -> Client {
    let classes = vec!["wechat".to_owned(), "weixin".to_owned()];
    Client { name: WECHAT.name.to_owned(), classes, bundle_id: "com.tencent.xinWeChat".to_owned() }
}

pub fn is_file_transfer(address: &Address) -> bool {
    address.channel == NAME
        && WECHAT.own_chat_names.iter().any(|name| names::compare(&address.handle, name) == Likeness::Exact)
}

fn recalled_by(notice: &str) -> Option<Side> {
    static RECALL: LazyLock<Pattern> = LazyLock::new(|| pattern(r"(?i)撤回|收回|recalled|unsent"));
    static OWN_RECALL: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"(?i)^(?:你已?(?:撤回|收回)|you ?(?:recalled|unsent))"));
    RECALL.is_match(notice).then(|| if OWN_RECALL.is_match(notice) { Side::Out } else { Side::In })
}

fn group_name(result: &str) -> &str {
    split_count(result).map_or(result, |(name, _)| name)
}
