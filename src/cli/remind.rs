//! `remind`: follow-ups, which have the agent write to someone later.

use anyhow::Result;

use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::domain::follow_up::Plan;
use crate::domain::ids::FollowUpId;
use crate::engine::Command;
use crate::views::questions::FollowUpLine;

#[derive(clap::Args)]
pub struct Arguments {
    /// Leave it out to list the follow-ups that are set
    #[arg(requires_all = ["when", "about"])]
    person: Option<String>,
    /// Such as 2h, 15:30, 2027-01-05 or "2027-01-05 15:30"
    when: Option<String>,
    /// What the agent is to write about
    about: Vec<String>,
    /// By default, the channel last used with this person
    #[arg(long, requires = "person")]
    channel: Option<String>,
    /// Drop a follow-up that is not yet due
    #[arg(long, value_name = "ID", conflicts_with = "person")]
    cancel: Option<FollowUpId>,
}

pub fn run(invocation: &Invocation, Arguments { person, when, about, channel, cancel }: Arguments) -> Result<Ending> {
    let lines: Vec<FollowUpLine> = match (cancel, person.zip(when)) {
        (Some(follow_up), _) => {
            return invocation.order::<FollowUpLine>(&Command::CancelFollowUp { follow_up }, "Cancelled.");
        }
        (None, Some((person, at))) => {
            let command = Command::Remind { person, channel, plan: Plan { at, about: about.join(" ") } };
            vec![crate::control::request(&invocation.config()?, &command)?]
        }
        (None, None) => invocation.config_and_store()?.1.pending_follow_ups()?.into_iter().map(Into::into).collect(),
    };
    if lines.is_empty() {
        invocation.out.text("No follow-up is set.")?;
    }
    for line @ FollowUpLine { id, person, channel, at, about, .. } in &lines {
        invocation.out.item(line, || format!("{id}  {}  {person} on {channel}: {about}", local(*at)))?;
    }
    Ok(Ending::Done)
}
