//! Gathering what an agent is given for a turn.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::recalling::{Recalled, is_history, recalled};
use super::taught;
use crate::domain::context::{Context, Entry, PROTOCOL, Person, WorkflowBrief};
use crate::domain::follow_up::Plan;
use crate::domain::history::{Author, Record, merge};
use crate::domain::ids::MessageId;
use crate::domain::iso_time::local_time;
use crate::domain::media::{MediaFile, SHOWN_AS, Unopened};
use crate::domain::message::{Kind, Message, Side};
use crate::domain::policy::Party;
use crate::domain::redact::map_text;
use crate::domain::summary::excerpt;
use crate::domain::turn::{Errand, Turn};
use crate::engine::media_files::MediaFolder;
use crate::engine::scope::Scope;
use crate::views::search::learn_numbers_around;

/// More messages than any budget holds.
pub const LOOK_BACK: usize = 300;
/// The lines around a mention that a group's agent sees.
pub const GROUP_LINES: usize = 12;
const MOST_NEW_MESSAGES: usize = 100;
const MOST_FACTS: usize = 60;

pub fn context(scope: &Scope, turn: &Turn, party: &Party) -> Result<Context> {
    Ok(gather(scope, turn, party)?.0)
}

/// The context for a new draft. The turn keeps what the search found, so that the gates need not search again.
pub fn context_to_load(scope: &Scope, turn: &mut Turn, party: &Party) -> Result<Context> {
    let (context, found) = gather(scope, turn, party)?;
    turn.progress.recalled = turn.is_for_an_agent().then_some(found);
    Ok(context)
}

/// A group is a party of its own, so nothing said in private can enter its context.
fn gather(scope: &Scope, turn: &Turn, party: &Party) -> Result<(Context, Vec<MessageId>)> {
    let Scope { store, config, local, .. } = scope;
    let question = store.question_of(turn.id)?.filter(|_| turn.progress.errand == Some(Errand::Answer));
    let mut new =
        question.as_ref().map_or_else(|| store.messages_of(turn.id), |asked| store.messages_of_question(asked.id))?;
    let follow_up =
        if let Some(Errand::FollowUp(id)) = turn.progress.errand { Some(store.follow_up(id)?) } else { None };
    let unlisted = new.drain(..new.len().saturating_sub(MOST_NEW_MESSAGES)).count();
    let mut history = store.history(&party.id, if party.group { GROUP_LINES + new.len() } else { LOOK_BACK })?;
    history.retain(|record| is_history(record, Some(turn), &new));
    let history = merge(history);
    let Recalled { entries: recalled, by_merit } = recalled(scope, turn, party, &new, &history)?;
    new.extend(turn.request_id.as_ref().filter(|_| !turn.is_for_an_agent()).map(|_| own_message(turn)));
    let summary = store.current_summary(&party.id)?.unwrap_or_else(|| excerpt(history.iter().chain(&new)));
    let state = store.summary_and_stance(&party.id)?.1;
    let tasks = super::tasks::briefs(scope, party, turn.chat, &new)?;
    let mut facts = store.facts(&party.id)?;
    facts.drain(..facts.len().saturating_sub(MOST_FACTS));
    let entries = |records: Vec<Record>| -> Vec<Entry> {
        records.into_iter().map(|record| Entry::new(record, local.time_zone())).collect()
    };
    let (new, history) = (entries(new), entries(history));
    let (away, relationship) =
        (store.away()?.filter(|away| away.until > scope.now()), store.relationship(&party.id)?.0);
    let notes = config.knowledge.notes.as_ref().map(|notes| notes.now());
    let mut context = Context {
        protocol: PROTOCOL,
        turn: turn.id,
        catch_up: false,
        person: person(scope, party)?,
        channel: turn.address.channel.clone(),
        owner: config.identity.owner.clone(),
        agent: config.identity.agent.clone(),
        now: local_time(scope.now(), local.time_zone()),
        weekday: local.strftime("%A").to_string(),
        summary,
        new_messages: new,
        abridged: None,
        history,
        recalled,
        facts,
        relations: store.relations(&party.id)?,
        known: Default::default(),
        state,
        last_reading: taught::last_reading(scope, &party.id, notes.as_ref())?,
        instructions: taught::instructions(scope, &party.id)?,
        examples: taught::examples(scope, turn, notes.as_ref())?,
        owner_answer: store.note_of(turn.id)?.map(|note| note.message.text),
        question: question.and_then(|question| question.text),
        follow_up: follow_up.map(|due| Plan { at: local_time(due.due_at, local.time_zone()), about: due.about }),
        away: away.map(|away| away.told_to(party.group, relationship, local.time_zone())),
        redraft: turn.redraft().cloned(),
        workflow: config.workflow_of(&party.id).map(|workflow| WorkflowBrief {
            id: workflow.id.clone(),
            name: workflow.name.clone(),
            fields: workflow.fields.clone(),
            key: workflow.key.clone(),
            amount: workflow.amount.as_ref().map(|rules| rules.field.clone()),
        }),
        tasks,
    };
    context.known = super::knowing::known(scope, party, &context, notes.as_ref())?;
    context.fit(config.memory.budget, unlisted, &by_merit)?;
    Ok((context, by_merit))
}

