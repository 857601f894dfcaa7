//! `instructions`: the owner's standing instructions to the agent.

use anyhow::Result;
use clap::{ArgGroup, Subcommand};

use super::invocation::{Ending, Invocation};
use crate::domain::ids::{InstructionId, TurnId, VersionedId};
use crate::domain::language::say;
use crate::domain::teaching::{Instruction, Lesson};
use crate::engine::Command;
use crate::views::teaching;
use crate::wording::phone::Voice;

const MOST_REMARKS: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List them all, or those that hold for one person
    List { person: Option<String> },
    /// Add one, for one person or for everyone
    #[command(group(ArgGroup::new("audience").required(true)))]
    Add {
        text: String,
        /// The id of a person or group
        #[arg(long = "for", value_name = "PERSON", group = "audience")]
        person: Option<String>,
        /// For every chat
        #[arg(long, group = "audience")]
        all: bool,
    },
    /// Remove one that was added or accepted
    Remove { id: InstructionId },
    /// List what you said with `reject` and `redo`, which you may accept
    Corrections { person: Option<String> },
    /// Make what you said of a draft an instruction for its chat
    Accept {
        /// As `instructions corrections` lists it
        draft: VersionedId<TurnId>,
        /// For every chat instead
        #[arg(long)]
        all: bool,
    },
}

pub fn run(invocation: &Invocation, Arguments { action }: Arguments) -> Result<Ending> {
    let voice = Voice { language: invocation.language(), now: None, parties: &[] };
    let lesson = match action.unwrap_or(Action::List { person: None }) {
        Action::List { person } => return list(invocation, voice, person.as_deref()),
        Action::Corrections { person } => return corrections(invocation, voice, person.as_deref()),
        Action::Add { text, person, .. } => Lesson::Add { person, text },
        Action::Accept { draft, all } => Lesson::Accept { draft, for_everyone: all },
        Action::Remove { id } => Lesson::Remove(id),
    };
    let removes = matches!(lesson, Lesson::Remove(_));
    invocation.order_and_tell(&Command::Teach { lesson }, |instruction: &Instruction| {
        let line = voice.instruction(instruction);
        match removes {
            true => say!(voice.language, "Removed: {line}", "已删除：{line}"),
            false => say!(voice.language, "It holds from the next draft on: {line}", "从下一条草稿起生效：{line}"),
        }
    })
}

fn list(invocation: &Invocation, voice: Voice, person: Option<&str>) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    person.map(|id| config.party(id)).transpose()?;
    let mut all = teaching::instructions(&store, &config)?;
    all.retain(|instruction| person.is_none_or(|person| instruction.holds_for(person)));
    if all.is_empty() {
        invocation.out.text(&voice.instructions(0, &[]))?;
    }
    all.iter().try_for_each(|instruction| invocation.out.item(instruction, || voice.instruction(instruction)))?;
    Ok(Ending::Done)
}

fn corrections(invocation: &Invocation, voice: Voice, person: Option<&str>) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    person.map(|id| config.party(id)).transpose()?;
    let remarks = teaching::remarks(&store, &config, person, MOST_REMARKS)?;
    invocation.out.text(&match remarks.is_empty() {
        true => voice.remarks(Vec::new()),
        false => say!(
            voice.language,
            "`instructions accept ID` keeps one for that chat, and with `--all` for everyone.",
            "用 `instructions accept 编号` 定为对这个聊天的长期要求；加上 `--all` 则对所有人生效。"
        ),
    })?;
    for remark in &remarks {
        invocation.out.item(remark, || voice.remark(&remark.id, &remark.person, &remark.reason))?;
    }
    Ok(Ending::Done)
}
