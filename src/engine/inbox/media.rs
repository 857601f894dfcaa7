//! What comes after a stored message: its file, and what is heard or read in it.

use anyhow::Result;

use super::messages::{Inbox, note_if_unopened};
use crate::domain::history::Record;
use crate::domain::ids::MessageId;
use crate::domain::intent::{self, Intent};
use crate::domain::ledger::{Entry, Grounds};
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::media::{Attachment, Media, Unopened};
use crate::domain::message::{Kind, MAX_CHARACTERS, Message};
use crate::domain::text::shorten;
use crate::engine::port::Perceived;
use crate::engine::scope::Scope;
use crate::engine::{journal, media_files, workflows};

/// Takes in what was heard or read in a stored message, unless its turn has ended meanwhile.
pub fn take_opened(scope: &Scope, id: MessageId, outcome: Result<&Perceived, Unopened>) -> Result<()> {
    let is_held = |record: &Record| matches!(record.media, Some(Media::Awaited | Media::Kept));
    let Some(record) = scope.store.message(id)?.filter(is_held) else { return Ok(()) };
    let Some(party) = scope.config.party_at(&record.address) else { return scope.store.set_media(id, None) };
    let mut inbox = Inbox::open(scope, party, &record.address)?;
    match outcome {
        Ok(Perceived { text, has_a_picture }) => {
            let message = Message { text: shorten(text, MAX_CHARACTERS), doubtful: true, ..record.message.clone() };
            inbox.take_medium(&record, &message, Some(if *has_a_picture { Media::Shown } else { Media::Opened }))?
        }
        Err(why) => inbox.take_medium(&record, &record.message, Some(Media::Unopened(why)))?,
    }
    let Some(anchor) = inbox.chat.anchor.as_mut().filter(|_| !inbox.masked_keys.is_empty()) else { return Ok(()) };
    anchor.seal(|key| inbox.masked_keys.contains(key));
    scope.store.save_chat(&inbox.chat)
}

impl Inbox<'_> {
    /// The channel has handed over again a message whose attachment was awaited.
    pub fn take_download(&mut self, record: &Record, message: &Message) -> Result<()> {
        let turn = record.turn.map(|turn| self.scope.store.open_turn(turn)).transpose()?.flatten();
        let Some(turn) = turn.filter(|_| message.attachment != Some(Attachment::Awaited)) else { return Ok(()) };
        let media = media_files::keep(self.scope, &turn, record.id, message)?;
        self.take_medium(record, message, media)
    }

    /// `written` is the stored message as it has now turned out. No draft has been begun without it.
    fn take_medium(&mut self, record: &Record, written: &Message, media: Option<Media>) -> Result<()> {
        let (scope, party, id) = (self.scope, self.party, record.id);
        let Some(turn) = record.turn.filter(|_| !record.recalled) else { return Ok(()) };
        if !scope.store.their_message(&party.id, id)? {
            return Ok(());
        }
        let (message, mut classification) = self.mask_and_classify(written)?;
        if matches!(media, Some(Media::Shown | Media::Opened)) {
            classification.intent = match classification.intent {
                // Bare digits pass for a length or a stand-in, but these were heard or read.
                intent if message.text != written.text && !intent.is_urgent() => Intent::VerificationCode,
                intent if message.text == written.text && message.kind == Kind::Image => {
                    intent::of_a_picture(&message.text, intent)
                }
                intent => intent,
            };
        }
        if message.text != record.message.text {
            scope.store.edit_message(id, &message.text, classification)?;
        }
        scope.store.set_medium(id, &message)?;
        scope.store.set_media(id, media)?;
        let is_opened = matches!(media, None | Some(Media::Shown | Media::Opened));
        let is_a_report = is_opened && workflows::take_report(scope, party, id)?;
        let holds_a_task = is_opened && workflows::weigh(scope, party, self.chat.id, id)?;
        let mut turn = scope.store.turn(turn)?;
        media.into_iter().for_each(|media| note_if_unopened(&mut turn, id, media));
        if is_opened {
            turn.note(Actor::Machine, Entry::Opened { message: id, intent: classification.intent });
            self.alert_if_urgent(&mut turn, id, &message, classification);
        }
        let is_alone = scope.store.messages_of(turn.id)?.len() == 1;
        let is_idle_talk = is_opened && is_alone && !holds_a_task && !classification.intent.is_urgent();
        // In a group, it may have been heard only in case it spoke of a task.
        if is_idle_talk && turn.is_undecided() && (is_a_report || !self.is_addressed(&message)?) {
            turn.close(Outcome::Skipped, Actor::Machine, Some(Grounds::Why("it needs no reply")))?;
        }
        journal::commit(scope, &mut turn)
    }
}
