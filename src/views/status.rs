//! How things stand, from the data folder alone.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::alerts::{AlertLine, latest_alerts};
use super::proposals::open_proposals;
use super::tasks::TaskStatus;
use super::turns::{TurnStatus, unclosed_turns};
use crate::config::Config;
use crate::domain::away::Away;
use crate::domain::health::Condition;
use crate::domain::lifecycle::{Reason, Wait};
use crate::domain::notice::{ChatProblem, StoreFault};
use crate::domain::phone::{Brief, Pending};
use crate::domain::policy::Mode;
use crate::domain::push::RouteKind;
use crate::store::{self, ChannelStatus, PauseNote, Proposal, RouteStatus, Store};

const LATEST_ALERTS: usize = 10;

/// A listed chat that cannot be followed until the owner looks at it.
#[derive(Debug, Serialize)]
pub struct TroubledChat {
    pub person: String,
    pub channel: String,
    #[serde(rename = "concern")]
    pub problem: ChatProblem,
    pub detail: String,
}

#[derive(Debug, Serialize)]
pub struct Status {
    /// Some send is unknown, some turn held or blocked, some source unreadable, or nothing can be stored.
    pub unfinished: bool,
    /// Why nothing can be stored, if that is so.
    pub storage: Option<StoreFault>,
    pub mode: Mode,
    pub paused: bool,
    /// When that pause ends by itself.
    pub paused_until: Option<Timestamp>,
    pub paused_people: Vec<String>,
    /// The same for those of them whose pause does.
    pub paused_people_until: BTreeMap<String, Timestamp>,
    pub away: Option<Away>,
    pub channels: Vec<ChannelStatus>,
    /// Those that are not closed.
    pub turns: Vec<TurnStatus>,
    #[serde(rename = "concerns")]
    pub troubled_chats: Vec<TroubledChat>,
    /// How many questions, escalations and promises are open.
    pub questions: usize,
    pub proposals: Vec<Proposal>,
    /// Those that wait for the owner.
    pub tasks: Vec<TaskStatus>,
    pub alerts: Vec<AlertLine>,
    pub routes: Vec<RouteStatus>,
}

impl Status {
    pub fn read(store: &Store, config: &Config) -> Result<Self> {
        let enabled = config.channels();
        let channels: Vec<ChannelStatus> = enabled.iter().map(|name| store.channel(name)).collect::<Result<_>>()?;
        let turns = unclosed_turns(store)?;
        let listed = store.chats()?.into_iter().filter(|chat| {
            config.party_at(&chat.address).is_some() && enabled.contains(&chat.address.channel.as_str())
        });
        let troubled_chats: Vec<TroubledChat> = listed
            .filter_map(|chat| {
                chat.problem.map(|(problem, detail)| TroubledChat {
                    person: chat.party,
                    channel: chat.address.channel,
                    problem,
                    detail,
                })
            })
            .collect();
        let notes = PauseNote::all_in(&config.data_dir);
        let is_paused = |party: Option<&str>| {
            anyhow::Ok(store.has_pause(party)? || notes.iter().any(|note| note.person.as_deref() == party))
        };
        let storage = store::is_disk_full(&config.data_dir).then_some(StoreFault::DiskFull);
        let mut routes = Vec::new();
        for kind in config.alerts.routes() {
            // The owner has not set this one, so it is shown only when it is in trouble.
            let is_shown =
                |route: &RouteStatus| kind != RouteKind::Desktop || route.waiting > 0 || route.fault.is_some();
            routes.extend(Some(store.route_status(kind.word())?).filter(is_shown));
        }
        let mut paused_people = Vec::new();
        for party in &config.parties {
            paused_people.extend(is_paused(Some(&party.id))?.then(|| party.id.clone()));
        }
        let mut ends = store.pause_ends()?;
        ends.retain(|(person, _)| notes.iter().all(|note| note.person != *person));
        let paused_until = ends.iter().find(|(person, _)| person.is_none()).map(|(_, end)| *end);
        let paused_people_until = ends
            .into_iter()
            .filter_map(|(person, end)| Some((person.filter(|id| paused_people.contains(id))?, end)))
            .collect();
        let tasks = store.tasks_for_the_owner()?;
        Ok(Self {
            unfinished: storage.is_some()
                || !tasks.is_empty()
                || channels.iter().any(|channel| channel.health.condition >= Condition::Degraded)
                || turns.iter().any(TurnStatus::is_unfinished)
                || !troubled_chats.is_empty(),
            storage,
            mode: config.mode,
            paused: is_paused(None)?,
            paused_until,
            paused_people,
            paused_people_until,
            away: store.away()?,
            channels,
            turns,
            troubled_chats,
            questions: store.open_questions()?.len(),
            proposals: open_proposals(store)?,
            tasks: tasks.iter().map(TaskStatus::of).collect(),
            alerts: latest_alerts(store, LATEST_ALERTS)?,
            routes,
        })
    }

    /// Adds what only the daemon knows.
    pub fn take_fault(&mut self, fault: Option<StoreFault>) {
        self.storage = fault.or(self.storage);
        self.unfinished |= fault.is_some();
    }

    /// Leaves out what is over, which only a running daemon removes.
    pub fn seen_at(mut self, now: Timestamp) -> Self {
        self.paused &= self.paused_until.take_if(|end| *end <= now).is_none();
        self.paused_people.retain(|person| self.paused_people_until.get(person).is_none_or(|end| *end > now));
        self.paused_people_until.retain(|_, end| *end > now);
        self.away.take_if(|away| away.until <= now);
        self
    }

    pub fn in_brief(self, store: &Store) -> Result<Brief> {
        let questions = store.open_questions()?.into_iter().map(|question| Pending::Question(question.id));
        let ends = self.paused_people_until.into_iter().map(|(person, end)| (Some(person), end));
        let turns = self.turns.into_iter().filter(TurnStatus::is_unfinished).map(|turn| {
            let standing = turn.reason.map(Reason::word).or(turn.waiting.map(Wait::word)).unwrap_or(turn.state.word());
            Pending::Turn { turn: turn.turn, person: turn.person, standing: standing.to_owned() }
        });
        let chat = |TroubledChat { person, channel, problem, .. }| Pending::Chat { person, channel, problem };
        let tasks = self.tasks.iter().map(|task| Pending::Task { task: task.task, state: task.state });
        Ok(Brief {
            pause_ends: ends.chain(self.paused_until.map(|end| (None, end))).collect(),
            away_until: self.away.map(|away| away.until),
            mode: self.mode,
            paused: self.paused,
            paused_people: self.paused_people,
            channels: self.channels.into_iter().map(|channel| (channel.name, channel.health.condition)).collect(),
            pending: questions.chain(turns).chain(self.troubled_chats.into_iter().map(chat)).chain(tasks).collect(),
        })
    }
}
