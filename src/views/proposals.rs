//! Changes of relationship that wait for the owner's signature.

use anyhow::Result;
use serde::Serialize;

use crate::domain::ids::ProposalId;
use crate::store::{Proposal, ProposalStatus, Store};

/// The exact text that the owner signs.
#[derive(Debug, Serialize)]
pub struct Statement {
    pub id: ProposalId,
    pub statement: String,
}

impl Statement {
    pub fn read(store: &Store, id: ProposalId) -> Result<Self> {
        Ok(Self { id, statement: store.proposal(id)?.statement() })
    }
}

pub fn open_proposals(store: &Store) -> Result<Vec<Proposal>> {
    Ok(store.proposals()?.into_iter().filter(|proposal| proposal.status == ProposalStatus::Open).collect())
}
