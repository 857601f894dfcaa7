//! `remind`: follow-ups, which have the agent write to someone later.

use anyhow::Result;

use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::domain::follow_up::Plan;
use crate::domain::ids::FollowUpId;
use crate::domain::language::say;
use crate::engine::Command;
use crate::views::questions::FollowUpLine;

#[derive(clap::Args)]
pub struct Arguments {
    /// Leave it out to list the follow-ups that are set
    #[arg(requires_all = ["when", "about"])]
    person: Option<String>,
    /// Such as 2h, 15:30, 明天下午三点, 2027-01-05 or "2027-01-05 15:30"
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
    let language = invocation.config()?.language;
    let lines: Vec<FollowUpLine> = match (cancel, person.zip(when)) {
        (Some(follow_up), _) => {
            let done = say!(language, "Cancelled.", "已取消。");
            return invocation.order::<FollowUpLine>(&Command::CancelFollowUp { follow_up }, &done);
        }
        (None, Some((person, at))) => {
            let command = Command::Remind { person, channel, plan: Plan { at, about: about.join(" ") } };
            vec![crate::control::request(&invocation.config()?, &command)?]
        }
        (None, None) => invocation.config_and_store()?.1.pending_follow_ups()?.into_iter().map(Into::into).collect(),
    };
    if lines.is_empty() {
        invocation.out.text(&say!(language, "No follow-up is set.", "没有待发的跟进消息。"))?;
    }
    for line @ FollowUpLine { id, person, channel, at, about, .. } in &lines {
        let at = local(*at);
        invocation.out.item(line, || {
            say!(language, "{id}  {at}  {person} on {channel}: {about}", "{id}  {at}  {person}（{channel}）：{about}")
        })?;
    }
    Ok(Ending::Done)
}