pub fn person(scope: &Scope, party: &Party) -> Result<Person> {
    Ok(Person {
        id: party.id.clone(),
        group: party.group,
        profile: party.profile.clone(),
        relationship: scope.store.relationship(&party.id)?.0,
        call: party.call.clone(),
    })
}

/// A turn that answers no message has its own text for a context.
fn own_message(turn: &Turn) -> Record {
    Record {
        id: MessageId(0),
        address: turn.address.clone(),
        author: Author::Owner,
        message: Message::new(String::new(), Side::Out, Kind::Text, turn.draft_text().to_owned(), turn.created_at),
        classification: None,
        recalled: false,
        turn: None,
        media: None,
    }
}

/// The context as the named agent may have it.
pub fn context_for(scope: &Scope, agent: &str, context: &Context) -> Result<Context> {
    let cut_short = context.history.iter().filter(|entry| entry.text.starts_with('…'));
    prepare_redaction(scope, agent, &context.person.id, context.recalled.iter().chain(cut_short))?;
    let mut redacted = redacted_for(scope, agent, &context.person.id, context.clone())?;
    // The id names the agent's session, so it must stay one person's alone.
    redacted.person.id.clone_from(&context.person.id);
    add_pictures(scope, agent, &mut redacted)?;
    Ok(redacted)
}

/// After the redaction, which could take part of a path for a private number.
fn add_pictures(scope: &Scope, agent: &str, context: &mut Context) -> Result<()> {
    let may_see = scope.config.agents.get(agent).is_some_and(|settings| settings.sees_pictures());
    for entry in context.new_messages.iter_mut().filter(|entry| entry.kind == Kind::Image) {
        let Some(record) = scope.store.message(entry.id)?.filter(Record::is_read_from_a_picture) else { continue };
        let path = MediaFolder::of(scope, context.turn, entry.id).picture();
        if may_see && record.has_a_picture_to_show() && path.is_file() {
            entry.attachments.push(MediaFile { path, mime: SHOWN_AS.to_owned() });
        } else if entry.picture_text.is_none() {
            entry.unopened = Some(if may_see { Unopened::Missing } else { Unopened::NoText });
        }
    }
    Ok(())
}

/// Gives placeholders to the numbers that older messages show only a part of.
pub fn prepare_redaction<'a>(
    scope: &Scope,
    agent: &str,
    party: &str,
    shown: impl Iterator<Item = &'a Entry>,
) -> Result<()> {
    if scope.config.agents.get(agent).is_some_and(|settings| settings.is_local()) {
        return Ok(());
    }
    let mut redactor = scope.store.redactor(party)?;
    learn_numbers_around(scope.store, party, shown, &mut redactor)?;
    match redactor.made() {
        [] => Ok(()),
        made => scope.store.write(|| scope.store.add_placeholders(party, made, scope.now())),
    }
}

pub fn redacted_for<T: Serialize + DeserializeOwned>(scope: &Scope, agent: &str, party: &str, value: T) -> Result<T> {
    if scope.config.agents.get(agent).is_some_and(|settings| settings.is_local()) {
        return Ok(value);
    }
    let mut redactor = scope.store.redactor(party)?;
    redactor.learn_split_numbers(&scope.store.history(party, LOOK_BACK)?);
    let redacted = map_text(&value, |text| redactor.redact(text))?;
    scope.store.write(|| scope.store.add_placeholders(party, redactor.made(), scope.now()))?;
    Ok(redacted)
}
