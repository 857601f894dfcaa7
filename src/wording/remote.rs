//! The bot's buttons, and what it says when it may show no names and no words.

use super::phone::Voice;
use super::{alerts, story};
use crate::domain::cause::{Blockage, Cause, Hold};
use crate::domain::language::{Language, say};
use crate::domain::phone::PhoneAnswer;
use crate::domain::remote::Action;

pub fn label(language: Language, action: Action, of_a_task: bool) -> String {
    match action {
        Action::Ok if of_a_task => say!(language, "Approve", "批准"),
        Action::Ok => say!(language, "Send", "发送"),
        Action::No => say!(language, "Reject", "拒绝"),
        Action::Edit => say!(language, "Edit", "修改"),
        Action::Answer => say!(language, "Answer", "答复"),
        Action::Done => say!(language, "Done", "完成"),
        Action::Pause => say!(language, "Pause this chat", "暂停这个聊天"),
    }
}

pub fn code(language: Language, code: &str) -> String {
    say!(language, "Code: {code}", "编号：{code}")
}

pub fn not_shown(language: Language) -> String {
    say!(
        language,
        "Names and words are not shown here. See them on the computer, or set `telegram_text = true` under [alerts].",
        "这里不显示名字和内容。请在电脑上查看，或在 [alerts] 下设置 `telegram_text = true`。"
    )
}

/// Only a reason that can quote nobody. A gate's objection or another program's complaint may.
pub fn why(language: Language, cause: &Cause) -> Option<String> {
    let quotes_nobody = match cause {
        Cause::DraftHeld { hold, .. } => !matches!(hold, Hold::Objections(_)),
        Cause::Blocked(why) => matches!(why, Blockage::Refused(_) | Blockage::NotSeen | Blockage::Overtaken),
        Cause::Channel { .. } | Cause::Store(_) | Cause::Owed(_) | Cause::Urgent { .. } | Cause::CapReached => true,
        _ => false,
    };
    quotes_nobody.then(|| story::why(language, &alerts::cause(language, cause)))
}

/// A note's file is named after its words, and an objection is cut down to its gate.
pub fn answer(voice: Voice, answer: &PhoneAnswer) -> String {
    Voice { parties: &[], ..voice }.answer(&without_words(answer))
}

fn without_words(answer: &PhoneAnswer) -> PhoneAnswer {
    let gate = |objection: &String| objection.split(':').next().unwrap_or_default().to_owned();
    match answer.clone() {
        PhoneAnswer::GatesRefuse(objections) => PhoneAnswer::GatesRefuse(objections.iter().map(gate).collect()),
        PhoneAnswer::Remembered { audience, people, .. } => {
            PhoneAnswer::Remembered { audience, people, source: "…".into() }
        }
        PhoneAnswer::NoteTakenBack(_) => PhoneAnswer::NoteTakenBack("…".into()),
        PhoneAnswer::Several(answers) => PhoneAnswer::Several(answers.iter().map(without_words).collect()),
        answer => answer,
    }
}
