//! `drafts`: what waits for the owner's approval.

use anyhow::Result;

use super::invocation::{Ending, Invocation};
use crate::domain::ids::{TurnId, VersionedId};
use crate::domain::language::say;
use crate::engine::Command;
use crate::views::drafts::{HeldDraft, drafts};
use crate::views::turns::TurnStatus;
use crate::wording::catalogue::translate;
use crate::wording::story;

pub fn redo(invocation: &Invocation, draft: VersionedId<TurnId>, text: String) -> Result<Ending> {
    let done = say!(invocation.language(), "The agent writes it again.", "助手会重写。");
    invocation.order::<TurnStatus>(&Command::Redo { turn: draft.id, version: draft.version, text }, &done)
}

pub fn run(invocation: &Invocation) -> Result<Ending> {
    let (store, language) = (invocation.config_and_store()?.1, invocation.language());
    let held = drafts(&store)?;
    invocation.out.text(&if held.is_empty() {
        say!(language, "No draft is waiting.", "没有等待批准的草稿。")
    } else {
        say!(
            language,
            "Answer with `approve ID`, `edit ID TEXT`, `redo ID TEXT` or `reject ID`.",
            "用 `approve 编号` 批准，`edit 编号 新内容` 修改，`redo 编号 要求` 重写，`reject 编号` 否决。"
        )
    })?;
    for item @ HeldDraft { id, turn, person, channel, draft, hold, .. } in &held {
        let messages = store.messages_of(*turn)?;
        invocation.out.item(item, || {
            let messages = messages.iter().map(|record| story::message(language, record).replace('\n', " ⏎ "));
            let messages = messages.collect::<Vec<_>>().join("\n         ");
            let (who, hold) = (story::who(language, person, channel), translate(language, hold));
            let hold = match item.blocked {
                Some(_) => say!(language, "blocked, so it cannot be approved: {hold}", "被拦下，不能直接批准：{hold}"),
                None => hold,
            };
            say!(
                language,
                "\n{id}  {who} ({hold})\n  them:  {messages}\n  draft: {draft}",
                "\n{id}  {who}：{hold}\n  对方： {messages}\n  草稿： {draft}"
            )
        })?;
    }
    Ok(Ending::Done)
}
