//! `questions`, `answer` and `dismiss`: what the owner owes.

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::invocation::{Ending, Invocation};
use crate::domain::ids::QuestionId;
use crate::domain::language::{Language, say};
use crate::domain::lifecycle::State;
use crate::engine::Command;
use crate::views::questions::{QuestionLine, open_questions};
use crate::wording;

pub fn list(invocation: &Invocation) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    let language = config.language;
    let open = open_questions(&store, if invocation.out.json { Language::English } else { language })?;
    invocation.out.text(&match open.len() {
        0 => say!(language, "You owe nobody an answer.", "没有待你答复的事。"),
        _ => say!(
            language,
            "Settle each with `answer ID TEXT` or `dismiss ID`.",
            "用 `answer 编号 内容` 答复，或用 `dismiss 编号` 关闭。"
        ),
    })?;
    for line @ QuestionLine { id, code, person, channel, at, question, messages, urgent, .. } in &open {
        invocation.out.item(line, || {
            let age = wording::questions::age(language, Timestamp::now().duration_since(*at));
            let mark = if *urgent { say!(language, ", urgent", "，紧急") } else { String::new() };
            let heading =
                say!(language, "{person} on {channel}, {age} ago{mark}", "{person}（{channel}），{age}前{mark}");
            let said: String = messages.iter().map(|message| format!("\n  > {message}")).collect();
            format!("\n{id}  {code}  {heading}{said}\n  {question}")
        })?;
    }
    Ok(Ending::Done)
}

/// The code of an alert does as well as the id.
fn find(invocation: &Invocation, id_or_code: &str) -> Result<QuestionId> {
    if let Ok(id) = id_or_code.trim().parse() {
        return Ok(id);
    }
    let found = invocation.config_and_store()?.1.question_by_code(&id_or_code.trim().to_uppercase())?;
    Ok(found.with_context(|| format!("no question has the id or code `{id_or_code}`; see `understudy questions`"))?.id)
}

pub fn answer(invocation: &Invocation, id_or_code: &str, text: String) -> Result<Ending> {
    let turn = super::send::start(invocation, &Command::Answer { question: find(invocation, id_or_code)?, text })?;
    Ok(Ending::unfinished_if(turn.state == State::Blocked))
}

pub fn dismiss(invocation: &Invocation, id_or_code: &str) -> Result<Ending> {
    let done = say!(invocation.config()?.language, "Dismissed.", "已关闭。");
    invocation.order::<QuestionLine>(&Command::Dismiss { question: find(invocation, id_or_code)? }, &done)
}
