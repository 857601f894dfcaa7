//! How things stand, from the store alone.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::desk::pause_flag;
use crate::config::Config;
use crate::domain::health::Condition;
use crate::domain::lifecycle::{Outcome, Reason, State, Wait};
use crate::domain::notice::ChatProblem;
use crate::domain::policy::Mode;
use crate::domain::task::TaskState;
use crate::store::{Alert, ChannelStatus, Proposal, ProposalStatus, RouteStatus, Store, Turn};

#[derive(Debug, Serialize)]
pub struct TurnStatus {
    pub turn: i64,
    pub person: String,
    pub channel: String,
    pub state: State,
    pub outcome: Option<Outcome>,
    pub reason: Option<Reason>,
    pub waiting: Option<Wait>,
    pub until: Option<Timestamp>,
    pub hold: Option<String>,
    pub attempted: bool,
    pub request_id: Option<String>,
}

impl TurnStatus {
    pub fn of(turn: &Turn) -> Self {
        Self {
            turn: turn.id,
            person: turn.party.clone(),
            channel: turn.address.channel.clone(),
            state: turn.state,
            outcome: turn.outcome,
            reason: turn.reason,
            waiting: turn.waiting,
            until: turn.not_before.filter(|_| turn.waiting.is_some()),
            hold: turn.progress.hold.clone().filter(|_| turn.waiting == Some(Wait::Approval)),
            attempted: turn.attempted,
            request_id: turn.request_id.clone(),
        }
    }

    fn is_unfinished(&self) -> bool {
        self.state == State::Blocked
            || self.attempted
            || self.waiting.is_some_and(|wait| !wait.is_brief() && wait != Wait::Takeover)
    }
}

#[derive(Debug, Serialize)]
pub struct ChatConcern {
    pub person: String,
    pub channel: String,
    pub concern: ChatProblem,
    pub detail: String,
}

#[derive(Debug, Serialize)]
pub struct Status {
    /// Some send is unknown, some turn held or blocked, or some source unreadable.
    pub unfinished: bool,
    pub mode: Mode,
    pub paused: bool,
    pub paused_people: Vec<String>,
    pub channels: Vec<ChannelStatus>,
    /// Those that are not closed.
    pub turns: Vec<TurnStatus>,
    pub concerns: Vec<ChatConcern>,
    pub proposals: Vec<Proposal>,
    /// Those that wait for the owner.
    pub tasks: Vec<super::tasks::TaskStatus>,
    pub alerts: Vec<Alert>,
    pub routes: Vec<RouteStatus>,
}

impl Status {
    pub fn read(store: &Store, config: &Config) -> Result<Self> {
        let enabled = config.channels();
        let channels: Vec<ChannelStatus> = enabled.iter().map(|name| store.channel(name)).collect::<Result<_>>()?;
        let turns: Vec<TurnStatus> =
            store.blocked_turns()?.iter().chain(&store.open_turns()?).map(TurnStatus::of).collect();
        let listed = store.chats()?.into_iter().filter(|chat| {
            config.party_at(&chat.address).is_some() && enabled.contains(&chat.address.channel.as_str())
        });
        let concerns: Vec<ChatConcern> = listed
            .filter_map(|chat| {
                chat.concern.map(|(concern, detail)| ChatConcern {
                    person: chat.party,
                    channel: chat.address.channel,
                    concern,
                    detail,
                })
            })
            .collect();
        let mut paused_people = Vec::new();
        for party in &config.parties {
            paused_people.extend(store.flag(&pause_flag(Some(&party.id)))?.then(|| party.id.clone()));
        }
        let mut tasks = store.tasks_in_states(&[TaskState::Confirmed, TaskState::NeedManual])?;
        tasks.retain(|task| task.state == TaskState::NeedManual || task.awaits_approval());
        Ok(Self {
            unfinished: !tasks.is_empty()
                || channels.iter().any(|channel| channel.health.condition >= Condition::Degraded)
                || turns.iter().any(TurnStatus::is_unfinished)
                || !concerns.is_empty(),
            mode: config.mode,
            paused: store.flag(&pause_flag(None))?,
            paused_people,
            channels,
            turns,
            concerns,
            proposals: store
                .proposals()?
                .into_iter()
                .filter(|proposal| proposal.status == ProposalStatus::Open)
                .collect(),
            tasks: tasks.iter().map(super::tasks::TaskStatus::of).collect(),
            alerts: store.latest_alerts(10)?,
            routes: config
                .alerts
                .routes()
                .iter()
                .map(|route| store.route_status(route.word()))
                .collect::<Result<_>>()?,
        })
    }

    /// For a phone's screen.
    pub fn in_brief(&self) -> String {
        let mut lines = vec![format!("mode: {}{}", self.mode, if self.paused { ", paused" } else { "" })];
        lines.extend(self.paused_people.iter().map(|person| format!("paused: {person}")));
        lines.extend(self.channels.iter().map(|channel| format!("{}: {}", channel.name, channel.health.condition)));
        let turns = self.turns.iter().filter(|turn| turn.is_unfinished()).map(|turn| {
            let standing = turn.reason.map(Reason::word).or(turn.waiting.map(Wait::word)).unwrap_or(turn.state.word());
            format!("turn {}, {}: {standing}", turn.turn, turn.person)
        });
        let chats = self.concerns.iter().map(|chat| format!("{} on {}: {}", chat.person, chat.channel, chat.concern));
        let tasks = self.tasks.iter().map(|task| format!("task {}: {}", task.task, task.state));
        let waiting: Vec<String> = turns.chain(chats).chain(tasks).collect();
        lines.push(format!("waiting: {}", waiting.len()));
        lines.extend(waiting.into_iter().take(20));
        lines.join("\n")
    }
}
