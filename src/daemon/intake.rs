//! Storing what a channel read. The caller commits it as one, so that messages, anchor and cursor
//! always move together.

use anyhow::Result;
use serde_json::json;

use super::desk::Desk;
use crate::channel::{Revision, Update};
use crate::domain::codes;
use crate::domain::history::Author;
use crate::domain::intent::{Classification, Intent, classify};
use crate::domain::lifecycle::{Actor, Outcome, Reason, State, Step, Wait};
use crate::domain::message::{Kind, MAX_CHARACTERS, Message, Side};
use crate::domain::notice::Notice;
use crate::domain::policy::{Mode, Party, without_mentions};
use crate::domain::send::shows_as;
use crate::domain::text::{letters, shorten};
use crate::store::{Chat, Turn};

const MOST_STALE_DRAFTS: u32 = 3;

impl Desk<'_> {
    /// Gives the chat as it now stands, or `None` if it is not listed, when nothing is stored.
    pub fn take_update(&self, update: &Update) -> Result<Option<Chat>> {
        let Some(party) = self.config.party_at(&update.address) else { return Ok(None) };
        let mut chat = self.store.chat(&update.address)?;
        let known = if update.messages.iter().any(|message| message.history) {
            self.store.history(&party.id, 200)?
        } else {
            Vec::new()
        };
        let forgotten_at = self.store.forgotten_at(&party.id)?;
        for message in &update.messages {
            // After a re-anchor, the history on screen comes again under new keys.
            let repeated = || {
                let masked = letters(&codes::mask(&message.text));
                known.iter().any(|old| {
                    old.address == chat.address
                        && old.message.side == message.side
                        && old.message.kind == message.kind
                        && letters(&old.message.text) == masked
                })
            };
            let unwanted = message.history && (forgotten_at.is_some() || message.approximate && repeated());
            if !unwanted && self.store.message_by_key(chat.id, &message.key)?.is_none() {
                self.take_message(&mut chat, party, message, update.marked_read)?;
            }
        }
        if update.marked_read
            && !update.messages.iter().any(|message| {
                message.side == Side::In
                    && !message.history
                    && (party.is_addressed_by(&message.text) || self.decision_in(party, message).is_some())
            })
        {
            let occasion = format!("{}:{}", chat.id, self.local.date());
            self.tell_about(
                Some(&party.id),
                Notice::Unanswered,
                &occasion,
                "the chat was marked read, and nothing in it was for the agent",
            )?;
        }
        self.revise(&chat, party, &update.revisions)?;
        chat.cursor = update.cursor.clone().or(chat.cursor);
        if let Some(anchor) = &update.anchor {
            let mut anchor = anchor.clone();
            if forgotten_at.is_some() {
                anchor.seal(|key| update.messages.iter().any(|message| message.history && message.key == key));
            }
            chat.anchor = Some(anchor);
        }
        if let Some(concern) = update.concern.as_ref().filter(|concern| **concern != chat.concern) {
            chat.concern.clone_from(concern);
            let (step, why) = concern.as_ref().map_or(("readable-again", ""), |(concern, why)| (concern.word(), why));
            self.store.note_event(Some(chat.id), step, Actor::Machine, json!({"why": why}), self.now())?;
            if concern.is_some() {
                self.tell_about(
                    Some(&party.id),
                    Notice::ChatConcern,
                    &format!("{}:{}", chat.id, self.now()),
                    &format!("{step} on {}: {why}", chat.address.channel),
                )?;
            }
        }
        self.store.save_chat(&chat)?;
        Ok(Some(chat))
    }

    fn take_message(&self, chat: &mut Chat, party: &Party, message: &Message, marked_read: bool) -> Result<()> {
        let (text, classification) = self.clean_and_classify(party, &message.text)?;
        let message = &Message { text, quote: message.quote.as_deref().map(mask_quote), ..message.clone() };
        if message.side == Side::Out {
            return self.take_own(chat, party, message);
        }
        // A transcript is the sender's own words; a file's name or a card's heading is not.
        let is_urgent_speech = message.kind == Kind::Voice && classification.intent.is_urgent();
        let classification = if message.kind == Kind::Text || is_urgent_speech {
            classification
        } else {
            Classification { intent: Intent::Other, ..classification }
        };
        let id = self.store.add_message(chat, message, Author::Them, Some(classification))?;
        // A self-chat hands our own reply back as incoming. A window never does, and there it is a friend's quote.
        let echo = !message.approximate
            && self.config.identity.has_signed(&message.text)
            && self.is_a_recent_reply(party, message, |sent, seen| letters(&codes::mask(sent)) == letters(seen))?;
        let addressed = party.is_addressed_by(&message.text)
            || self.decision_in(party, message).is_some() && !self.store.latest_tasks_in(chat.id, 1)?.is_empty()
            || self.config.workflow_of(&party.id).is_some() && self.follows_a_decision(chat, party, message)?;
        if message.history || echo || !message.kind.is_spoken() || !addressed {
            return Ok(());
        }
        let mut turn = self.turn_for(chat, party, message)?;
        self.store.put_in_turn(id, turn.id)?;
        self.note(&turn, "received", Actor::Machine, json!({"message": id, "kind": message.kind, "intent": classification.intent, "respect": classification.respect}))?;
        if self.intent_of(party, message, Some(classification)).is_urgent() {
            self.tell(
                &turn,
                Notice::Urgent,
                classification.intent.word(),
                &format!("message {id} looks like {}", classification.intent),
            )?;
        }
        turn.progress.marked_read |= marked_read;
        self.outdate(&mut turn, "a new message came")?;
        match chat.takeover_until.filter(|until| message.at < *until) {
            _ if !turn.is_open() => Ok(()),
            Some(until) => self.wait(&mut turn, Wait::Takeover, Some(until)),
            None => self.wait(&mut turn, Wait::Settle, Some(self.now() + party.limits.settle)),
        }
    }

    fn is_a_recent_reply(&self, party: &Party, message: &Message, same: fn(&str, &str) -> bool) -> Result<bool> {
        Ok(self.store.replies_to(&party.id, 20)?.iter().any(|attempt| same(&attempt.text, &message.text)))
    }

    /// Words right after a confirmation may take it back, so they count without a mention too.
    fn follows_a_decision(&self, chat: &Chat, party: &Party, message: &Message) -> Result<bool> {
        for turn in self.store.unsettled_in(chat.id)? {
            let undecided = turn.is_open() && !turn.progress.sealed && turn.sender == message.sender;
            if undecided && self.holds_a_decision(&turn, party)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The text as it may be stored: bounded, and with no verification code in it.
    fn clean_and_classify(&self, party: &Party, text: &str) -> Result<(String, Classification)> {
        let text = shorten(text, MAX_CHARACTERS);
        let mut classification =
            classify(&without_mentions(&text, &party.mention), self.store.relationship(&party.id)?.0);
        if codes::is_bare(&text)
            && self.store.history(&party.id, 3)?.iter().any(|earlier| codes::is_named_in(&earlier.message.text))
        {
            classification.intent = Intent::VerificationCode;
            return Ok((codes::mask_digits(&text).into_owned(), classification));
        }
        Ok((codes::mask(&text).into_owned(), classification))
    }

    /// The sender's turn that has not been attempted yet, or a new one.
    fn turn_for(&self, chat: &Chat, party: &Party, message: &Message) -> Result<Turn> {
        let mode = if message.withheld { Mode::ReadOnly } else { party.mode };
        let joinable = |turn: &Turn| {
            let same_kind = (turn.mode == Mode::ReadOnly) == (mode == Mode::ReadOnly);
            same_kind
                && turn.sender == message.sender
                && turn.request_id.is_none()
                && !turn.attempted
                && !turn.progress.sealed
        };
        if let Some(mut turn) = self.store.unsettled_in(chat.id)?.into_iter().filter(Turn::is_open).rfind(joinable) {
            if turn.waiting != Some(Wait::Takeover) || chat.takeover_until.is_some_and(|until| message.at < until) {
                return Ok(turn);
            }
            self.close(&mut turn, Outcome::LeftToOwner, Actor::Machine, json!({}))?;
        }
        self.store.begin_turn(chat, message.sender.as_deref(), mode, None, self.now())
    }

    fn take_own(&self, chat: &mut Chat, party: &Party, message: &Message) -> Result<()> {
        let attempt = self
            .store
            .unseen_attempts(chat.id)?
            .into_iter()
            .find(|attempt| !attempt.text.is_empty() && shows_as(&attempt.text, &message.text));
        let by_agent = attempt.is_some() || self.config.identity.has_signed(&message.text);
        // What we sent is known exactly; what was read back may have a wrong character.
        let text = attempt.as_ref().map_or(&message.text, |attempt| &attempt.text);
        let text = if by_agent { self.config.identity.unsigned(&codes::mask(text)) } else { text.clone() };
        let id = self.store.add_message(
            chat,
            &Message { text, ..message.clone() },
            if by_agent { Author::Agent } else { Author::Owner },
            None,
        )?;
        if let Some(attempt) = attempt {
            self.store.link_attempt(attempt.id, id)?;
            return self.store.put_in_turn(id, attempt.turn);
        }
        if by_agent && !message.history {
            self.stop_at_unrecorded_reply(chat, party, message)?;
        }
        // The owner is one of the team in a workflow's group, and their words do not suspend it.
        if by_agent || message.history || !message.kind.is_spoken() || self.config.workflow_of(&party.id).is_some() {
            return Ok(());
        }
        chat.takeover_until = chat.takeover_until.max(Some(message.at.min(self.now()) + party.limits.takeover));
        self.store.note_event(
            Some(chat.id),
            "takeover",
            Actor::Manual,
            json!({"message": id, "until": chat.takeover_until}),
            self.now(),
        )?;
        for mut turn in
            self.store.unsettled_in(chat.id)?.into_iter().filter(|turn| !turn.attempted && turn.request_id.is_none())
        {
            // A row can come late; the owner's older words answer nothing said since.
            if message.approximate
                || self.store.messages_of(turn.id)?.first().is_none_or(|first| first.message.at <= message.at)
            {
                self.close(&mut turn, Outcome::AnsweredByOwner, Actor::Manual, json!({"message": id}))?;
            }
        }
        Ok(())
    }

    /// A signed reply that the store knows nothing of, as after restoring a backup, may have answered
    /// what is still open.
    fn stop_at_unrecorded_reply(&self, chat: &Chat, party: &Party, message: &Message) -> Result<()> {
        if self.is_a_recent_reply(party, message, shows_as)? {
            return Ok(());
        }
        for mut turn in self.store.unsettled_in(chat.id)?.into_iter().filter(|turn| turn.is_open() && !turn.attempted) {
            self.block(&mut turn, Reason::Stale, "a signed reply that is not in this database has gone since")?;
        }
        Ok(())
    }

    pub fn revise(&self, chat: &Chat, party: &Party, revisions: &[Revision]) -> Result<()> {
        for revision in revisions {
            let Some(record) = self.store.message_by_key(chat.id, &revision.key)? else { continue };
            match &revision.text {
                Some(text) => {
                    let (text, classification) = self.clean_and_classify(party, text)?;
                    self.store.edit_message(record.id, &text, classification)?;
                }
                None => self.store.recall_message(record.id)?,
            }
            if let Some(mut turn) = record
                .turn
                .map(|turn| self.store.turn(turn))
                .transpose()?
                .filter(|turn| turn.is_open() && !turn.attempted)
            {
                self.outdate(
                    &mut turn,
                    if revision.text.is_some() { "a message was edited" } else { "a message was taken back" },
                )?;
            }
        }
        Ok(())
    }

    /// Drops the turn's draft, or dooms the one being written, because the conversation has moved on.
    pub fn outdate(&self, turn: &mut Turn, why: &str) -> Result<()> {
        if turn.progress.sealed {
            return Ok(());
        }
        turn.progress.revision += 1;
        if matches!(turn.state, State::Drafted | State::Gated) {
            self.drop_stale_draft(turn, why)
        } else {
            // An edit that waits to be tried again answers nothing said since.
            if turn.progress.by_owner {
                turn.progress.drop_draft();
            }
            self.store.save_progress(turn)
        }
    }

    pub fn drop_stale_draft(&self, turn: &mut Turn, why: &str) -> Result<()> {
        turn.progress.drop_draft();
        turn.progress.stale += 1;
        if turn.progress.stale >= MOST_STALE_DRAFTS {
            return self.block(turn, Reason::Stale, "three drafts in a row were overtaken by new messages");
        }
        let waiting = turn.waiting.filter(|wait| matches!(wait, Wait::Settle | Wait::Takeover));
        let until = turn.not_before;
        self.step(turn, Step::Redraft, Actor::Machine, json!({"stale": why}))?;
        (turn.waiting, turn.not_before) = (waiting, until.filter(|_| waiting.is_some()));
        self.store.save_progress(turn)
    }
}

/// A quote reads `name: text`.
fn mask_quote(quote: &str) -> String {
    let bare = quote.split_once([':', '：']).is_some_and(|(_, text)| codes::is_bare(text));
    if bare { codes::mask_digits(quote) } else { codes::mask_even_if_bare(quote) }.into_owned()
}
