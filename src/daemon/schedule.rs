//! Handing out work: drafts to agents, and one job at a time to each channel.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::drafting::{self, Candidate};
use super::lane::{Job, Sending};
use super::turns::{Surroundings, Want};
use super::{Daemon, Event};
use crate::channel::{Outgoing, Purpose};
use crate::domain::context::Context;
use crate::domain::gates::Cleared;
use crate::domain::lifecycle::{Reason, State, Wait};
use crate::domain::send::SendStatus;
use crate::store::{self, Turn};

const MOST_DRAFTS_AT_ONCE: usize = 8;
/// Waits that only time ends are looked at this often, whatever else happens.
const HEARTBEAT: Duration = Duration::from_secs(1);

impl Daemon {
    pub(super) fn schedule(&mut self) -> Result<()> {
        let now = self.clock.elapsed();
        if self.dirty || now >= self.wake_at {
            (self.dirty, self.wake_at) = (false, now + HEARTBEAT);
            self.tidy_up()?;
            self.advance_turns()?;
            self.advance_tasks()?;
            self.push_alerts()?;
        }
        for lane in 0..self.lanes.len() {
            if self.is_free(lane) && self.lanes[lane].wants_reading(now) {
                self.start(lane, Job::Read);
            }
        }
        Ok(())
    }

    fn is_free(&self, lane: usize) -> bool {
        self.lanes[lane].working_since.is_none()
    }

    fn lane_of(&self, channel: &str) -> Option<usize> {
        self.lanes.iter().position(|lane| lane.status.name == channel)
    }

    /// What an earlier send left open comes before any new one.
    fn tidy_up(&mut self) -> Result<()> {
        for attempt in self.store.attempts_to_check(self.clock.now())? {
            let Some(lane) = self.lane_of(&attempt.address.channel).filter(|lane| self.is_free(*lane)) else {
                continue;
            };
            if attempt.status == SendStatus::Pending || self.lanes[lane].can_send() {
                self.start(lane, Job::Verify(attempt));
            }
        }
        for chat in self.store.chats_with_pastes()? {
            let ready = |lane: &usize| {
                self.is_free(*lane)
                    && self.lanes[*lane].can_send()
                    && self.clock.elapsed() >= self.lanes[*lane].withdraw_at
            };
            if let (Some(lane), Some(text)) = (self.lane_of(&chat.address.channel).filter(ready), chat.pasted) {
                self.start(lane, Job::Withdraw(chat.address, text));
            }
        }
        Ok(())
    }

    fn advance_turns(&mut self) -> Result<()> {
        let mut under_way: HashSet<String> = HashSet::new();
        self.turns_under_way = false;
        for mut turn in self.store.open_turns()? {
            let _span = tracing::info_span!("turn", id = turn.id).entered();
            let in_hand = self.drafting.contains(&turn.id)
                || self.lanes.iter().any(|lane| lane.sending.as_ref().is_some_and(|sending| sending.turn == turn.id));
            let mut moving = in_hand;
            if !in_hand {
                let behind = under_way.contains(&turn.party);
                match self.advance_turn(&mut turn, behind) {
                    Ok(wants_more) => moving = wants_more,
                    Err(error) if store::is_passing(&error) => return Err(error),
                    // One bad turn must not stop the rest.
                    Err(error) => self.desk().block(&mut turn, Reason::Internal, &format!("{error:#}"))?,
                }
            }
            if turn.is_open() && (moving || turn.waiting.is_none_or(Wait::is_brief)) {
                under_way.insert(turn.party.clone());
                self.turns_under_way = true;
            }
            if let Some(delay) = turn
                .not_before
                .filter(|_| turn.is_open())
                .and_then(|time| Duration::try_from(time.duration_since(self.clock.now())).ok())
            {
                self.wake_at = self.wake_at.min(self.clock.elapsed() + delay);
                // `run --once` sits out the first retry after an obstacle or a bad answer.
                self.turns_under_way |= (turn.progress.failures == 1
                    || turn.progress.obstacles == 1 && turn.state == State::Gated)
                    && delay <= HEARTBEAT * 2
                    && !self.lanes.iter().any(|lane| !lane.can_send());
            }
        }
        Ok(())
    }

    /// Gives whether the turn is moving, as opposed to waiting.
    fn advance_turn(&mut self, turn: &mut Turn, behind: bool) -> Result<bool> {
        let lane = self.lane_of(&turn.address.channel);
        let around = Surroundings {
            behind,
            channel_ready: lane.is_some_and(|lane| self.lanes[lane].can_send()),
            has_input_box: lane.is_some_and(|lane| self.lanes[lane].has_input_box),
        };
        if turn.attempted && turn.state == State::Gated && lane.is_none() {
            return self
                .desk()
                .block(turn, Reason::SendUnknown, "its channel is off, so the reply cannot be looked for")
                .map(|()| false);
        }
        // What came while we were away is read before anything older moves on.
        if lane.is_some_and(|lane| !self.lanes[lane].has_read) {
            return Ok(true);
        }
        match (self.desk().advance(turn, around)?, lane) {
            (Want::Draft(context), _) if self.drafting.len() < MOST_DRAFTS_AT_ONCE => {
                self.start_draft(turn, &context)?
            }
            (Want::Send(reply, purpose), Some(lane)) if self.is_free(lane) => {
                self.start_send(turn, lane, reply, purpose)?
            }
            (Want::Nothing, _) => return Ok(false),
            _ => self.wanting = true,
        }
        Ok(true)
    }

    fn start_draft(&mut self, turn: &Turn, context: &Context) -> Result<()> {
        let desk = self.desk();
        let names = desk.party_of(turn).map(|party| party.agents.clone()).unwrap_or_default();
        let candidate = |name: String| {
            Ok(Candidate { agent: self.agents.get(&name).cloned(), context: desk.context_for(&name, context)?, name })
        };
        let candidates = names.into_iter().map(candidate).collect::<Result<Vec<_>>>()?;
        let (id, revision) = (turn.id, turn.progress.revision);
        self.drafting.insert(id);
        self.in_background(move || Event::Drafted(drafting::ask(id, revision, candidates).into()));
        Ok(())
    }

    /// Does slow work off the loop, which takes its outcome as an event.
    pub(super) fn in_background(&mut self, work: impl FnOnce() -> Event + Send + 'static) {
        match self.threaded.then(|| self.events.clone()) {
            Some(events) => drop(std::thread::spawn(move || events.send(work()).is_ok())),
            None => self.inbox.push_back(work()),
        }
    }

    fn start_send(&mut self, turn: &mut Turn, lane: usize, reply: Cleared, purpose: Purpose) -> Result<()> {
        if self.lanes[lane].has_input_box && purpose != Purpose::Check {
            if self.store.chat(&turn.address)?.pasted.is_some() {
                return self.desk().wait(turn, Wait::Channel, Some(self.clock.now() + HEARTBEAT * 3));
            }
            self.store.set_pasted(turn.chat, Some(reply.text()))?;
        }
        let answering = self.store.messages_of(turn.id)?.into_iter().map(|record| record.message).collect();
        let outgoing = Outgoing { reply, purpose, answering, halted: Arc::default() };
        self.start(lane, Job::Prepare(Arc::new(Sending { turn: turn.id, revision: turn.progress.revision, outgoing })));
        Ok(())
    }

    pub(super) fn start(&mut self, lane: usize, job: Job) {
        let report = self.lanes[lane].start(lane, job, self.clock.elapsed());
        // A command that came while an inline channel worked precedes its report.
        self.inbox.extend(self.queue.try_iter().chain(report));
    }
}
