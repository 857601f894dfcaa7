//! A message that the owner starts.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::desk::Desk;
use crate::domain::message::Address;
use crate::domain::policy::{Mode, Party};
use crate::store::Progress;

impl Desk<'_> {
    pub(super) fn start_message(
        &self,
        person: &str,
        channel: Option<&str>,
        text: &str,
        request_id: Option<&str>,
    ) -> Result<Value> {
        let party = self.config.party(person)?;
        let body = self.config.identity.unsigned(text);
        let digest = hex::encode(Sha256::digest(format!("{request_id:?}\0{person}\0{body}")));
        if let Some(earlier) = request_id.map(|id| self.store.turn_by_request(id)).transpose()?.flatten() {
            let same = earlier.progress.request_digest == Some(digest)
                && channel.is_none_or(|channel| channel == earlier.address.channel);
            ensure!(same, "that request id was already used with another text or recipient");
            return Ok(json!(crate::views::turns::TurnStatus::of(&earlier)));
        }
        ensure!(party.mode != Mode::ReadOnly, "`{person}` is in read-only mode, in which nothing is sent");
        let address = self.address_for(party, channel)?;
        let made_up = format!("owner-{}-{:08x}", self.now().as_millisecond(), fastrand::u32(..));
        let mut turn = self.store.begin_turn(
            &self.store.chat(address)?,
            None,
            party.mode,
            Some(request_id.unwrap_or(&made_up)),
            self.now(),
        )?;
        turn.progress =
            Progress { draft: Some(body), by_owner: true, request_digest: Some(digest), ..Progress::default() };
        self.store.save_progress(&turn)?;
        Ok(json!(crate::views::turns::TurnStatus::of(&turn)))
    }

    /// The enabled handle that was used last, on `channel` if one is named.
    pub(super) fn address_for<'a>(&self, party: &'a Party, channel: Option<&str>) -> Result<&'a Address> {
        let enabled = self.config.channels();
        let usable = party.addresses.iter().filter(|address| {
            enabled.contains(&address.channel.as_str()) && channel.is_none_or(|channel| channel == address.channel)
        });
        let history = self.store.history(&party.id, 50)?;
        let last_use = |address: &&Address| history.iter().rposition(|record| record.address == **address);
        usable
            .rev()
            .max_by_key(last_use)
            .with_context(|| format!("`{}` has no handle on an enabled channel of that name", party.id))
    }
}
