//! What `search` says beside its results.

use crate::domain::language::{Language, say};

pub fn nothing_found(language: Language) -> String {
    say!(language, "No stored message has any of those words.", "存下的消息里没有这些词。")
}
