//! One answer of `getUpdates`, with whose account each update is from.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::api::{Bot, Fault};
use super::stored::Chats;
use super::types::{BusinessConnection, Event, Update};

/// After this, the rest of an answer is left for the next poll.
const ENOUGH_TIME: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Batch {
    /// What happened in other people's accounts is `Ignored`.
    pub updates: Vec<Update>,
    /// The owner's, as it stands after these updates.
    pub connection: Option<BusinessConnection>,
    /// The latest other user over whose connection something came, and the latest for whom that was in a listed chat.
    pub stranger: Option<i64>,
    pub likely_owner: Option<i64>,
    pub is_cut_short: bool,
}

/// Anyone can connect a bot to their account, so each connection is traced to its user.
pub async fn complete(
    bot: &Bot,
    updates: &[Update],
    owner: i64,
    connection: Option<BusinessConnection>,
    chats: &Chats,
) -> Result<Batch, Fault> {
    let (mut batch, began) = (Batch { connection, ..Batch::default() }, Instant::now());
    // `None` for one that Telegram no longer knows.
    let mut users: HashMap<String, Option<i64>> = HashMap::new();
    let known = batch.connection.clone();
    // A message may come over one that is thought to have ended, if the update that renewed it was missed.
    let working = known.iter().filter(|known| known.is_enabled && known.rights.can_reply);
    users.extend(working.map(|known| (known.id.clone(), Some(owner))));
    for update in updates {
        if !batch.updates.is_empty() && began.elapsed() >= ENOUGH_TIME {
            batch.is_cut_short = true;
            break;
        }
        let mut event = update.event.clone();
        if let Event::BusinessConnection(connection) = &update.event {
            users.insert(connection.id.clone(), Some(connection.user.id));
            batch.take_connection(connection, owner);
        }
        if let Some((id, chat)) = update.event.place() {
            if !users.contains_key(id) {
                let found = bot.connection(id).await?;
                found.iter().for_each(|found| batch.take_connection(found, owner));
                let was_the_owners = known.as_ref().is_some_and(|known| known.id == id);
                users.insert(id.to_owned(), found.map(|found| found.user.id).or(was_the_owners.then_some(owner)));
            }
            match users.get(id).copied().flatten() {
                Some(user) if user == owner => {}
                None if chats.contains_key(&chat.id) => event = Event::Unreadable,
                user => {
                    batch.stranger = user.or(batch.stranger);
                    batch.likely_owner = user.filter(|_| chats.contains_key(&chat.id)).or(batch.likely_owner);
                    event = Event::Ignored;
                }
            }
        }
        batch.updates.push(Update { id: update.id, event });
    }
    Ok(batch)
}

impl Batch {
    /// The end of an earlier connection says nothing of the present one.
    fn take_connection(&mut self, new: &BusinessConnection, owner: i64) {
        if new.user.id == owner && (new.is_enabled || self.connection.as_ref().is_none_or(|old| old.id == new.id)) {
            self.connection = Some(new.clone());
        }
    }
}

/// How `known` stands now, since the update that changed it may have expired while nothing polled.
pub async fn recheck(bot: &Bot, known: BusinessConnection) -> BusinessConnection {
    match bot.connection(&known.id).await {
        Ok(Some(now)) => now,
        Ok(None) => BusinessConnection { is_enabled: false, ..known },
        Err(_) => known,
    }
}
