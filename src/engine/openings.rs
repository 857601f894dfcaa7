//! Having voice messages heard and pictures read, whatever their turns wait for: one may be urgent.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::inbox;
use super::media_files::{MediaFolder, may_open};
use super::port::{Call, Effect, Opening, Outside, Perceived};
use super::scope::{Resources, Scope};
use crate::domain::ids::MessageId;
use crate::domain::media::{Media, Unopened};
use crate::domain::message::Kind;
use crate::store::Held;

/// A large picture takes a few hundred megabytes to open.
const PICTURES_AT_ONCE: usize = 1;
/// Each holds its clip in memory.
const VOICES_AT_ONCE: usize = 4;
/// A channel gives up well before this, unless it has failed or forgotten the message.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// The same, where a file waits for others that may each take a minute.
const LONGEST_WAIT_IN_A_QUEUE: Duration = Duration::from_secs(600);
/// One that has been begun so often may be what brings the daemon down.
const MOST_TRIES: u32 = 3;

#[derive(Default)]
pub struct Openings {
    under_way: HashMap<MessageId, Kind>,
    /// Since when this run has waited for each.
    awaited: HashMap<MessageId, Duration>,
}

impl Openings {
    pub fn is_idle(&self) -> bool {
        self.under_way.is_empty() && self.awaited.is_empty()
    }

    pub fn take(&mut self, scope: &Scope, message: MessageId, outcome: &Result<Perceived, Unopened>) -> Result<()> {
        scope.store.write(|| inbox::take_opened(scope, message, outcome.as_ref().map_err(|why| *why)))?;
        self.under_way.remove(&message);
        Ok(())
    }

    pub fn start_due(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<()> {
        let mut held = resources.store.held_media()?;
        held.retain(|held| held.is_needed && held.media != Media::Shown);
        self.awaited.retain(|id, _| held.iter().any(|held| held.message == *id && held.media == Media::Awaited));
        let mut lengths = HashMap::new();
        held.iter().for_each(|held| *lengths.entry(held.turn).or_insert(0) += 1);
        // Someone's one picture does not wait for another's album.
        held.sort_by_key(|held| (lengths.get(&held.turn).copied(), held.message));
        for held in held {
            let now = resources.clock.elapsed();
            if held.media == Media::Kept {
                self.start(held, resources, outside)?;
            } else if is_overdue(held, now - *self.awaited.entry(held.message).or_insert(now), resources)? {
                self.take(&resources.scope(), held.message, &Err(Unopened::Missing))?;
            }
        }
        Ok(())
    }

    fn start(
        &mut self,
        Held { message, turn, .. }: Held,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<()> {
        let store = &resources.store;
        let Some(kind) = store.message(message)?.map(|record| record.message.kind) else { return Ok(()) };
        let most = if kind == Kind::Voice { VOICES_AT_ONCE } else { PICTURES_AT_ONCE };
        if self.under_way.contains_key(&message) || self.under_way.values().filter(|it| **it == kind).count() >= most {
            return Ok(());
        }
        let (scope, turn) = (&resources.scope(), store.turn(turn)?);
        // The config may have changed since it was kept.
        if !may_open(scope, &turn, kind) {
            return self.take(
                scope,
                message,
                &Err(if kind == Kind::Voice { Unopened::NoTranscript } else { Unopened::NoText }),
            );
        }
        if store.begin_opening(message)? > MOST_TRIES {
            return self.take(scope, message, &Err(Unopened::Damaged));
        }
        let mut agents = scope.party_of(&turn).into_iter().flat_map(|party| &party.agents);
        let is_to_be_shown =
            agents.any(|name| scope.config.agents.get(name).is_some_and(|agent| agent.sees_pictures()));
        let opening = Opening { message, kind, folder: MediaFolder::of(scope, turn.id, message), is_to_be_shown };
        self.under_way.insert(message, kind);
        outside.start(Effect::Call(Call::Open(opening).into()), &resources.config);
        Ok(())
    }
}

fn is_overdue(held: Held, waited: Duration, Resources { store, config, .. }: &Resources) -> Result<bool> {
    Ok(waited >= LONGEST_WAIT_IN_A_QUEUE
        || waited >= LONGEST_WAIT && !config.abilities(&store.turn(held.turn)?.address.channel).queues_downloads)
}
