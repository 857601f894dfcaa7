//! Taking an imagined message through the steps of a real one, in a store whose changes are undone.
//!
//! Nothing may stay changed while an agent thinks. So the steps are taken anew after each answer, with the answers so far.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use fastrand::Rng;
use jiff::{SignedDuration, ZonedDateTime};

use super::port::{Candidate, Drafted};
use super::scope::Scope;
use super::turns::{self, Surroundings, Want};
use super::{inbox, journal, memory, owed, workflows};
use crate::config::Config;
use crate::domain::exchange::{Purpose, Update};
use crate::domain::history::Record;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::{Actor, Outcome, Wait};
use crate::domain::limits::Limits;
use crate::domain::message::{Kind, Message, Side};
use crate::domain::policy::{Mode, Party};
use crate::domain::trial::{Checked, Consultation, Fate, Imagined, Report};
use crate::domain::turn::{Errand, Turn};
use crate::store::{Chat, Store};
use crate::views::drafts::why_blocked;
use crate::wording;

const ALL_FREE: Surroundings = Surroundings { behind: false, agent_free: true, channel_ready: true };
const SOME_MEMBER: &str = "someone";

pub struct Trial {
    /// With nothing in it that would keep the message from the agent.
    config: Arc<Config>,
    /// As the owner has it.
    listed: Party,
    imagined: Imagined,
    local: ZonedDateTime,
    /// For each draft so far, the agents that were asked.
    rounds: Vec<Vec<Consultation>>,
}

pub enum Step {
    /// These are to be asked in order, until one answers.
    Ask(Vec<Candidate>),
    Done(Box<Report>),
}

impl Trial {
    pub fn new(mut config: Config, imagined: Imagined, local: ZonedDateTime) -> Result<Self> {
        let listed = config.party(&imagined.person)?.clone();
        ensure!(!imagined.text.trim().is_empty(), "the message is empty");
        ensure!(listed.group || imagined.sender.is_none(), "`--sender` is only for groups");
        for party in config.parties.iter_mut().filter(|party| party.id == listed.id) {
            party.mode = if party.mode == Mode::ReadOnly { Mode::Auto } else { party.mode };
            let (none, duty_hours) = (SignedDuration::ZERO, Limits::default().duty_hours);
            party.limits = Limits { settle: none, min_gap: none, duty_hours, ..party.limits };
        }
        Ok(Self { config: config.into(), listed, imagined, local, rounds: Vec::new() })
    }

    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    pub fn take(&mut self, round: Vec<Consultation>) {
        self.rounds.push(round);
    }

    /// Goes as far as the answers so far allow. The caller undoes it all.
    pub fn replay(&self, store: &Store) -> Result<Step> {
        let scope = &Scope::new(store, &self.config, self.local.clone(), Rng::with_seed(0));
        memory::adopt_config(scope)?;
        let party = self.config.party(&self.listed.id)?;
        let chat = store.chat(workflows::address_for(scope, party, self.imagined.channel.as_deref())?)?;
        let (record, obstacle) = self.receive(scope, party, &chat)?;
        let mut report = Report {
            channel: chat.address.channel,
            intent: record.classification.map(|classification| classification.intent),
            obstacle,
            consultations: self.rounds.concat(),
            drafts: Vec::new(),
            fate: Fate::Ignored,
            item: None,
            holding_line: None,
        };
        let Some(id) = record.turn else { return Ok(Step::Done(Report { obstacle: None, ..report }.into())) };
        let (mut turn, mut rounds) = (store.turn(id)?, self.rounds.iter());
        let purpose = loop {
            let context = match turns::advance(scope, &mut turn, ALL_FREE)? {
                Want::Draft(context) => context,
                Want::Send(_, purpose) => break Some(purpose),
                Want::Nothing | Want::Agent => break None,
            };
            // This also makes the placeholders that the answer may use.
            let candidates = turns::candidates(scope, &turn, &context)?;
            let Some(round) = rounds.next() else {
                // Only a read-only entry can lack one.
                if let Some(missing) = party.agents.iter().find(|name| !self.config.agents.contains_key(*name)) {
                    anyhow::bail!("there is no [agents.{missing}] to write its drafts");
                }
                return Ok(Step::Ask(candidates));
            };
            let drafted = drafted(&turn, round);
            turns::take_drafted(scope, &drafted)?;
            turn = store.turn(id)?;
            report.drafts.extend(checked(scope, party, &turn)?);
            // The daemon would go on asking.
            if drafted.answer.is_none() {
                break None;
            }
        };
        // A workflow writes some with no agent.
        if report.drafts.is_empty() {
            report.drafts.extend(checked(scope, party, &turn)?);
        }
        if matches!(purpose, Some(Purpose::Send | Purpose::Paste)) {
            owed::take_step(scope, &turn, &Entry::Attempt { request_id: String::new() })?;
        }
        let is_its_line = |other: &&Turn| other.id > id && other.progress.errand == Some(Errand::Holding);
        report.holding_line =
            store.unsettled_in(chat.id)?.iter().find(is_its_line).map(|line| line.draft_text().into());
        (report.fate, report.item) = (fate(store, &turn, purpose)?, store.question_of(id)?);
        Ok(Step::Done(report.into()))
    }

