//! The files of open turns: `media/TURN/MESSAGE/` in the data folder. The store says which belong there, and
//! all else goes, so a crash leaves nothing behind.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::scope::Scope;
use crate::domain::ids::{MessageId, TurnId};
use crate::domain::intent::is_a_transcript;
use crate::domain::media::{Attachment, MAX_BYTES, MOST_AT_ONCE, Media, Unopened};
use crate::domain::message::{Kind, Message};
use crate::domain::policy::Mode;
use crate::domain::turn::Turn;
use crate::store::Held;
use crate::system::paths;

/// One message's folder.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MediaFolder(pub PathBuf);

impl MediaFolder {
    pub fn of(scope: &Scope, turn: TurnId, message: MessageId) -> Self {
        Self(root(scope).join(turn.to_string()).join(message.to_string()))
    }

    /// As it came. It goes once it has been opened.
    pub fn original(&self) -> PathBuf {
        self.0.join("original")
    }

    /// As an agent gets it.
    pub fn picture(&self) -> PathBuf {
        self.0.join("picture.jpg")
    }

    fn fill(&self, bytes: &[u8]) -> Result<()> {
        // A transaction that failed may have left it, with another message's bytes.
        paths::remove(&self.0)?;
        paths::create_private_folder(&self.0)?;
        Ok(paths::open_private(&self.original())?.write_all(bytes)?)
    }
}

/// An agent's program runs in another folder than we do.
fn root(scope: &Scope) -> PathBuf {
    let root = scope.config.data_dir.join("media");
    std::path::absolute(&root).unwrap_or(root)
}

/// Read-only mode opens only what may be urgent, and sends no sound off this computer for that.
pub fn may_open(scope: &Scope, turn: &Turn, kind: Kind) -> bool {
    let Some(party) = scope.party_of(turn) else { return false };
    let is_answered = turn.mode.min(party.mode) > Mode::ReadOnly;
    match kind {
        Kind::Image => is_answered,
        Kind::Voice => scope.config.transcription.as_ref().is_some_and(|server| is_answered || server.is_local()),
        _ => false,
    }
}

/// Puts the bytes of a message of `turn` into its folder, if they are of use, and gives how it then stands.
pub fn keep(scope: &Scope, turn: &Turn, id: MessageId, message: &Message) -> Result<Option<Media>> {
    let unheard = (message.kind == Kind::Voice).then_some(Media::Unopened(Unopened::NoTranscript));
    Ok(match &message.attachment {
        _ if is_a_transcript(message) => None,
        Some(Attachment::Unavailable(why)) => Some(Media::Unopened(*why)),
        // The messenger's own transcript may still come.
        Some(Attachment::Awaited) if message.kind == Kind::Voice || turn.mode > Mode::ReadOnly => Some(Media::Awaited),
        Some(Attachment::Bytes { bytes, .. }) if may_open(scope, turn, message.kind) => {
            // An album that waits for the agent must not keep a voice from being heard.
            let counts = |media: &Media| *media == Media::Kept || *media == Media::Shown && message.kind == Kind::Image;
            let held = scope.store.media_held_by(turn.id)?.into_iter().filter(counts);
            Some(match () {
                () if bytes.len() as u64 > MAX_BYTES => Media::Unopened(Unopened::TooManyBytes),
                () if held.count() >= MOST_AT_ONCE => Media::Unopened(Unopened::TooMany),
                () => match MediaFolder::of(scope, turn.id, id).fill(bytes) {
                    Ok(()) => Media::Kept,
                    Err(error) => {
                        tracing::warn!("{error:#}");
                        Media::Unopened(Unopened::NotStored)
                    }
                },
            })
        }
        _ => unheard,
    })
}

/// Removes every file that no open turn needs.
pub fn tidy(scope: &Scope) -> Result<()> {
    let (needed, ended): (Vec<Held>, Vec<Held>) =
        scope.store.held_media()?.into_iter().partition(|held| held.is_needed);
    if let Err(error) = remove_all_but(scope, &needed) {
        tracing::warn!("{error:#}");
    }
    if ended.is_empty() {
        return Ok(());
    }
    let let_go =
        |held: &Held| scope.store.set_media(held.message, (held.media == Media::Shown).then_some(Media::Opened));
    scope.store.write(|| ended.iter().try_for_each(let_go))
}

fn remove_all_but(scope: &Scope, needed: &[Held]) -> Result<()> {
    let folder = |held: &Held| MediaFolder::of(scope, held.turn, held.message);
    let with_files = needed.iter().filter(|held| held.media != Media::Awaited);
    prune(&root(scope), &with_files.map(|held| folder(held).0).collect::<Vec<_>>())?;
    needed.iter().filter(|held| held.media == Media::Shown).try_for_each(|held| paths::remove(&folder(held).original()))
}

fn prune(path: &Path, kept: &[PathBuf]) -> Result<()> {
    if !kept.iter().any(|kept| kept.starts_with(path)) {
        return paths::remove(path);
    }
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|inner| !kept.contains(inner)).try_for_each(|inner| prune(&inner, kept))
}
