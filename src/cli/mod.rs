//! The command line: one file a command.

mod backup;
mod check_draft;
mod completions;
mod demo;
mod describe;
mod digest;
mod doctor;
mod drafts;
mod external;
mod forget;
mod history;
mod init;
mod inspect;
mod install;
mod instructions;
mod invocation;
mod ledger;
mod link;
mod logging;
mod model;
mod output;
mod pause;
mod people;
mod proposals;
mod questions;
mod read_screen;
mod remind;
mod report;
mod resolve;
mod run;
mod search;
mod send;
mod spreadsheet;
mod statement;
mod status;
mod suggest;
mod tasks;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::domain::ids::{TurnId, VersionedId};
use crate::engine::Command as Order;
use crate::views::replies::Paused;
use crate::views::turns::TurnStatus;
use invocation::{Ending, Invocation};
use output::Output;

/// Lets an AI agent answer your chats, openly signed as an agent.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 error, 2 usage, 3 unfinished (something waits for you).")]
struct Arguments {
    /// The config file [default: ~/.config/understudy/config.toml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print only JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a first config and fetch the text recogniser
    Init(init::Arguments),
    /// Start the daemon now and at each login
    Install(install::Arguments),
    /// Undo `install`; the config and the data stay
    Uninstall(install::Target),
    /// Install a messenger's bridge, and pair it with your phone
    Link { messenger: link::Messenger },
    /// Check everything that the daemon needs, and say how to mend what is missing
    Doctor(doctor::Arguments),
    /// Run the daemon
    Run(run::Arguments),
    /// Answer a few messages in a simulated WeChat window
    Demo(demo::Arguments),
    /// Fetch the text recogniser
    Model(model::Arguments),
    /// Show each channel's health, and what waits for you
    Status,
    /// Show what happened, or why one message was or was not answered
    Ledger(ledger::Arguments),
    /// Show one person's messages from every channel
    History(history::Arguments),
    /// Find stored messages by their words
    Search(search::Arguments),
    /// Show, a line a person, what they want, what was said and what you owe
    Digest(digest::Arguments),
    /// List the questions, escalations and promises that wait for you
    Questions,
    /// Answer one in a few words, which the agent puts to the person
    Answer {
        /// Its id or its code
        question: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Close one without an answer
    Dismiss {
        /// Its id or its code
        question: String,
    },
    /// Have the agent write to someone later, or list what is set
    Remind(remind::Arguments),
    /// List the drafts that are held for your approval, or blocked
    Drafts,
    /// Let a held draft go
    Approve {
        /// As `drafts` lists it
        draft: VersionedId<TurnId>,
    },
    /// Send your own text in place of a draft
    Edit {
        draft: VersionedId<TurnId>,
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Drop a draft and leave its messages unanswered
    Reject {
        draft: VersionedId<TurnId>,
        /// For the agent's later drafts to this person
        reason: Option<String>,
    },
    /// Have the agent write a draft again
    Redo {
        draft: VersionedId<TurnId>,
        /// What to change
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Settle an unknown send or a blocked turn, or re-anchor a chat
    Resolve(resolve::Arguments),
    /// Stop drafting and sending, for one person or for all; messages are still recorded
    Pause(pause::Pause),
    /// Undo `pause`
    Resume { person: Option<String> },
    /// Tell the agent where you are, until a time that the text names
    Away(pause::Away),
    /// Undo `away`
    Back,
    /// Start a message yourself; it is signed and passes the gates
    Send(send::Arguments),
    /// Print every gate's verdict on a text
    CheckDraft(check_draft::Arguments),
    /// Show the request, the draft and the verdicts for an imagined message; nothing is stored or sent
    Try(trial::Arguments),
    /// List, add or remove standing instructions for the agent
    Instructions(instructions::Arguments),
    /// Show or correct what is known of someone
    People(people::Arguments),
    /// Erase someone's messages and memory for good
    Forget(forget::Arguments),
    /// List, sign or decline proposed changes of relationship
    Proposals(proposals::Arguments),
    /// Fetch a waiting turn's context, or hand in a draft, as an external agent
    #[command(subcommand)]
    External(external::Arguments),
    /// Serve an external agent's tools to an MCP client on standard input and output
    Mcp {
        /// Serve your own read-only tools instead: the digest, and search in every chat
        #[arg(long)]
        owner: bool,
    },
    /// List, show, approve or resolve the tasks of workflows
    Tasks(tasks::Arguments),
    /// Write a consistent copy of the database to a new file
    Backup { file: PathBuf },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Read screenshots of WeChat
    ReadScreen(read_screen::Arguments),
    /// Decode one of Apple's databases
    #[command(subcommand)]
    Inspect(inspect::Arguments),
}

/// Runs the command that this process was started with.
pub fn main() -> ExitCode {
    if let Some(status) = crate::desktop::answer_probe() {
        return status;
    }
    crate::desktop::keep_permissions_from_children();
    let Arguments { config, json, command } = Arguments::parse();
    let invocation = Invocation { config_path: config, out: Output { json } };
    let ending = dispatch(&invocation, command).unwrap_or_else(|error| {
        // Whoever was reading our output has had enough.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
            return Ending::Done;
        }
        invocation.print_error(&error);
        Ending::Failed
    });
    ExitCode::from(ending as u8)
}

fn dispatch(invocation: &Invocation, command: Command) -> Result<Ending> {
    match command {
        Command::Init(arguments) => init::run(invocation, arguments),
        Command::Install(arguments) => install::install(invocation, &arguments),
        Command::Uninstall(target) => install::uninstall(invocation, &target),
        Command::Link { messenger } => link::run(invocation, messenger),
        Command::Doctor(arguments) => doctor::run(invocation, &arguments),
        Command::Mcp { owner: true } => {
            crate::control::mcp_owner::serve(invocation.config_file()?).map(|()| Ending::Done)
        }
        Command::Mcp { .. } => crate::control::mcp::serve(invocation.config_file()?).map(|()| Ending::Done),
        Command::Tasks(arguments) => tasks::run(invocation, arguments),
        Command::Backup { file } => backup::run(invocation, &file),
        Command::Completions { shell } => completions::run(invocation, shell, Arguments::command()),
        Command::Run(arguments) => run::run(invocation, &arguments),
        Command::Demo(arguments) => demo::run(invocation, &arguments),
        Command::Model(arguments) => model::run(invocation, arguments),
        Command::Status => status::run(invocation),
        Command::Ledger(arguments) => ledger::run(invocation, &arguments),
        Command::History(arguments) => history::run(invocation, &arguments),
        Command::Search(arguments) => search::run(invocation, &arguments),
        Command::Digest(arguments) => digest::run(invocation, &arguments),
        Command::Questions => questions::list(invocation),
        Command::Answer { question, text } => questions::answer(invocation, &question, text),
        Command::Dismiss { question } => questions::dismiss(invocation, &question),
        Command::Remind(arguments) => remind::run(invocation, arguments),
        Command::Drafts => drafts::run(invocation),
        Command::Approve { draft } => invocation.order::<TurnStatus>(
            &Order::Approve { turn: draft.id, version: draft.version },
            "Approved. It goes unless the chat has moved on.",
        ),
        Command::Edit { draft, text } => invocation.order::<TurnStatus>(
            &Order::Edit { turn: draft.id, version: draft.version, text },
            "Your text replaces the draft. It goes unless the chat has moved on.",
        ),
        Command::Redo { draft, text } => drafts::redo(invocation, draft, text.unwrap_or_default()),
        Command::Reject { draft, reason } => invocation
            .order::<TurnStatus>(&Order::Reject { turn: draft.id, version: draft.version, reason }, "Rejected."),
        Command::Resolve(arguments) => resolve::run(invocation, arguments),
        Command::Pause(arguments) => pause::pause(invocation, arguments),
        Command::Away(arguments) => pause::away(invocation, arguments),
        Command::Back => pause::back(invocation),
        Command::Resume { person } => invocation.order::<Paused>(&Order::Resume { person }, "Resumed."),
        Command::Send(arguments) => send::run(invocation, arguments),
        Command::CheckDraft(arguments) => check_draft::run(invocation, &arguments),
        Command::Try(arguments) => trial::run(invocation, arguments),
        Command::Instructions(arguments) => instructions::run(invocation, arguments),
        Command::People(arguments) => people::run(invocation, arguments),
        Command::Forget(arguments) => forget::run(invocation, arguments),
        Command::Proposals(arguments) => proposals::run(invocation, arguments),
        Command::External(arguments) => external::run(invocation, &arguments),
        Command::ReadScreen(arguments) if arguments.annotates_several() => Arguments::command()
            .error(clap::error::ErrorKind::TooManyValues, "--annotate draws one screenshot at a time")
            .exit(),
        Command::ReadScreen(arguments) => read_screen::run(invocation, arguments),
        Command::Inspect(arguments) => inspect::run(invocation, &arguments),
    }
}
