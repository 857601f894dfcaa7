//! `tasks`: the requests of workflows, and the owner's verdicts on them.

use anyhow::Result;
use clap::ArgGroup;

use super::describe;
use super::drafts::VersionedId;
use super::invocation::{Ending, Invocation};
use super::ledger::print_steps;
use crate::domain::ids::TaskId;
use crate::domain::language::Language;
use crate::engine::Command;
use crate::engine::Verdict;
use crate::views::tasks::{TaskDetail, TaskStatus, latest_tasks};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the latest tasks (the default)
    List {
        #[arg(long, default_value_t = LISTED)]
        limit: u32,
    },
    /// Show one task and each of its steps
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

const LISTED: u32 = 50;

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    match arguments.action.unwrap_or(Action::List { limit: LISTED }) {
        Action::List { limit } => {
            let tasks = latest_tasks(&invocation.config_and_store()?.1, limit as usize)?;
            if tasks.is_empty() {
                invocation.out.text("There are no tasks.")?;
            }
            tasks.iter().try_for_each(|task| print(invocation, task))?;
        }
        Action::Show { task } => {
            let store = invocation.config_and_store()?.1;
            print(invocation, &TaskDetail::read(&store, task)?)?;
            print_steps(&invocation.out, &store.ledger_of_task(task)?)?;
        }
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
            eprintln!("error: {error:#}");
            ending = Ending::Failed;
        }
    }
    Ok(ending)
}

fn print(invocation: &Invocation, task: &TaskDetail) -> Result<()> {
    invocation.out.item(task, || {
        let from = task.requester.iter().map(|requester| ("from", requester));
        let said = task.message.iter().map(|message| ("the executor said", message));
        let parts = from.chain(task.fields.iter().map(|(name, value)| (name.as_str(), value))).chain(said);
        parts.fold(describe::task(Language::English, &task.status), |text, (name, value)| {
            format!("{text}\n  {name}: {value}")
        })
    })
}
