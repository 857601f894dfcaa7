//! What a turn in a workflow's chat does to tasks.

use anyhow::{Context, Result};

use super::decisions::{bearing, decision_in, near_miss_in};
use super::exchange::{Exchange, Reply};
use super::holds;
use crate::domain::answer::{Action, Answer};
use crate::domain::cause::Cause;
use crate::domain::history::Record;
use crate::domain::intent::Intent;
use crate::domain::ledger::Grounds;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::policy::{Mode, Party};
use crate::domain::question::Matter;
use crate::domain::task::cues::{may_change_a_request, says_to_stop};
use crate::domain::task::decision::{Decision, Wish};
use crate::domain::task::request::Suggestion;
use crate::domain::task::tokens::codes_in;
use crate::domain::task::{Task, TaskState};
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::engine::{journal, owed};

/// For a turn that gets no reply: a cancellation counts in any mode.
pub fn take_cancellations(scope: &Scope, turn: &Turn, party: &Party) -> Result<()> {
    let Some(workflow) = scope.config.workflow_of(&party.id) else { return Ok(()) };
    for record in scope.store.messages_of(turn.id)? {
        if let Some(decision @ Decision { wish: Wish::Cancel, .. }) = decision_in(scope, party, &record.message) {
            Exchange::new(scope, turn, workflow, party)?.take_decision(&decision, &record, false)?;
        }
    }
    Ok(())
}

/// For a turn that no agent reads. The caller commits it.
pub fn take_request(scope: &Scope, turn: &mut Turn, party: &Party) -> Result<()> {
    let reply = deal_with(scope, turn, party, None)?;
    conclude(scope, turn, party, reply)
}

