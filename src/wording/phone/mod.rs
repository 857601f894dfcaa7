//! The answers to the owner's commands from the phone.

mod answers;
mod lists;
mod teaching;
mod usage;
mod voice;

use crate::domain::language::{Language, say};
use crate::domain::phone::PhoneAnswer;
pub use lists::{DraftEntry, MOST_ENTRIES, QuestionEntry};
pub use voice::Voice;

/// With ids in place of names, as a log may hold it.
pub fn answer(language: Language, answer: &PhoneAnswer) -> String {
    Voice { language, now: None, parties: &[] }.answer(answer)
}

/// What the owner said of a draft, as the chat's history keeps it.
pub fn remark(language: Language, words: &str) -> String {
    say!(
        language,
        "(To the agent alone, on a draft that was not sent: {words})",
        "（只对助手说，关于一条没发出的草稿：{words}）"
    )
}

pub fn read_off_duty(language: Language) -> String {
    say!(
        language,
        "it came outside the hours on duty and was marked read; answer it yourself, or it waits for the agent",
        "消息在值班时间之外到达，已被标为已读；你可以自己回，否则等助手上班再处理"
    )
}
