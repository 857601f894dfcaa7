//! The one-line descriptions that several commands print.

use serde_json::Value;

use super::output::local;
use crate::domain::lifecycle::{Reason, Wait};
use crate::domain::task::TaskState;
use crate::store::LedgerRow;
use crate::views::tasks::TaskStatus;
use crate::views::turns::TurnStatus;

pub fn turn(turn: &TurnStatus) -> String {
    let id = turn.turn;
    let standing = match (turn.outcome, turn.reason, turn.waiting) {
        (Some(outcome), ..) => outcome.to_string(),
        (_, Some(Reason::SendUnknown), _) => {
            format!("send unknown; look at the chat, then `understudy resolve {id} --sent` or `--not-sent`")
        }
        (_, Some(reason), _) => format!("blocked ({reason}); `understudy resolve {id} --retry` or `--dismiss`"),
        _ if turn.attempted => "sent or being sent, and not yet read back".to_owned(),
        (_, _, Some(Wait::Approval)) => {
            format!("held ({}); see `understudy drafts`", turn.hold.as_deref().unwrap_or_default())
        }
        (_, _, Some(wait)) => {
            format!("waiting: {wait}{}", turn.until.map(|until| format!(" until {}", local(until))).unwrap_or_default())
        }
        _ => turn.state.to_string(),
    };
    format!("turn {id}, {} on {}: {standing}", turn.person, turn.channel)
}

pub fn task(TaskStatus { task, id, workflow, group, state, awaits_approval, .. }: &TaskStatus) -> String {
    let next = match state {
        _ if *awaits_approval => format!("; `understudy tasks approve {id}`"),
        TaskState::NeedManual => {
            format!("; look, then `understudy tasks resolve {task} --executed`, `--failed` or `--retry`")
        }
        _ => String::new(),
    };
    format!("task {task}, {workflow} in {group}: {state}{next}")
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