/// Gives whether the daemon has answered in the agent's place. The caller commits the turn.
pub fn take_answer(scope: &Scope, turn: &mut Turn, party: &Party, answer: &Answer) -> Result<bool> {
    let messages = scope.store.messages_of(turn.id)?;
    let is_due = bearing(scope, party, turn, &messages)?.is_due;
    let reply = deal_with(scope, turn, party, Some(answer))?;
    // Rules escalate whatever they do not cover.
    let is_at_a_loss = turn.progress.by_rules && answer.action == Action::Escalate;
    let is_for_the_owner = matches!(answer.action, Action::Escalate | Action::Ask);
    let is_taken = is_due || reply.words.is_some() || reply.awaits_a_lookup;
    let urgent = urgent_among(scope, &messages, party).filter(|_| !reply.has_values);
    if let Some((record, intent)) = urgent {
        turn.alert(intent, owed::cause_of_urgent(record.id, intent));
    }
    if is_taken {
        let decides = messages.iter().any(|record| decision_in(scope, party, &record.message).is_some());
        if is_for_the_owner && (!is_at_a_loss || decides) {
            turn.alert("", Cause::PartlyEscalated);
        }
        conclude(scope, turn, party, reply)?;
    } else if let Some(matter) = urgent.and_then(|(_, intent)| Matter::of(intent)) {
        turn.escalate(matter, Actor::Machine, Some(Grounds::Why(matter.word())))?;
    } else if is_at_a_loss && !messages.iter().any(|record| party.is_addressed_by(&record.message.text)) {
        turn.close(Outcome::Skipped, Actor::Machine, Some(Grounds::Why("it needs no reply")))?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// A message that reached the agent only because it might have been a request.
fn urgent_among<'a>(scope: &Scope, messages: &'a [Record], party: &Party) -> Option<(&'a Record, Intent)> {
    let is_urgent = |intent: &Intent| *intent == Intent::VerificationCode || *intent == Intent::Money && !party.group;
    // A phrase that decides a task asks for nothing, although it may speak of money.
    let is_a_phrase = |record: &&Record| {
        decision_in(scope, party, &record.message).is_some()
            || record.classification.is_some_and(|found| found.intent == Intent::Money)
                && near_miss_in(scope, party, &record.message).is_some()
    };
    let others = messages.iter().filter(|record| !is_a_phrase(record));
    let intents = others.filter_map(|record| Some((record, record.classification?.intent)));
    intents.filter(|(_, intent)| is_urgent(intent)).max_by_key(|(_, intent)| *intent)
}

fn deal_with(scope: &Scope, turn: &mut Turn, party: &Party, answer: Option<&Answer>) -> Result<Reply> {
    let workflow = scope.config.workflow_of(&party.id).context("the group has no workflow")?;
    // The turn's steps so far come before the task's in the ledger.
    journal::commit(scope, turn)?;
    let mut exchange = Exchange::new(scope, turn, workflow, party)?;
    let (holding, mut suggestions): (Vec<_>, Vec<_>) =
        answer.into_iter().flat_map(Answer::suggestions).cloned().partition(|suggestion| suggestion.hold);
    exchange.take_agents_holds(&holding)?;
    // A model that is alarmed starts nothing.
    let is_at_a_loss = turn.progress.by_rules && answer.is_some_and(|answer| answer.action == Action::Escalate);
    let has_nothing = is_at_a_loss || answer.is_none_or(|answer| answer.action == Action::Skip);
    suggestions.retain(|_| answer.is_some_and(|answer| !matches!(answer.action, Action::Escalate | Action::Ask)));
    if party.group && turn.sender.is_none() {
        if answer.is_none() || !suggestions.is_empty() || bearing(scope, party, turn, &exchange.messages)?.is_due {
            exchange.say(exchange.wording.nameless());
            exchange.alerts.push(Cause::NamelessRequest);
        }
    } else {
        exchange.take_all(suggestions, has_nothing, answer.is_none())?;
    }
    exchange.finish()
}

fn conclude(scope: &Scope, turn: &mut Turn, party: &Party, reply: Reply) -> Result<()> {
    turn.progress.tell_of(reply.tasks);
    turn.progress.says_more |= reply.says_more;
    (turn.progress.accepts_no_more, turn.progress.asked) = (true, reply.asked);
    reply.alerts.into_iter().for_each(|cause| turn.alert("", cause));
    match reply.words {
        Some(words) => turn.take_draft(words.draft_for(scope, party, turn)?, "")?,
        None if reply.awaits_a_lookup => turn.close(Outcome::LookedUp, Actor::Machine, None)?,
        None => turn.close(Outcome::Confirmed, Actor::Machine, None)?,
    }
    Ok(())
}

impl Exchange<'_> {
    /// Takes in values, then decisions. `has_nothing` if the agent has no reply of its own, and `is_unread` if none was asked.
    fn take_all(&mut self, mut suggestions: Vec<Suggestion>, has_nothing: bool, is_unread: bool) -> Result<()> {
        let (scope, party, enquiry) = (self.scope, self.party, self.enquiry());
        self.take_out_disputes(&mut suggestions)?;
        let had_suggestions = !suggestions.is_empty();
        let asked_about = self.take_out_enquiries(&enquiry, &mut suggestions);
        let mut decisions: Vec<(Decision, Record)> = self
            .messages
            .iter()
            .filter_map(|record| Some((decision_in(scope, party, &record.message)?, record.clone())))
            .collect();
        let chose = decisions.is_empty() && self.take_choice(&mut suggestions)?;
        let is_unclaimed = suggestions.iter().all(|one| one.fields.is_empty()) && (has_nothing || had_suggestions);
        if is_unclaimed && !is_unread && !chose && enquiry.is_empty() && decisions.is_empty() {
            suggestions = Some(self.bare_answers()?).filter(|answers| !answers.is_empty()).unwrap_or(suggestions);
        }
        self.take_values(&suggestions)?;
        if has_nothing || had_suggestions {
            self.answer_enquiry(&enquiry, asked_about, had_suggestions)?;
        }
        self.acquit_what_is_of_other_tasks()?;
        let undisturbed = self.is_undisturbed(had_suggestions);
        // A cancellation wins over a confirmation beside it, whichever came first.
        decisions.sort_by_key(|(decision, _)| decision.wish == Wish::Confirm);
        decisions.dedup_by(|next, last| next.0 == last.0);
        for (decision, record) in &decisions {
            self.take_decision(decision, record, undisturbed)?;
        }
        let is_nearly_one = self.messages.iter().any(|record| near_miss_in(scope, party, &record.message).is_some());
        if is_unread && is_nearly_one && decisions.is_empty() && !chose {
            self.ask_again()?;
        }
        if decisions.is_empty() && !chose {
            self.answer_what_changed_nothing(has_nothing)?;
        }
        self.take_holds()?;
        if had_suggestions || !self.is_silent() || has_nothing && self.is_addressed() && !self.turn.progress.by_rules {
            self.name_what_is_left_out(&suggestions)?;
        }
        if had_suggestions && self.is_silent() && decisions.is_empty() {
            self.say(self.wording.not_understood());
        }
        Ok(())
    }

    /// Words after a confirmation may take it back. Those before it count only if they were for the agent.
    fn is_undisturbed(&self, has_suggestions: bool) -> bool {
        let (scope, party) = (self.scope, self.party);
        let is_a_decision = |record: &Record| decision_in(scope, party, &record.message).is_some();
        let first = self.messages.iter().position(is_a_decision).unwrap_or_default();
        let is_harmless = |(place, record): (usize, &Record)| {
            let text = &record.message.text;
            let is_chatter = !has_suggestions && !party.is_addressed_by(text) && !may_change_a_request(text);
            is_a_decision(record)
                || near_miss_in(scope, party, &record.message) == Some(Wish::Confirm)
                || place < first && is_chatter
        };
        // Raising the mode must not release a confirmation that came in a trial.
        self.messages.iter().enumerate().all(is_harmless) && self.turn.mode >= Mode::Review
    }

    /// A message that gave another task its values, or named another, holds nothing by merely being said to the agent.
    fn acquit_what_is_of_other_tasks(&self) -> Result<()> {
        let is_plain = |record: &&Record| decision_in(self.scope, self.party, &record.message).is_none();
        let plain: Vec<&Record> = self.messages.iter().filter(is_plain).collect();
        let mut acquitted = Vec::new();
        for record in &plain {
            let text = self.words_of(record);
            if !self.given.is_empty() && plain.len() == 1
                || self.given.iter().any(|value| text.contains(value.as_str()))
                || codes_in(&text).iter().any(|code| self.covers(code))
                || !self.scope.store.tasks_named_in(self.workflow, &text)?.is_empty()
            {
                acquitted.push(record.id);
            }
        }
        self.acquit(&acquitted)
    }

    /// The open tasks of other people that this turn speaks against.
    fn disputed(&self) -> Result<Vec<Task>> {
        self.open_tasks(|task| self.messages.iter().any(|record| task.progress.disputed_by.contains(&record.id)))
    }

    /// Speaking against an order is no request for it.
    fn take_out_disputes(&self, suggestions: &mut Vec<Suggestion>) -> Result<()> {
        let may_be_a_request = self.is_addressed() && !says_to_stop(&self.text());
        for task in self.disputed()? {
            suggestions.retain(|one| {
                let values: Vec<String> = one.fields.keys().filter_map(|name| one.value(name)).collect();
                may_be_a_request && values.len() > 1 || !self.workflow.is_named_in(&values.join("\n"), &task)
            });
        }
        Ok(())
    }

    fn take_holds(&mut self) -> Result<()> {
        for task in self.disputed()? {
            self.covered.extend(self.workflow.names_in(&task.fields).into_iter().map(str::to_owned));
            self.say(self.wording.disputed(&task));
        }
        for mut task in self.open_tasks(|task| task.state == TaskState::Confirmed)? {
            for record in &self.messages {
                if task.progress.unweighed.contains(&record.id) {
                    holds::hold(self.scope, &mut task, record)?;
                }
            }
            // A customer gets the agent's own reply, since their task waits for the owner anyway.
            let is_told = self.party.group || says_to_stop(&self.text());
            if is_told && self.messages.iter().any(|record| task.progress.held_by.contains(&record.id)) {
                self.show(&task);
            }
        }
        Ok(())
    }

    /// With no id, it means those that its values name, or else all of the sender's.
    fn take_agents_holds(&mut self, holding: &[Suggestion]) -> Result<()> {
        let Some(last) = self.messages.last().cloned() else { return Ok(()) };
        let is_meant = |task: &Task, hold: &Suggestion| {
            let values: Vec<String> = hold.fields.keys().filter_map(|name| hold.value(name)).collect();
            match hold.id {
                Some(id) => id == task.id,
                None if values.is_empty() => task.is_by(self.sender()),
                None => self.workflow.is_named_in(&values.join("\n"), task),
            }
        };
        let is_held =
            |task: &Task| task.state == TaskState::Confirmed && holding.iter().any(|hold| is_meant(task, hold));
        for mut task in self.open_tasks(is_held)? {
            if !self.messages.iter().any(|record| task.progress.held_by.contains(&record.id)) {
                holds::hold(self.scope, &mut task, &last)?;
            }
            self.show(&task);
        }
        Ok(())
    }
}
