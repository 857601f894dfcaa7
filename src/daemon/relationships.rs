//! Only a human changes a relationship: by editing the config, or once there is a signer, by signing.

use anyhow::{Result, ensure};
use serde_json::json;

use super::desk::Desk;
use super::signers;
use crate::domain::lifecycle::Actor;
use crate::domain::notice::Notice;
use crate::domain::policy::Relationship;
use crate::store::{Proposal, ProposalStatus};

const SIGNER_FLAG: &str = "signer";

impl Desk<'_> {
    /// Brings the store in line with the config's list.
    pub fn adopt_config(&self) -> Result<()> {
        self.store.write(|| {
            // It is remembered, so that deleting the file does not give the config back its say.
            let signed = self.store.flag(SIGNER_FLAG)? || signers::path(&self.config.folder).symlink_metadata().is_ok();
            self.store.set_flag(SIGNER_FLAG, signed)?;
            for party in &self.config.parties {
                party.addresses.iter().try_for_each(|address| self.store.list_chat(address, &party.id))?;
                let (in_force, last_seen) = self.store.relationship(&party.id)?;
                if party.relationship == last_seen {
                    continue;
                }
                let binding = !signed || in_force.is_none();
                self.store.set_relationship(
                    &party.id,
                    if binding { party.relationship } else { in_force },
                    party.relationship,
                )?;
                if let Some(edited) = party.relationship.filter(|_| !binding) {
                    self.propose(&party.id, edited, "config")?;
                }
            }
            for chat in self
                .store
                .chats()?
                .into_iter()
                .filter(|chat| chat.cursor.is_some() && self.config.party_at(&chat.address).is_none())
            {
                // If it is ever listed again, what came in between is history.
                self.store.save_chat(&crate::store::Chat { cursor: None, anchor: None, concern: None, ..chat })?;
            }
            Ok(())
        })
    }

    pub fn propose(&self, party: &str, to: Relationship, source: &str) -> Result<()> {
        let from = self.store.relationship(party)?.0;
        let standing = |proposal: &Proposal| {
            proposal.status == ProposalStatus::Open || proposal.status == ProposalStatus::Declined && source != "config"
        };
        let repeated = self
            .store
            .proposals()?
            .iter()
            .any(|old| old.person == party && (old.from, old.to) == (from, to) && standing(old));
        if from == Some(to) || repeated {
            return Ok(());
        }
        let id = self.store.add_proposal(party, from, to, source, self.now())?;
        self.store.note_event(
            None,
            "proposal",
            Actor::Machine,
            json!({"proposal": id, "person": party, "to": to, "source": source}),
            self.now(),
        )?;
        self.tell_about(
            Some(party),
            Notice::Proposal,
            &id.to_string(),
            &format!("proposal {id}: make the relationship `{to}`; see `proposals`"),
        )
    }

    /// Applies a proposal with the owner's signature, or declines it without one.
    pub fn decide_proposal(&self, id: i64, signature: Option<&str>) -> Result<ProposalStatus> {
        let proposal = self.store.proposal(id)?;
        ensure!(proposal.status == ProposalStatus::Open, "proposal {id} is already {}", proposal.status);
        let status = if signature.is_some() { ProposalStatus::Applied } else { ProposalStatus::Declined };
        signature
            .map(|signature| signers::verify(&self.config.folder, &proposal.statement(), signature))
            .transpose()?;
        self.store.close_proposal(id, status)?;
        if status == ProposalStatus::Applied {
            self.store.set_relationship(
                &proposal.person,
                Some(proposal.to),
                self.store.relationship(&proposal.person)?.1,
            )?;
        }
        self.store.note_event(
            None,
            "proposal",
            Actor::Manual,
            json!({"proposal": id, "person": proposal.person, "status": status}),
            self.now(),
        )?;
        Ok(status)
    }
}
