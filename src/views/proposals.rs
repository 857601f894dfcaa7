//! Changes of relationship that wait for the owner's signature.

use anyhow::Result;
use serde::Serialize;

use crate::store::{Proposal, ProposalStatus, Store};

/// The exact text that the owner signs.
#[derive(Debug, Serialize)]
pub struct Statement {
    pub id: i64,
    pub statement: String,
}

impl Statement {
    pub fn read(store: &Store, id: i64) -> Result<Self> {
        Ok(Self { id, statement: store.proposal(id)?.statement() })
    }
}

pub fn open_proposals(store: &Store) -> Result<Vec<Proposal>> {
    Ok(store.proposals()?.into_iter().filter(|proposal| proposal.status == ProposalStatus::Open).collect())
}
