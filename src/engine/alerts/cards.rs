//! An alert for the owner's bot: its buttons, and what is said of it where no names and words may be.

use anyhow::Result;

use super::events::{is_moot, is_owed, item_of};
use crate::domain::cause::Cause;
use crate::domain::ids::AlertId;
use crate::domain::phone::{PhoneAnswer, Teaching};
use crate::domain::question::Question;
use crate::domain::remote::{Action, Button, Card, Press};
use crate::engine::scope::Scope;
use crate::store::{Alert, Mark};
use crate::views::drafts::{code_of_draft, drafts};
use crate::wording::phone::{MOST_ENTRIES, Voice};
use crate::wording::remote;
use crate::wording::story::{self, Subject};

/// Numbers start again in a new store, and go back in a restored one.
pub fn tag_of(scope: &Scope, alert: &Alert) -> Result<u32> {
    let made = format!("{:?} {}", scope.store.mark(Mark::Tag)?, alert.at.as_millisecond());
    Ok(xxhash_rust::xxh3::xxh3_64(made.as_bytes()) as u32)
}

/// `joined` are the other alerts of the same event.
pub fn card(scope: &Scope, (id, alert): (AlertId, &Alert), joined: &[(AlertId, Alert)]) -> Result<Card> {
    let language = scope.config.language;
    if let Cause::Answer(answer) = &alert.cause {
        let prompt = if let PhoneAnswer::Prompt(prompt) = answer { Some(prompt.clone()) } else { None };
        return Ok(Card { discreet: discreet_answer(scope, answer)?, buttons: Vec::new(), prompt });
    }
    let item = item_of(scope, alert)?;
    // As in the story, what a restore has stopped is left to `status`.
    let others = joined.iter().filter(|_| item.is_some()).map(|(id, alert)| (*id, alert));
    let (mut lines, mut buttons) = (Vec::new(), Vec::<Button>::new());
    let mut item = item.clone().filter(Question::is_open);
    for (id, alert) in [(id, alert)].into_iter().chain(others) {
        if is_moot(scope, alert)? {
            continue;
        }
        let (cause, of_a_task) = (&alert.cause, alert.task.is_some());
        let (actions, code) = match item.take_if(|_| is_owed(cause)) {
            Some(item) => (&[Action::Answer, Action::Done][..], Some(item.code)),
            None => (decisions(scope, id, alert)?, scope.store.code_of(id)?.map(|code| code.code)),
        };
        let subject = Subject { person: alert.person.as_deref(), turn: alert.turn, task: alert.task };
        lines.extend(remote::why(language, cause));
        lines.extend(story::next_step(language, cause, subject));
        lines.extend(code.map(|code| remote::code(language, &code)));
        // Nobody approves, or ticks off, by one touch what they were not shown.
        let is_offered =
            |action: &&Action| scope.config.alerts.telegram_text || !matches!(action, Action::Ok | Action::Done);
        for action in actions.iter().filter(is_offered) {
            let press = Press { action: *action, alert: id, tag: tag_of(scope, alert)? };
            buttons.push(Button { label: remote::label(language, *action, of_a_task), press });
        }
    }
    if !buttons.is_empty() {
        let press = Press { action: Action::Pause, alert: id, tag: tag_of(scope, alert)? };
        buttons.push(Button { label: remote::label(language, Action::Pause, false), press });
        lines.push(remote::not_shown(language));
    }
    lines.dedup();
    Ok(Card { discreet: lines.join("\n"), buttons, prompt: None })
}

/// What the owner may decide of the draft or task that the alert is about.
fn decisions(scope: &Scope, id: AlertId, alert: &Alert) -> Result<&'static [Action]> {
    let has_a_blocked_draft = |turn| {
        anyhow::Ok(
            scope.store.turn(turn)?.has_a_blocked_draft() && scope.store.latest_alert_of_draft(turn)? == Some(id),
        )
    };
    Ok(match (&alert.cause, alert.turn) {
        (Cause::DraftHeld { .. }, _) => &[Action::Ok, Action::Edit, Action::No],
        (Cause::TaskConfirmed { .. } | Cause::TaskHeld { .. }, _) => &[Action::Ok, Action::No],
        (Cause::Blocked(why), Some(turn)) if why.is_final() && has_a_blocked_draft(turn)? => &[Action::No],
        (Cause::Blocked(_), Some(turn)) if has_a_blocked_draft(turn)? => &[Action::Edit, Action::No],
        _ => &[],
    })
}

/// A list has the ids and codes of its entries.
fn discreet_answer(scope: &Scope, answer: &PhoneAnswer) -> Result<String> {
    let Scope { store, config, local, .. } = scope;
    let voice = Voice { language: config.language, now: Some(local), parties: &[] };
    let entry = |person: &str, code: &str| format!("{person} ({code})");
    let list = match answer {
        PhoneAnswer::Questions => {
            let open = store.open_questions()?;
            let entries = open.iter().take(MOST_ENTRIES).map(|open| entry(&open.party, &open.code));
            voice.questions(open.len(), entries.collect())
        }
        PhoneAnswer::Drafts => {
            let all = drafts(store)?;
            let entries = all.iter().take(MOST_ENTRIES).map(|held| {
                Ok(entry(&held.person, code_of_draft(store, &store.turn(held.turn)?)?.as_ref().unwrap_or(&held.id)))
            });
            voice.drafts(all.len(), entries.collect::<Result<_>>()?)
        }
        PhoneAnswer::FollowUps => {
            let mut pending = store.pending_follow_ups()?;
            pending.iter_mut().for_each(|follow_up| follow_up.about = "…".into());
            voice.follow_ups(&pending)
        }
        PhoneAnswer::Teaching(Teaching::Instructions | Teaching::Remarks) => voice.answer(answer),
        _ => return Ok(remote::answer(voice, answer)),
    };
    Ok(format!("{list}\n{}", remote::not_shown(config.language)))
}
