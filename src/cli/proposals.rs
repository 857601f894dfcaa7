//! `proposals`: changes of relationship that wait for the owner's signature.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::invocation::{Ending, Invocation};
use crate::domain::ids::ProposalId;
use crate::engine::{Command, SIGNATURE_NAMESPACE};
use crate::views::proposals::{Statement, open_proposals};
use crate::views::replies::Decided;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the exact text to sign
    Show { id: ProposalId },
    /// Apply a proposal with the signature that ssh-keygen made
    Apply {
        id: ProposalId,
        /// `-` for standard input
        signature: PathBuf,
    },
    /// Turn a proposal down
    Decline { id: ProposalId },
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    match arguments.action {
        Some(Action::Apply { id, signature: path }) => {
            let mut signature = String::new();
            let read = if path.as_os_str() == "-" {
                std::io::stdin().take(65_536).read_to_string(&mut signature)
            } else {
                std::fs::File::open(&path).and_then(|file| file.take(65_536).read_to_string(&mut signature))
            };
            read.with_context(|| format!("cannot read the signature {}", path.display()))?;
            return invocation
                .order::<Decided>(&Command::Decide { proposal: id, signature: Some(signature) }, "Applied.");
        }
        Some(Action::Decline { id }) => {
            return invocation.order::<Decided>(&Command::Decide { proposal: id, signature: None }, "Declined.");
        }
        Some(Action::Show { id }) => {
            let shown = Statement::read(&invocation.config_and_store()?.1, id)?;
            invocation.out.item(&shown, || shown.statement.trim_end().to_owned())?;
        }
        None => {
            for proposal in &open_proposals(&invocation.config_and_store()?.1)? {
                let (id, from) = (proposal.id, proposal.from.map_or("none", |from| from.word()));
                invocation.out.item(proposal, || {
                    let how = format!("understudy proposals show {id} | ssh-keygen -Y sign -n {SIGNATURE_NAMESPACE} -f KEY | understudy proposals apply {id} -");
                    format!("{id}  {}: {from} to {} (from the {})\n   {how}", proposal.person, proposal.to, proposal.source)
                })?;
            }
        }
    }
    Ok(Ending::Done)
}
