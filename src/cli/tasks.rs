//! `tasks`: the requests of workflows, and the owner's verdicts on them.

use anyhow::{Result, ensure};
use clap::ArgGroup;

use super::drafts::VersionedId;
use super::invocation::{Ending, Invocation};
use super::statement::{self, Listing};
use crate::domain::ids::TaskId;
use crate::engine::Command;
use crate::engine::Verdict;
use crate::views::tasks::TaskStatus;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    listing: Listing,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List tasks, with their totals (the default)
    List(Listing),
    /// Show one task and all that has happened to it
    Show { task: TaskId },
    /// Let a confirmed task run
    Approve {
        /// As `tasks` lists it
        task: VersionedId<TaskId>,
    },
    /// Say what became of a task that failed or needs a person, or call one off
    #[command(group(ArgGroup::new("how").required(true).args(["executed", "failed", "retry", "cancel"])))]
    Resolve {
        task: TaskId,
        /// It has been done
        #[arg(long)]
        executed: bool,
        /// It has not been done, and will not be
        #[arg(long)]
        failed: bool,
        /// You have seen that it was not done; run the executor again
        #[arg(long)]
        retry: bool,
        /// Call it off, so that the same request can be made anew
        #[arg(long)]
        cancel: bool,
    },
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    let is_misplaced = arguments.action.is_some() && arguments.listing != Listing::default();
    ensure!(!is_misplaced, "options such as --since go after `tasks` alone, or after `tasks list`");
    match arguments.action.unwrap_or(Action::List(arguments.listing)) {
        Action::List(listing) => statement::list(invocation, listing)?,
        Action::Show { task } => statement::show(invocation, task)?,
        Action::Approve { task: VersionedId { id: task, version } } => {
            return invocation
                .order::<TaskStatus>(&Command::Task { task, verdict: Verdict::Approve { version } }, "Approved.");
        }
        Action::Resolve { task, executed, failed, retry, .. } => {
            let choices = [(executed, Verdict::Executed), (failed, Verdict::Failed), (retry, Verdict::Retry)];
            let verdict =
                choices.into_iter().find(|(chosen, _)| *chosen).map_or(Verdict::Cancel, |(_, verdict)| verdict);
            return invocation.order::<TaskStatus>(&Command::Task { task, verdict }, "Resolved.");
        }
    }
    Ok(Ending::Done)
}
