//! What the owner's press of a button, or reply to a prompt, asks for. Both become commands that could have been typed.

use anyhow::Result;

use super::phone_codes::offer_blocked_drafts;
use crate::domain::phone::{Decision, PhoneCommand, Usage};
use crate::domain::remote::{Action, Press, Prompt};
use crate::engine::alerts;
use crate::engine::scope::Scope;
use crate::store;

/// A button whose alert this store does not have stands for a code that there is not.
pub fn command_of(scope: &Scope, text: &str) -> Result<PhoneCommand> {
    let unknown = PhoneCommand::Decide { code: String::new(), decision: Decision::Done };
    let Some(press) = Press::parse(text) else { return Ok(unknown) };
    let alert = match scope.store.alert(press.alert) {
        Ok(alert) if alerts::tag_of(scope, &alert)? == press.tag => alert,
        Err(error) if store::is_temporary(&error) => return Err(error),
        _ => return Ok(unknown),
    };
    let code = match (press.action, alert.turn) {
        (Action::Answer | Action::Done, Some(turn)) => scope.store.question_of(turn)?.map(|item| item.code),
        _ => offer_blocked_drafts(scope).and_then(|()| scope.store.code_of(press.alert))?.map(|code| code.code),
    };
    Ok(match (press.action, code) {
        (Action::Pause, _) if alert.person.is_some() => PhoneCommand::Pause { person: alert.person, until: None },
        (Action::Pause, _) | (_, None) => unknown,
        (Action::Ok, Some(code)) => PhoneCommand::Decide { code, decision: Decision::Ok },
        (Action::No, Some(code)) => PhoneCommand::Decide { code, decision: Decision::No(String::new()) },
        (Action::Done, Some(code)) => PhoneCommand::Decide { code, decision: Decision::Done },
        (action, Some(code)) => PhoneCommand::AskForWords(Prompt { code, edits: action == Action::Edit }),
    })
}

/// For text that is no command, so that a `pause` typed while a prompt is open never goes to a friend. Nobody keeps
/// notes in a bot's chat.
pub fn command_of_words(text: &str, prompt: Option<&Prompt>) -> PhoneCommand {
    let Some(Prompt { code, edits }) = prompt else { return PhoneCommand::NearMiss(Usage::All) };
    let words = text.trim().to_owned();
    PhoneCommand::Decide {
        code: code.clone(),
        decision: if *edits { Decision::Edit(words) } else { Decision::Answer(words) },
    }
}
