//! Gathering what an agent and the gates need to know about a turn.

use anyhow::Result;
use serde_json::{Value, json};

use super::desk::Desk;
use crate::domain::context::{Context, Entry, PROTOCOL, Person, TaskBrief, WorkflowBrief, derive_summary, local_time};
use crate::domain::gates::{self, Review, Situation};
use crate::domain::history::{Author, Record, merge, within_budget};
use crate::domain::limits::DAY;
use crate::domain::message::{Message, Side};
use crate::domain::policy::Party;
use crate::domain::redact::map_strings;
use crate::domain::text::shorten;
use crate::store::{Progress, Turn};

/// More than any budget holds.
const LOOK_BACK: usize = 300;
/// The lines around a mention that a group's agent sees.
pub const GROUP_LINES: usize = 12;
const LONGEST_OLD_MESSAGE: usize = 600;
const LONGEST_NEW_MESSAGE: usize = 4000;
const MOST_NEW_MESSAGES: usize = 100;
const RECENT_TASKS: usize = 10;
const MOST_FACTS: usize = 60;

impl Desk<'_> {
    /// A group is a party of its own, so nothing said in private can enter its context.
    pub fn context(&self, turn: &Turn, party: &Party) -> Result<Context> {
        let mut new = self.store.messages_of(turn.id)?;
        new.drain(..new.len().saturating_sub(MOST_NEW_MESSAGES));
        new.iter_mut().for_each(|record| record.message.text = shorten(&record.message.text, LONGEST_NEW_MESSAGE));
        let mut history =
            self.store.history(&party.id, if party.group { GROUP_LINES + new.len() } else { LOOK_BACK })?;
        history.retain(|record| record.turn != Some(turn.id) && record.message.kind.is_spoken());
        let history = within_budget(merge(history), self.config.memory.budget, LONGEST_OLD_MESSAGE);
        if let Some(text) = turn.progress.draft.clone().filter(|_| turn.request_id.is_some()) {
            let message =
                Message::new(String::new(), Side::Out, crate::domain::message::Kind::Text, text, turn.created_at);
            new.push(Record {
                id: 0,
                address: turn.address.clone(),
                author: Author::Owner,
                message,
                classification: None,
                recalled: false,
                turn: None,
            });
        }
        let (summary, state) = self.store.summary_and_stance(&party.id)?;
        let mut facts = self.store.facts(&party.id)?;
        facts.drain(..facts.len().saturating_sub(MOST_FACTS));
        let entries = |records: Vec<Record>| {
            records.into_iter().map(|record| Entry::new(record, self.local.time_zone())).collect()
        };
        Ok(Context {
            protocol: PROTOCOL,
            turn: turn.id,
            person: Person {
                id: party.id.clone(),
                group: party.group,
                profile: party.profile.clone(),
                relationship: self.store.relationship(&party.id)?.0,
                call: party.call.clone(),
            },
            channel: turn.address.channel.clone(),
            owner: self.config.identity.owner.clone(),
            agent: self.config.identity.agent.clone(),
            now: local_time(self.now(), self.local.time_zone()),
            weekday: self.local.strftime("%A").to_string(),
            summary: summary.unwrap_or_else(|| excerpt(history.iter().chain(&new))),
            new_messages: entries(new),
            history: entries(history),
            facts,
            relations: self.store.relations(&party.id)?,
            state,
            redraft: turn.progress.redraft.clone(),
            workflow: self.config.workflow_of(&party.id).map(|workflow| WorkflowBrief {
                id: workflow.id.clone(),
                name: workflow.name.clone(),
                fields: workflow.fields.clone(),
            }),
            tasks: self
                .store
                .latest_tasks_in(turn.chat, RECENT_TASKS)?
                .into_iter()
                .map(|task| TaskBrief {
                    id: task.id,
                    state: task.state,
                    requester: task.requester,
                    fields: task.fields,
                })
                .collect(),
        })
    }

    /// The context as the named agent may have it.
    pub fn context_for(&self, agent: &str, context: &Context) -> Result<Context> {
        let mut redacted: Context =
            serde_json::from_value(self.redacted_for(agent, &context.person.id, json!(context))?)?;
        // The id names the agent's session, so it must stay one person's alone.
        redacted.person.id.clone_from(&context.person.id);
        Ok(redacted)
    }

    pub fn redacted_for(&self, agent: &str, party: &str, mut value: Value) -> Result<Value> {
        if !self.config.agents.get(agent).is_some_and(|settings| settings.is_local()) {
            let mut redactor = self.store.redactor(party)?;
            let known = redactor.0.len();
            map_strings(&mut value, &mut |text| redactor.redact(text));
            self.store.write(|| self.store.add_placeholders(party, &redactor.0[known..], self.now()))?;
        }
        Ok(value)
    }

    /// Signs `body` as of now, and runs it through every gate.
    pub fn review(&self, party: &Party, body: &str, of: Option<&Progress>) -> Result<Review> {
        let identity = &self.config.identity;
        let mut conversation: Vec<String> = self
            .store
            .history(&party.id, LOOK_BACK)?
            .into_iter()
            .flat_map(|record| [Some(record.message.text), record.message.sender])
            .flatten()
            .collect();
        let template = of.filter(|progress| progress.template);
        if let Some(task) = template.and_then(|progress| progress.task) {
            conversation.extend(self.store.task(task)?.fields.into_values());
        }
        let replies = self.store.replies_to(&party.id, if party.group { 1 } else { 5 })?;
        let recent: Vec<String> = replies
            .iter()
            .filter(|reply| reply.at > self.now() - DAY)
            .map(|reply| identity.unsigned(&reply.text))
            .collect();
        let situation = Situation {
            identity,
            phrases: self.config.phrases(),
            template: template.is_some(),
            now: self.local.datetime(),
            relationship: self.store.relationship(&party.id)?.0.or(party.relationship),
            call: &party.call,
            never_call: &party.never_call,
            banned: &self.config.gates.banned,
            conversation: &conversation,
            recent: &recent,
            max_length: party.limits.max_length,
        };
        Ok(gates::review(&identity.sign(body, self.local.time()), &situation))
    }
}

pub fn excerpt<'a>(records: impl DoubleEndedIterator<Item = &'a Record>) -> String {
    derive_summary(records.map(|record| (record.author, record.message.kind, record.message.text.as_str())))
}
