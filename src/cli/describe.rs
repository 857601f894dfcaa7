//! The one-line descriptions that several commands print.

use serde_json::Value;

use super::output::local;
use crate::domain::answer::Impression;
use crate::domain::language::{Language, say};
use crate::domain::lifecycle::{Reason, Wait};
use crate::domain::task::TaskState;
use crate::store::LedgerRow;
use crate::views::tasks::TaskStatus;
use crate::views::turns::TurnStatus;
use crate::wording::catalogue::translate;
use crate::wording::story;
use crate::wording::words::Word;

pub fn turn(language: Language, turn: &TurnStatus) -> String {
    let id = turn.turn;
    let standing = match (turn.outcome, turn.reason, turn.waiting) {
        (Some(outcome), ..) => outcome.said_in(language).to_owned(),
        (_, Some(Reason::SendUnknown), _) => say!(
            language,
            "send unknown; look at the chat, then `understudy resolve {id} --sent` or `--not-sent`",
            "不确定是否发出；请先看一下聊天，再运行 `understudy resolve {id} --sent` 或 `--not-sent`"
        ),
        (_, Some(reason), _) => say!(
            language,
            "blocked ({reason}); `understudy resolve {id} --retry` or `--dismiss`",
            "受阻（{reason}）；请运行 `understudy resolve {id} --retry` 或 `--dismiss`",
            reason = reason.said_in(language)
        ),
        _ if turn.attempted => {
            say!(language, "sent or being sent, and not yet read back", "已发送或正在发送，还没有核对")
        }
        (_, _, Some(Wait::Approval)) => say!(
            language,
            "held ({why}); see `understudy drafts`",
            "等你批准（{why}）；见 `understudy drafts`",
            why = translate(language, turn.hold.as_deref().unwrap_or_default())
        ),
        (_, _, Some(wait)) => {
            let until = turn.until.map(local).map(|time| say!(language, " until {time}", "，到 {time}"));
            let (wait, until) = (wait.said_in(language), until.unwrap_or_default());
            say!(language, "waiting: {wait}{until}", "在等{wait}{until}")
        }
        _ => turn.state.said_in(language).to_owned(),
    };
    let who = story::who(language, &turn.person, &turn.channel);
    say!(language, "turn {id}, {who}: {standing}", "对话 {id}，{who}：{standing}")
}

pub fn task(
    language: Language,
    TaskStatus { task, id, workflow, group, state, awaits_approval, held, unresolved, .. }: &TaskStatus,
) -> String {
    let next = match state {
        _ if *held => say!(
            language,
            ", and held by later words; read `understudy tasks show {task}`, then `tasks approve {id}` or `tasks resolve {task} --cancel`",
            "，因为后来的话而暂停；先看 `understudy tasks show {task}`，再运行 `tasks approve {id}` 或 `tasks resolve {task} --cancel`"
        ),
        _ if *unresolved => say!(
            language,
            "; `understudy tasks resolve {task} --retry`, `--failed` or `--executed`",
            "；请运行 `understudy tasks resolve {task} --retry`、`--failed` 或 `--executed`"
        ),
        _ if *awaits_approval => {
            say!(language, "; `understudy tasks approve {id}`", "；批准请运行 `understudy tasks approve {id}`")
        }
        TaskState::NeedManual => say!(
            language,
            "; look, then `understudy tasks resolve {task} --executed`, `--failed` or `--retry`",
            "；查清后运行 `understudy tasks resolve {task} --executed`、`--failed` 或 `--retry`"
        ),
        _ => String::new(),
    };
    let state = state.said_in(language);
    say!(
        language,
        "task {task}, {workflow} in {group}: {state}{next}",
        "任务 {task}，{group} 的 {workflow}：{state}{next}"
    )
}

pub fn step(row: &LedgerRow) -> String {
    let turn = row.turn.map(|turn| format!("turn {turn}")).unwrap_or_default();
    format!(
        "{}  {turn:<9} {:<8} {:<13} {:<11} {}",
        local(row.at),
        row.person.as_deref().unwrap_or_default(),
        row.step,
        row.actor,
        details(&row.detail)
    )
}

/// A line for each thing that the agent noted.
pub fn reading(language: Language, reading: &Impression) -> String {
    let notes = reading.notes().into_iter().filter(|(_, note)| !note.is_empty());
    let lines = notes.chain(reading.distress.then_some(("distress", "true")));
    let lines: String = lines.map(|(name, note)| format!("\n    {name}: {}", note.replace('\n', " ⏎ "))).collect();
    say!(language, "  the agent's reading:{lines}", "  助手的解读：{lines}")
}

pub fn details(detail: &Value) -> String {
    match detail {
        Value::Object(fields) if !fields.is_empty() && fields.values().all(|verdict| verdict == "pass") => {
            "all pass".to_owned()
        }
        Value::Object(fields) => fields
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| format!("{name}: {}", details(value)))
            .collect::<Vec<_>>()
            .join(", "),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
