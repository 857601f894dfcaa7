//! Only a human changes a relationship: by editing the config, or once there is a signer, by signing.

use anyhow::{Result, ensure};

use super::signers;
use crate::domain::cause::Cause;
use crate::domain::ids::ProposalId;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::Relationship;
use crate::engine::alerts::{self, About};
use crate::engine::scope::Scope;
use crate::store::{Proposal, ProposalStatus};

const SIGNER_FLAG: &str = "signer";

/// Takes the relationships that have been edited in the config. The caller commits.
pub fn adopt(scope: &Scope) -> Result<()> {
    let Scope { store, config, .. } = scope;
    // It is remembered, so that deleting the file does not give the config back its say.
    let signed = store.flag(SIGNER_FLAG)? || signers::path(&config.folder).symlink_metadata().is_ok();
    store.set_flag(SIGNER_FLAG, signed)?;
    for party in &config.parties {
        let (in_force, last_seen) = store.relationship(&party.id)?;
        if party.relationship == last_seen {
            continue;
        }
        let binding = !signed || in_force.is_none();
        store.set_relationship(&party.id, if binding { party.relationship } else { in_force }, party.relationship)?;
        if let Some(edited) = party.relationship.filter(|_| !binding) {
            propose(scope, &party.id, edited, "config")?;
        }
    }
    Ok(())
}

pub fn propose(scope: &Scope, party: &str, to: Relationship, source: &'static str) -> Result<()> {
    let from = scope.store.relationship(party)?.0;
    let is_the_same = |old: &Proposal| {
        let stands = old.status == ProposalStatus::Open || old.status == ProposalStatus::Declined && source != "config";
        stands && old.person == party && (old.from, old.to) == (from, to)
    };
    if from == Some(to) || scope.store.proposals()?.iter().any(is_the_same) {
        return Ok(());
    }
    let proposal = scope.store.add_proposal(party, from, to, source, scope.now())?;
    scope.record(None, Actor::Machine, &Entry::Proposed { proposal, person: party.to_owned(), to, source })?;
    alerts::raise(scope, About::Party(party), proposal, Cause::Proposal { proposal, to })
}

/// Applies a proposal with the owner's signature, or declines it without one.
pub fn decide_proposal(scope: &Scope, id: ProposalId, signature: Option<&str>) -> Result<ProposalStatus> {
    let (store, proposal) = (scope.store, scope.store.proposal(id)?);
    ensure!(proposal.status == ProposalStatus::Open, "proposal {id} is already {}", proposal.status);
    signature
        .iter()
        .try_for_each(|signature| signers::verify(&scope.config.folder, &proposal.statement(), signature))?;
    let (person, status) =
        (proposal.person, if signature.is_some() { ProposalStatus::Applied } else { ProposalStatus::Declined });
    store.close_proposal(id, status)?;
    if status == ProposalStatus::Applied {
        store.set_relationship(&person, Some(proposal.to), store.relationship(&person)?.1)?;
    }
    scope.record(None, Actor::Manual, &Entry::ProposalDecided { proposal: id, person, status: status.word() })?;
    Ok(status)
}
