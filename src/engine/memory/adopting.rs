//! Bringing the store in line with the config's list.

use anyhow::Result;

use super::{identities, relationships};
use crate::domain::identity;
use crate::engine::scope::Scope;

pub fn adopt_config(scope: &Scope) -> Result<()> {
    let Scope { store, config, .. } = scope;
    store.write(|| {
        identities::follow_handles(scope)?;
        for party in &config.parties {
            party.addresses.iter().try_for_each(|address| store.list_chat(address, &party.id))?;
        }
        relationships::adopt(scope)?;
        store.follow_workflows(&config.workflows)?;
        put_away_unlisted(scope)
    })?;
    store.finish_erasing().unwrap_or_else(|error| tracing::warn!("{error:#}"));
    Ok(())
}

pub fn put_away_unlisted(Scope { store, config, .. }: &Scope) -> Result<()> {
    for chat in store.chats()? {
        if config.party_at(&chat.address).is_some() || identity::is_erased(&chat.address.handle) {
            continue;
        }
        // If it is ever listed again, what came in between is history.
        if chat.cursor.is_some() {
            store.start_chat_anew(&chat)?;
        }
        store.erase_handle_if_forgotten(chat.id, &chat.address.handle)?;
    }
    Ok(())
}
