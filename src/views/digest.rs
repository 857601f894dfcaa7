//! Gathering the digest: all that is owed, however old, and what was said lately.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::history::one_line;
use super::tasks::TaskStatus;
use crate::config::Config;
use crate::domain::digest::{Debt, Digest, Line, Owed};
use crate::domain::history::Record;
use crate::domain::ids::{MessageId, VersionedId};
use crate::domain::intent::{Intent, Need, need};
use crate::domain::language::Language;
use crate::domain::lifecycle::Wait;
use crate::domain::question::Matter;
use crate::domain::send::SendStatus;
use crate::domain::task::TaskState;
use crate::domain::text::shorten;
use crate::domain::turn::Turn;
use crate::store::{Chat, Store};
use crate::wording;

/// Of one person's messages within the period, and of the replies to them.
const LATEST: usize = 5;
/// For each thing that is owed.
const QUOTED: usize = 3;
const LONGEST_QUOTE: usize = 300;
/// After so many erased turns in a row, the older ones are taken to have expired too.
const MOST_ERASED: usize = 100;

pub fn digest(store: &Store, config: &Config, since: Timestamp) -> Result<Digest> {
    let mut gathering = Gathering { store, config, people: BTreeMap::new() };
    gathering.items()?;
    store.unsettled_turns()?.iter().try_for_each(|turn| gathering.turn(turn))?;
    gathering.tasks()?;
    let channels = config.channels();
    for chat in store.chats()? {
        if config.party_at(&chat.address).is_some() && channels.contains(&chat.address.channel.as_str()) {
            gathering.chat(&chat)?;
        }
    }
    config.parties.iter().try_for_each(|party| gathering.talk(&party.id, since))?;
    let mut down = Vec::new();
    for channel in channels {
        down.extend(store.channel(channel)?.health.is_down().then(|| channel.to_owned()));
    }
    Ok(Digest::new(since, gathering.lines(), down))
}

#[derive(Default)]
struct Gathered {
    line: Line,
    /// A message may be both recent and owed an answer.
    wants: BTreeMap<MessageId, String>,
}

struct Gathering<'a> {
    store: &'a Store,
    config: &'a Config,
    people: BTreeMap<String, Gathered>,
}

impl Gathering<'_> {
    fn of(&mut self, party: &str) -> &mut Gathered {
        self.people.entry(party.to_owned()).or_default()
    }

    fn owe(&mut self, party: &str, owed: Owed, messages: Vec<Record>) {
        let (gathered, quotes) = (self.of(party), quotes(weightiest(messages), QUOTED));
        gathered.line.owed.push(Owed { messages: quotes.values().cloned().collect(), ..owed });
        gathered.wants.extend(quotes);
    }

    fn items(&mut self) -> Result<()> {
        for question in self.store.open_questions()? {
            let (id, code) = (Some(question.id.to_string()), Some(question.code.clone()));
            let owed = owed(Debt::Item(question.clone().into()), &question.address.channel, Some(question.opened_at));
            self.owe(&question.party, Owed { id, code, ..owed }, self.store.messages_of_question(question.id)?);
        }
        Ok(())
    }

    fn turn(&mut self, turn: &Turn) -> Result<()> {
        let (messages, version) = (self.store.messages_of(turn.id)?, turn.version());
        let (mut id, mut code) = (turn.id.to_string(), None);
        let debt = match turn.reason() {
            Some(reason) => Debt::Blocked(reason),
            None if turn.hold().is_some() => {
                code = self.store.unused_code(Some(turn.id), None, version)?;
                id = VersionedId { id: turn.id, version }.to_string();
                Debt::HeldDraft(shorten(turn.draft_text(), LONGEST_QUOTE))
            }
            None if turn.is_attempted() => Debt::Unconfirmed,
            None if self.store.question_of(turn.id)?.is_some_and(|question| question.is_open()) => return Ok(()),
            None if turn.answers_messages() && turn.stage.draft().is_none() && messages.iter().all(is_idle) => {
                return Ok(());
            }
            None if self.store.is_paused(&turn.party)? => Debt::Waiting(Some(Wait::Paused)),
            None => Debt::Waiting(turn.waits_for().filter(|wait| !wait.is_brief() && *wait != Wait::Paused)),
        };
        let owed = Owed { id: Some(id), code, ..owed(debt, &turn.address.channel, Some(turn.created_at)) };
        self.owe(&turn.party, owed, messages);
        Ok(())
    }

    fn tasks(&mut self) -> Result<()> {
        for task in self.store.tasks_for_the_owner()? {
            let (debt, code) = match task.state {
                TaskState::NeedManual => (Debt::TaskInDoubt, None),
                TaskState::ExecuteFailed => (Debt::TaskFailed, None),
                _ => (Debt::TaskToApprove, self.store.unused_code(None, Some(task.id), task.version())?),
            };
            let owed = owed(debt, &task.address.channel, Some(task.updated_at));
            // Its code must not be had without the words that hold it.
            let holding = task.progress.held_by.iter().filter_map(|id| self.store.message(*id).transpose());
            let holding = holding.collect::<Result<_>>()?;
            self.owe(&task.party, Owed { id: Some(TaskStatus::of(&task).id), code, ..owed }, holding);
        }
        Ok(())
    }

    fn chat(&mut self, chat: &Chat) -> Result<()> {
        if let Some((problem, _)) = chat.problem {
            self.owe(&chat.party, owed(Debt::Chat(problem), &chat.address.channel, None), Vec::new());
        }
        let unanswered = self.unanswered_in(chat)?;
        if let Some(newest) = unanswered.iter().map(|record| record.message.at).max() {
            self.owe(&chat.party, owed(Debt::Unanswered, &chat.address.channel, Some(newest)), unanswered);
        }
        Ok(())
    }

    /// The latest few. In a group, the agent's reply to one member answers nobody else.
    fn unanswered_in(&self, chat: &Chat) -> Result<Vec<Record>> {
        let store = self.store;
        let last_sent = store.last_turn_sent_in(chat.id)?.filter(|_| !chat.address.group);
        let owners = store.owners_last_message(chat.id)?;
        // A row can come late, and the owner's older words answer nothing said since.
        let is_answered = |record: &Record| {
            let is_later = |own: &Record| own.message.approximate || own.message.at >= record.message.at;
            owners.as_ref().is_some_and(|own| own.id > record.id && is_later(own))
        };
        let (mut found, mut before, mut erased) = (Vec::new(), None, 0);
        while found.len() < QUOTED
            && let Some(turn) = store.unanswered_turn(chat.id, before)?.filter(|turn| Some(*turn) > last_sent)
        {
            let messages = store.unerased_messages_of(turn)?;
            erased = if messages.is_empty() { erased + 1 } else { 0 };
            if messages.last().is_some_and(is_answered) || erased > MOST_ERASED {
                break;
            }
            if store.question_of(turn)?.is_none() {
                found.extend(messages.into_iter().filter(|record| !is_idle(record) && !is_answered(record)));
            }
            before = Some(turn);
        }
        Ok(found)
    }

    /// An older message counts if it was answered within the period.
    fn talk(&mut self, party: &str, since: Timestamp) -> Result<()> {
        let mut replies = self.store.replies_to(party, LATEST)?;
        replies.retain(|reply| reply.status == SendStatus::Confirmed && reply.at >= since && !reply.text.is_empty());
        let mut messages = Vec::new();
        for turn in self.store.latest_turns_from(party, 2 * LATEST)? {
            let is_answered = replies.iter().any(|reply| reply.turn == turn);
            let counts = |record: &Record| is_answered || record.message.at >= since;
            messages.extend(self.store.unerased_messages_of(turn)?.into_iter().filter(counts));
        }
        let times = messages.iter().map(|record| record.message.at).chain(replies.iter().map(|reply| reply.at));
        let identity = &self.config.identity;
        let said = replies.iter().rev().map(|reply| shorten(&identity.unsigned(&reply.text), LONGEST_QUOTE)).collect();
        let gathered = self.of(party);
        (gathered.line.latest, gathered.line.said) = (times.max(), said);
        gathered.wants.extend(quotes(preferring(messages, |record| !is_idle(record)), LATEST));
        Ok(())
    }

    fn lines(self) -> Vec<Line> {
        let names: BTreeMap<_, _> = self.config.parties.iter().map(|party| (&party.id, &party.name)).collect();
        let line = |(person, Gathered { line, wants }): (String, Gathered)| Line {
            name: names.get(&person).copied().unwrap_or(&person).clone(),
            person,
            wants: wants.into_values().collect(),
            ..line
        };
        self.people.into_iter().map(line).collect()
    }
}

