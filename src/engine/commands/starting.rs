//! A message that the owner starts.

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use crate::domain::policy::{Mode, Party};
use crate::domain::turn::{Draft, Turn, Writer};
use crate::engine::scope::Scope;
use crate::engine::workflows::address_for;
use crate::store::Chat;

/// With a `request_id` that has been used, this gives the turn that it began.
pub fn start_message(
    scope: &Scope,
    person: &str,
    channel: Option<&str>,
    text: &str,
    request_id: Option<&str>,
) -> Result<Turn> {
    let (store, party, text) = (scope.store, scope.config.party(person)?, scope.config.identity.unsigned(text));
    let digest = Some(hex::encode(Sha256::digest(format!("{request_id:?}\0{person}\0{text}"))));
    if let Some(earlier) = request_id.map(|id| store.turn_by_request(id)).transpose()?.flatten() {
        let same_channel = channel.is_none_or(|channel| channel == earlier.address.channel);
        ensure!(
            earlier.progress.request_digest == digest && same_channel,
            "that request id was already used with another text or recipient"
        );
        return Ok(earlier);
    }
    let chat = chat_to_write_in(scope, party, channel)?;
    let made_up = format!("owner-{}-{:08x}", scope.now().as_millisecond(), scope.random().u32(..));
    let given = (request_id.unwrap_or(&made_up), Some(Draft { text, writer: Writer::Owner }));
    let mut turn = store.begin_turn(&chat, None, party.mode, Some(given), scope.now())?;
    turn.progress.request_digest = digest;
    store.save_turn(&turn).map(|()| turn)
}

pub fn chat_to_write_in(scope: &Scope, party: &Party, channel: Option<&str>) -> Result<Chat> {
    ensure!(party.mode != Mode::ReadOnly, "`{}` is in read-only mode, in which nothing is sent", party.id);
    scope.store.chat(address_for(scope, party, channel)?)
}