    /// Stores the message with nothing in its way, and gives what would have been.
    fn receive(&self, scope: &Scope, party: &Party, chat: &Chat) -> Result<(Record, Option<Fate>)> {
        let (store, now, Imagined { text, sender, .. }) = (scope.store, scope.now(), &self.imagined);
        let sender = party.group.then(|| sender.clone().unwrap_or_else(|| SOME_MEMBER.to_owned()));
        let key = format!("imagined-{}", now.as_nanosecond());
        let mut message = Message { sender, ..Message::new(key.clone(), Side::In, Kind::Text, text.clone(), now) };
        let is_ignored = !party.is_addressed_by(text) && !workflows::bears_on_a_task(scope, party, chat.id, &message)?;
        if let Some(mention) = party.mention.first().filter(|_| is_ignored) {
            message.text = format!("{mention} {text}");
        }
        let is_paused = store.is_paused(&party.id)?;
        clear_the_way(scope, chat, &message)?;
        inbox::take_update(scope, &Update { messages: vec![message], ..Update::new(&chat.address) })?;
        let record = store.message_by_key(chat.id, &key)?.context("the message is empty")?;
        let is_urgent = record.classification.is_some_and(|classification| classification.intent.is_urgent());
        let off_duty = self.listed.limits.duty_hours.start_after(&scope.local).filter(|_| !is_urgent);
        let obstacles = [
            is_ignored.then_some(Fate::Ignored),
            (self.listed.mode == Mode::ReadOnly).then_some(Fate::Ends(Outcome::Observed)),
            chat.takeover_until.filter(|until| now < *until).map(|until| Fate::Waits(Wait::Takeover, Some(until))),
            is_paused.then_some(Fate::Waits(Wait::Paused, None)),
            off_duty.map(|until| Fate::Waits(Wait::OffDuty, Some(until))),
        ];
        Ok((record, obstacles.into_iter().flatten().next()))
    }
}

/// The message gets a turn of its own, so that what already waits is history to it.
fn clear_the_way(scope: &Scope, chat: &Chat, message: &Message) -> Result<()> {
    let (store, sender) = (scope.store, message.sender.as_deref());
    store.set_pause(None, false)?;
    store.set_pause(Some(&chat.party), false)?;
    store.save_chat(&Chat { takeover_until: None, ..chat.clone() })?;
    for mut turn in store.unsettled_from(chat.id, sender)? {
        if turn.accepts(sender, turn.mode) {
            journal::apply(scope, &mut turn, |turn| turn.close(Outcome::Dismissed, Actor::Machine, None))?;
        }
    }
    Ok(())
}

fn drafted(turn: &Turn, round: &[Consultation]) -> Drafted {
    let revision = turn.progress.revision;
    let mut drafted = Drafted { turn: turn.id, revision, failures: Vec::new(), answer: None, external: false };
    for Consultation { agent, result, .. } in round {
        match result.clone() {
            Some(Ok(answer)) => drafted.answer = Some((agent.clone(), answer)),
            Some(Err(failure)) => drafted.failures.push((agent.clone(), failure)),
            None => drafted.external = true,
        }
    }
    drafted
}

fn checked(scope: &Scope, party: &Party, turn: &Turn) -> Result<Option<Checked>> {
    let Some(draft) = turn.stage.draft() else { return Ok(None) };
    Ok(Some(Checked { draft: draft.text.clone(), verdicts: memory::review_draft(scope, party, turn)?.verdicts }))
}

fn fate(store: &Store, turn: &Turn, purpose: Option<Purpose>) -> Result<Fate> {
    Ok(match (purpose, turn.outcome(), turn.hold(), turn.waits_for()) {
        (Some(Purpose::Send), ..) => Fate::Ends(Outcome::Answered),
        (Some(Purpose::Paste), ..) => Fate::Ends(Outcome::Pasted),
        (Some(Purpose::Check), ..) => Fate::Ends(Outcome::DryRun),
        (_, Some(outcome), ..) => Fate::Ends(outcome),
        (_, _, Some(hold), _) => Fate::Held(wording::alerts::hold(hold)),
        (.., Some(wait)) => Fate::Waits(wait, turn.waits_until().filter(|_| wait != Wait::Agent)),
        _ => Fate::Blocked(why_blocked(store, turn)?.unwrap_or_default()),
    })
}
