//! `tasks`: the requests of workflows, and the owner's verdicts on them.

use anyhow::{Result, ensure};
use clap::ArgGroup;

use super::invocation::{Ending, Invocation};
use super::statement::{self, Listing};
use crate::domain::ids::{TaskId, VersionedId};
use crate::engine::{Command, Verdict};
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
    /// Let confirmed tasks run
    Approve {
        /// As `tasks` lists them
        #[arg(required = true, value_name = "ID")]
        tasks: Vec<VersionedId<TaskId>>,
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
        /// What you found, for the statement
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    let is_misplaced = arguments.action.is_some() && arguments.listing != Listing::default();
    ensure!(!is_misplaced, "options such as --since go after `tasks` alone, or after `tasks list`");
    match arguments.action.unwrap_or(Action::List(arguments.listing)) {
        Action::List(listing) => statement::list(invocation, listing)?,
        Action::Show { task } => statement::show(invocation, task)?,
        Action::Approve { tasks } => return approve(invocation, &tasks),
        Action::Resolve { task, executed, failed, retry, note, .. } => {
            let choices = [(executed, Verdict::Executed), (failed, Verdict::Failed), (retry, Verdict::Retry)];
            let verdict =
                choices.into_iter().find(|(chosen, _)| *chosen).map_or(Verdict::Cancel, |(_, verdict)| verdict);
            let command =
                note.map_or(Command::Task { task, verdict }, |note| Command::ResolveTask { task, verdict, note });
            return invocation.order::<TaskStatus>(&command, "Resolved.");
        }
    }
    Ok(Ending::Done)
}

/// One that is refused does not keep the others back.
fn approve(invocation: &Invocation, tasks: &[VersionedId<TaskId>]) -> Result<Ending> {
    let mut ending = Ending::Done;
    for &VersionedId { id: task, version } in tasks {
        let command = Command::Task { task, verdict: Verdict::Approve { version } };
        if tasks.len() == 1 {
            return invocation.order::<TaskStatus>(&command, "Approved.");
        }
        if let Err(error) = invocation.order::<TaskStatus>(&command, &format!("Task {task} is approved.")) {
            invocation.print_error(&error);
            ending = Ending::Failed;
        }
    }
    Ok(ending)
}
