//! An agent's reading can raise the alarm. Nothing that it says lowers one.

use anyhow::Result;

use crate::domain::answer::{Action, Answer};
use crate::domain::cause::Cause;
use crate::domain::intent::Intent;
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;

/// Distress is for the owner whoever sees it, so an answer that reports it becomes an escalation.
pub fn heed(scope: &Scope, turn: &mut Turn, answer: Answer) -> Result<Answer> {
    if !answer.reports_distress() {
        return Ok(answer);
    }
    if let Some(latest) = scope.store.messages_of(turn.id)?.pop() {
        turn.alert(Intent::Distress, Cause::Urgent { message: latest.id, intent: Intent::Distress });
    }
    Ok(Answer { action: Action::Escalate, ..answer })
}
