//! How things stand, from the store alone.

use anyhow::Result;
use serde::Serialize;

use super::alerts::{AlertLine, latest_alerts};
use super::proposals::open_proposals;
use super::tasks::TaskStatus;
use super::turns::{TurnStatus, unclosed_turns};
use crate::config::Config;
use crate::domain::health::Condition;
use crate::domain::lifecycle::{Reason, Wait};
use crate::domain::notice::ChatProblem;
use crate::domain::phone::{Brief, Pending};
use crate::domain::policy::Mode;
use crate::domain::task::TaskState;
use crate::store::{ChannelStatus, Proposal, RouteStatus, Store};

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
    /// Some send is unknown, some turn held or blocked, or some source unreadable.
    pub unfinished: bool,
    pub mode: Mode,
    pub paused: bool,
    pub paused_people: Vec<String>,
    pub channels: Vec<ChannelStatus>,
    /// Those that are not closed.
    pub turns: Vec<TurnStatus>,
    #[serde(rename = "concerns")]
    pub troubled_chats: Vec<TroubledChat>,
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
        let mut paused_people = Vec::new();
        for party in &config.parties {
            paused_people.extend(store.has_pause(Some(&party.id))?.then(|| party.id.clone()));
        }
        let mut tasks = store.tasks_in_states(&[TaskState::Confirmed, TaskState::NeedManual])?;
        tasks.retain(|task| task.state == TaskState::NeedManual || task.awaits_approval());
        Ok(Self {
            unfinished: !tasks.is_empty()
                || channels.iter().any(|channel| channel.health.condition >= Condition::Degraded)
                || turns.iter().any(TurnStatus::is_unfinished)
                || !troubled_chats.is_empty(),
            mode: config.mode,
            paused: store.has_pause(None)?,
            paused_people,
            channels,
            turns,
            troubled_chats,
            proposals: open_proposals(store)?,
            tasks: tasks.iter().map(TaskStatus::of).collect(),
            alerts: latest_alerts(store, LATEST_ALERTS)?,
            routes: config
                .alerts
                .routes()
                .iter()
                .map(|route| store.route_status(route.word()))
                .collect::<Result<_>>()?,
        })
    }

    pub fn in_brief(self) -> Brief {
        let turns = self.turns.into_iter().filter(TurnStatus::is_unfinished).map(|turn| {
            let standing = turn.reason.map(Reason::word).or(turn.waiting.map(Wait::word)).unwrap_or(turn.state.word());
            Pending::Turn { turn: turn.turn, person: turn.person, standing: standing.to_owned() }
        });
        let chat = |TroubledChat { person, channel, problem, .. }| Pending::Chat { person, channel, problem };
        let tasks = self.tasks.iter().map(|task| Pending::Task { task: task.task, state: task.state });
        Brief {
            mode: self.mode,
            paused: self.paused,
            paused_people: self.paused_people,
            channels: self.channels.into_iter().map(|channel| (channel.name, channel.health.condition)).collect(),
            pending: turns.chain(self.troubled_chats.into_iter().map(chat)).chain(tasks).collect(),
        }
    }
}
