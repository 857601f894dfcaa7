//! Telling a chat of tasks, in a turn that the daemon starts.

use anyhow::{Context, Result};

use crate::domain::gates::Verdict;
use crate::domain::message::Address;
use crate::domain::policy::Party;
use crate::domain::task::{Task, Workflow};
use crate::domain::text::EMOJI;
use crate::domain::turn::{Draft, Stage, Turn, Writer};
use crate::engine::memory;
use crate::engine::scope::Scope;
use crate::wording::tasks::Wording;

/// How many messages back the channel that was used last is looked for.
const LOOK_BACK: usize = 50;

pub fn wording<'a>(scope: &Scope<'a>, workflow: &'a Workflow, party: &'a Party) -> Wording<'a> {
    Wording { workflow, owner: &scope.config.identity.owner, is_a_group: party.group }
}

/// The task's own chat, while that is listed and has a workflow.
pub fn home_of<'a>(scope: &Scope<'a>, task: &Task) -> Option<(&'a Party, &'a Workflow)> {
    let listed = scope.config.party_at(&task.address).filter(|party| party.id == task.party);
    listed.zip(scope.config.workflow_of(&task.party))
}

/// A reply's text with what an executor or a lookup said, and without, should the gates refuse that.
pub struct Words {
    pub whole: String,
    pub own: String,
}

impl From<String> for Words {
    fn from(text: String) -> Self {
        Self { own: text.clone(), whole: text }
    }
}

impl Words {
    pub fn draft_for(self, scope: &Scope, party: &Party, turn: &Turn) -> Result<Draft> {
        // The screen's stand-in for an emoji is nothing to send.
        let draft = |text: &str| Draft {
            text: scope.config.identity.unsigned(&text.replace(EMOJI, "")),
            writer: Writer::Workflow,
        };
        let trial = Turn { stage: Stage::Queued { given: Some(draft(&self.whole)) }, ..turn.clone() };
        let passes = self.whole == self.own || memory::review_draft(scope, party, &trial)?.gravest() == Verdict::Pass;
        Ok(draft(if passes { &self.whole } else { &self.own }))
    }
}

/// Tells its chat how it stands.
pub fn report_to_group(scope: &Scope, task: &Task) -> Result<()> {
    let Some((party, workflow)) = home_of(scope, task) else { return Ok(()) };
    let wording = wording(scope, workflow, party);
    let words = Words { whole: wording.result(task), own: wording.standing(task) };
    let occasion = format!("{}-{}-{}-{}", task.id, task.progress.runs, task.state, task.version());
    announce(scope, (party, &task.address), &occasion, words, |turn| turn.progress.tell_of(vec![task.id])).map(drop)
}

/// Starts a turn with the daemon's own words, once for each `occasion`. They pass the gates and the chat's mode
/// like any draft. `shape` says what the turn is about.
pub fn announce(
    scope: &Scope,
    (party, address): (&Party, &Address),
    occasion: &str,
    words: Words,
    shape: impl FnOnce(&mut Turn),
) -> Result<Turn> {
    let (store, request) = (scope.store, format!("task-{occasion}-{}", party.id));
    if let Some(turn) = store.turn_by_request(&request)? {
        return Ok(turn);
    }
    let mut turn = store.begin_turn(&store.chat(address)?, None, party.mode, Some((&request, None)), scope.now())?;
    turn.progress.accepts_no_more = true;
    shape(&mut turn);
    turn.stage = Stage::Queued { given: Some(words.draft_for(scope, party, &turn)?) };
    store.save_sender(&turn)?;
    store.save_turn(&turn).map(|()| turn)
}

/// The enabled handle that was used last, on `channel` if one is named.
pub fn address_for<'a>(scope: &Scope, party: &'a Party, channel: Option<&str>) -> Result<&'a Address> {
    let (enabled, history) = (scope.config.channels(), scope.store.history(&party.id, LOOK_BACK)?);
    let usable = party.addresses.iter().filter(|address| {
        enabled.contains(&address.channel.as_str()) && channel.is_none_or(|channel| channel == address.channel)
    });
    let last_use = |address: &&Address| history.iter().rposition(|record| record.address == **address);
    let chosen = usable.rev().max_by_key(last_use);
    chosen.with_context(|| format!("`{}` has no handle on an enabled channel of that name", party.id))
}