fn owed(debt: Debt, channel: &str, at: Option<Timestamp>) -> Owed {
    Owed { debt, id: None, code: None, channel: channel.to_owned(), at, messages: Vec::new() }
}

fn intent_of(record: &Record) -> Intent {
    record.classification.map_or(Intent::Other, |classification| classification.intent)
}

fn is_idle(record: &Record) -> bool {
    need(&[(record.message.kind, intent_of(record))]) == Need::Nothing
}

/// All of them, if none is `better`.
fn preferring(mut messages: Vec<Record>, better: impl Fn(&Record) -> bool) -> Vec<Record> {
    if messages.iter().any(&better) {
        messages.retain(better);
    }
    messages
}

/// What follows a cry for help must not push it out of view.
fn weightiest(messages: Vec<Record>) -> Vec<Record> {
    let urgent = preferring(messages, |record| Matter::of(intent_of(record)).is_some_and(Matter::is_urgent));
    preferring(urgent, |record| !is_idle(record))
}

/// The latest `most`.
fn quotes(mut messages: Vec<Record>, most: usize) -> BTreeMap<MessageId, String> {
    messages.sort_by_key(|record| record.id);
    messages.iter().rev().take(most).map(|record| (record.id, shorten(&one_line(record), LONGEST_QUOTE))).collect()
}

/// A person's line, for programs.
#[derive(Debug, Serialize)]
pub struct DigestLine<'a> {
    person: &'a str,
    wants: &'a [String],
    said: &'a [String],
    owed: Vec<OwedLine<'a>>,
    urgent: bool,
}

#[derive(Debug, Serialize)]
struct OwedLine<'a> {
    kind: &'static str,
    id: Option<&'a str>,
    code: Option<&'a str>,
    channel: &'a str,
    at: Option<Timestamp>,
    what: String,
    messages: &'a [String],
}

impl<'a> From<&'a Line> for DigestLine<'a> {
    fn from(line: &'a Line) -> Self {
        let owed = line.owed.iter().map(|owed| OwedLine {
            kind: owed.kind(),
            id: owed.id.as_deref(),
            code: owed.code.as_deref(),
            channel: &owed.channel,
            at: owed.at,
            what: wording::digest::what(Language::English, owed),
            messages: &owed.messages,
        });
        Self {
            person: &line.person,
            wants: &line.wants,
            said: &line.said,
            owed: owed.collect(),
            urgent: line.is_urgent(),
        }
    }
}
