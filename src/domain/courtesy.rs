//! A word of thanks that follows a question and changes nothing about it.

use std::sync::LazyLock;

use super::message::{Kind, Message};
use super::pattern::{Pattern, pattern};
use super::text::{EMOJI, is_invisible};
use super::typed::plain;

/// "Never mind" and 不用了 close a conversation too, but they take the question back, so they are not here.
const WORDS: &str = "thx|thanks|thank you|thank u|thnx|tks|ty|tia|cheers|pls|please|ok|okay|appreciate it|much appreciated|a lot|so much|very much|in advance|many|\
    谢谢|謝謝|多谢|感谢|谢了|谢啦|先谢|非常|辛苦|麻烦|拜托|有劳|好的|嗯|[你您了啦哈啊呀哦]|\\[(?:抱拳|握手|玫瑰|强|合十|愉快|微笑|ok)\\]|[🙏👍👌🤝🌹😊🙂☺😄😁❤🏻-🏿]";

pub fn is_only_courtesy(message: &Message) -> bool {
    // A window shows only that there is an emoji, so that counts beside a word and not alone.
    static COURTESY: LazyLock<Pattern> = LazyLock::new(|| pattern(&format!(r"^(?:(?:{WORDS})[\s,.!~。{EMOJI}]*)+$")));
    let text = || plain(message.text.replace(is_invisible, "").trim());
    message.kind == Kind::Sticker || message.kind == Kind::Text && !message.doubtful && COURTESY.is_match(&text())
}
