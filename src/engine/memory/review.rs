//! Gathering what the gates check a draft against.

use anyhow::Result;

use super::context::LOOK_BACK;
use super::recalling::{sources_of_values, with_recalled};
use crate::domain::gates::{self, Backing, Review, Situation, Voice};
use crate::domain::history::{Author, Record};
use crate::domain::limits::DAY;
use crate::domain::message::Side;
use crate::domain::policy::Party;
use crate::domain::task::decision::number_in;
use crate::domain::task::{Task, TaskState};
use crate::domain::text::{holds_word, letters};
use crate::domain::turn::{Errand, Turn, Writer};
use crate::engine::scope::Scope;

/// How many replies to a person a new one must differ from. In a group it is the last alone.
const RECENT_REPLIES: usize = 5;
/// How many of the messages that a draft answers are read for their terms.
const LATEST_ASKED: usize = 10;
/// How many of a group's tasks a draft may report on.
const RECENT_TASKS: usize = 10;
/// One prompt may list many tasks.
const LONGEST_OF_TASKS: usize = 15_000;

/// What a text is a reply to.
#[derive(Clone, Copy)]
enum Answering<'a> {
    Turn(&'a Turn),
    Latest,
    Supposed(&'a str),
}

/// Signs `text` as of now, and runs it through every gate as an agent's draft.
pub fn review(scope: &Scope, party: &Party, text: &str) -> Result<Review> {
    review_with(scope, party, text, Voice::Agent, Answering::Latest)
}

/// The same, as if the party had just written `asked`.
pub fn review_after(scope: &Scope, party: &Party, text: &str, asked: &str) -> Result<Review> {
    review_with(scope, party, text, Voice::Agent, Answering::Supposed(asked))
}

pub fn review_owners(scope: &Scope, party: &Party, text: &str) -> Result<Review> {
    review_with(scope, party, text, Voice::Owner, Answering::Latest)
}

pub fn review_draft(scope: &Scope, party: &Party, turn: &Turn) -> Result<Review> {
    let voice = match turn.writer() {
        Some(Writer::Workflow) => Voice::Template,
        Some(Writer::Holding) => Voice::Holding,
        Some(Writer::Owner) => Voice::Owner,
        _ if !turn.progress.by_rules => Voice::Agent,
        _ if is_word_for_word(scope, party, turn)? => Voice::Owner,
        _ => Voice::FilledRule,
    };
    review_with(scope, party, turn.draft_text(), voice, Answering::Turn(turn))
}

/// Rules give a reply as it was written, or the owner's answer after their name.
fn is_word_for_word(scope: &Scope, party: &Party, turn: &Turn) -> Result<bool> {
    let answer = scope.store.note_of(turn.id)?.map(|note| scope.config.identity.owner.clone() + &note.message.text);
    let draft = letters(turn.draft_text());
    Ok(rule_replies(scope, party).chain(answer).any(|text| letters(&text) == draft))
}

fn rule_replies<'a>(scope: &'a Scope, party: &'a Party) -> impl Iterator<Item = String> + 'a {
    let agents = party.agents.iter().filter_map(|name| scope.config.agents.get(name));
    agents.flat_map(|agent| agent.rule_replies()).map(|reply| reply.replace("{owner}", &scope.config.identity.owner))
}

fn review_with(scope: &Scope, party: &Party, text: &str, voice: Voice, answering: Answering) -> Result<Review> {
    let turn = if let Answering::Turn(turn) = answering { Some(turn) } else { None };
    let supposed = if let Answering::Supposed(asked) = answering { Some(asked.to_owned()) } else { None };
    let Scope { store, config, local, .. } = scope;
    let history = store.history(&party.id, LOOK_BACK)?;
    let messages = answered_messages(scope, turn, &history)?;
    let history = with_recalled(scope, turn, party, &messages, history)?;
    let latest = messages.iter().skip(messages.len().saturating_sub(LATEST_ASKED));
    let asked = supposed
        .clone()
        .unwrap_or_else(|| Vec::from_iter(latest.map(|record| record.message.text.as_str())).join("\n"));
    let answer = turn.map(|turn| store.note_of(turn.id)).transpose()?.flatten().map(|note| note.message.text);
    let mut written = written_by_the_owner(scope, party, voice, turn, &history)?;
    written.extend(super::knowing::backing(scope, party, text, &asked)?);
    let sender = messages.last().and_then(|record| record.message.sender.as_deref());
    let executed = executed(scope, party, [text, &asked], sender)?;
    // A workflow's own words quote its task's values.
    let told = turn.filter(|_| voice == Voice::Template).into_iter();
    let told =
        told.flat_map(|turn| turn.progress.task.iter().chain(&turn.progress.tasks)).map(|task| store.task(*task));
    let values = told.collect::<Result<Vec<_>>>()?.into_iter().flat_map(|task| task.fields.into_values());
    let is_theirs = |record: &&Record| {
        record.message.side != Side::Out && (!party.group || record.message.sender.as_deref() == sender)
    };
    let earlier = history.iter().filter(is_theirs).filter(|record| messages.iter().all(|new| new.id != record.id));
    let heard: Vec<String> = earlier.map(|record| record.message.text.clone()).collect();
    let senders: Vec<String> = history.iter().filter_map(|record| record.message.sender.clone()).collect();
    let said = senders.into_iter().chain(history.into_iter().map(|record| record.message.text));
    let said = sources_of_values(scope, party, text)?.into_iter().chain(said).chain(supposed);
    let replies = store.replies_to(&party.id, if party.group { 1 } else { RECENT_REPLIES })?;
    let recent = replies.iter().filter(|reply| reply.at > scope.now() - DAY);
    let situation = Situation {
        identity: &config.identity,
        phrases: config.phrases(),
        voice,
        backing: Backing {
            asked: &asked,
            answer: answer.as_deref(),
            written: &written,
            executed: executed.as_deref(),
            heard: &heard,
            busy: &super::knowing::busy(scope, party)?,
        },
        now: local.datetime(),
        relationship: store.relationship(&party.id)?.0.or(party.relationship),
        call: &party.call,
        never_call: &party.never_call,
        banned: &config.gates.banned,
        conversation: &said.chain(values).collect::<Vec<_>>(),
        recent: &recent.map(|reply| config.identity.unsigned(&reply.text)).collect::<Vec<_>>(),
        max_length: party.limits.max_length.max(if voice == Voice::Template { LONGEST_OF_TASKS } else { 0 }),
    };
    Ok(gates::review(&config.identity.sign(text, local.time()), &situation))
}

/// With no turn, they are those that nothing of ours has followed.
fn answered_messages(scope: &Scope, turn: Option<&Turn>, history: &[Record]) -> Result<Vec<Record>> {
    let Some(turn) = turn else {
        let unanswered = history.rsplit(|record| record.message.side == Side::Out).next();
        return Ok(unanswered.unwrap_or_default().to_vec());
    };
    match scope.store.question_of(turn.id)?.filter(|_| turn.progress.errand == Some(Errand::Answer)) {
        Some(question) => scope.store.messages_of_question(question.id),
        None => scope.store.messages_of(turn.id),
    }
}

fn written_by_the_owner(
    scope: &Scope,
    party: &Party,
    voice: Voice,
    turn: Option<&Turn>,
    history: &[Record],
) -> Result<Vec<String>> {
    let mut written = vec![party.profile.clone()];
    written
        .extend(scope.store.facts(&party.id)?.into_iter().filter(|fact| fact.message.is_none()).map(|fact| fact.text));
    let theirs = history.iter().filter(|record| record.author == Author::Owner);
    written.extend(theirs.map(|record| record.message.text.clone()));
    if voice == Voice::FilledRule {
        written.extend(rule_replies(scope, party));
    }
    if let Some(Errand::FollowUp(id)) = turn.and_then(|turn| turn.progress.errand) {
        written.extend(Some(scope.store.follow_up(id)?).filter(|due| due.by_owner).map(|due| due.about));
    }
    Ok(written)
}

/// The values and results of the tasks that the first of `texts` to name any names, or else of the sender's latest.
/// `None` unless all of them have been executed.
fn executed(scope: &Scope, party: &Party, texts: [&str; 2], sender: Option<&str>) -> Result<Option<String>> {
    let named = super::tasks::tasks_named_in(scope, party, &texts.join("\n"))?;
    let workflow = scope.config.workflow_of(&party.id).or(named.first().map(|(workflow, _)| *workflow));
    let Some(workflow) = workflow else { return Ok(None) };
    // An order that failed or was called off may have been done since.
    let done: Vec<Task> = named.into_iter().map(|(_, task)| task).filter(|task| task.state.holds_its_key()).collect();
    let mut tasks = scope.store.latest_tasks_of(&party.id, RECENT_TASKS)?;
    tasks.retain(|task| task.state.holds_its_key() || done.iter().all(|other| other.key != task.key));
    tasks.splice(..0, done);
    let named_in = |text: &str| {
        // Such as an order's number. A choice, such as a platform, is shared by many.
        let own = workflow.fields.iter().filter(|field| workflow.key.contains(&field.name) && field.choices.is_empty());
        let is_named = |task: &&Task| {
            number_in(text) == Some(task.id)
                || own.clone().filter_map(|field| task.fields.get(&field.name)).any(|value| holds_word(text, value))
        };
        Some(tasks.iter().filter(is_named).collect::<Vec<_>>()).filter(|named| !named.is_empty())
    };
    let latest = || Vec::from_iter(tasks.iter().rfind(|task| task.is_by(sender)).or(tasks.last()));
    let meant = texts.into_iter().find_map(named_in).unwrap_or_else(latest);
    if meant.is_empty() || meant.iter().any(|task| task.state != TaskState::Executed) {
        return Ok(None);
    }
    let mut shown = Vec::new();
    for task in meant {
        shown.extend(task.fields.values().chain(&task.progress.message).cloned());
        // The request may give a sum for which the workflow has no field.
        for turn in task.progress.prompts.iter().take(1) {
            shown.extend(scope.store.messages_of(*turn)?.into_iter().map(|record| record.message.text));
        }
    }
    Ok(Some(shown.join("\n")))
}
