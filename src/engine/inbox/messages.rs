//! What one message, edit or recall does to its chat and its turn.

use std::collections::HashSet;

use anyhow::Result;

use crate::domain::cause::{Blockage, Cause};
use crate::domain::exchange::Revision;
use crate::domain::history::{Author, Record};
use crate::domain::ids::{MessageId, TurnId};
use crate::domain::intent::{self, Classification, Intent, classify, is_a_transcript};
use crate::domain::ledger::{Entry, Grounds};
use crate::domain::lifecycle::{Actor, Outcome, Wait};
use crate::domain::media::Media;
use crate::domain::message::{Address, Kind, MAX_CHARACTERS, Message, Side};
use crate::domain::notice::ChatProblem;
use crate::domain::policy::{Mode, Party, without_mentions};
use crate::domain::question::{Matter, Question};
use crate::domain::send::shows_as;
use crate::domain::text::{letters, shorten};
use crate::domain::turn::{Turn, Writer};
use crate::domain::{codes, distress};
use crate::engine::alerts::{self, About};
use crate::engine::masking::{self, Masked};
use crate::engine::scope::Scope;
use crate::engine::{journal, media_files, memory, owed, questions, workflows};
use crate::store::Chat;

const STILL_IN_DISTRESS: jiff::SignedDuration = jiff::SignedDuration::from_hours(2);
/// How many of our replies are known again when they come back.
const RECENT_REPLIES: usize = 20;
/// How many messages later a yes may still answer our question.
const QUESTION_STANDS_FOR: usize = 20;
/// How many messages, and how much time, may lie between the halves of a sentence.
const SENTENCE_SPANS: usize = 4;
const PAUSE_IN_A_SENTENCE: jiff::SignedDuration = jiff::SignedDuration::from_mins(5);

pub fn note_if_unopened(turn: &mut Turn, message: MessageId, media: Media) {
    if let Media::Unopened(why) = media {
        turn.note(Actor::Unavailable, Entry::Unopened { message, why });
    }
}

/// One listed chat, while its news is stored.
pub struct Inbox<'a> {
    pub scope: &'a Scope<'a>,
    pub party: &'a Party,
    pub chat: Chat,
    /// The messages with a code that the anchor, which masks each text by itself, may still show.
    pub masked_keys: HashSet<String>,
}

impl<'a> Inbox<'a> {
    pub fn open(scope: &'a Scope<'a>, party: &'a Party, address: &Address) -> Result<Self> {
        Ok(Self { scope, party, chat: scope.store.chat(address)?, masked_keys: HashSet::new() })
    }

    pub fn take_problem(&mut self, problem: Option<(ChatProblem, String)>) -> Result<()> {
        self.chat.problem.clone_from(&problem);
        let Self { scope, party, chat, .. } = self;
        let Some((problem, why)) = problem else {
            return scope.record(Some(chat.id), Actor::Machine, &Entry::ReadableAgain { why: String::new() });
        };
        scope.record(Some(chat.id), Actor::Machine, &Entry::of_problem(problem, why.clone()))?;
        let cause = Cause::Chat { channel: chat.address.channel.clone(), problem, why };
        alerts::raise(scope, About::Party(&party.id), format!("{}:{}", chat.id, scope.now()), cause)
    }

    pub fn take_message(&mut self, written: &Message, marked_read: bool) -> Result<()> {
        let (scope, party) = (self.scope, self.party);
        if written.side == Side::Out {
            return self.take_own(written);
        }
        let (message, classification) = self.mask_and_classify(written)?;
        let message = &message;
        let id = scope.store.add_message(&self.chat, message, Author::Them, Some(classification))?;
        if message.history || !message.kind.is_spoken() || self.is_echo(written)? {
            return Ok(());
        }
        if workflows::take_report(scope, party, id)? {
            return Ok(());
        }
        if !workflows::weigh(scope, party, self.chat.id, id)?
            && !self.is_addressed(message)?
            && !self.may_be_for_us(message)?
        {
            return Ok(());
        }
        let mut turn = self.turn_for(message)?;
        scope.store.put_in_turn(id, turn.id)?;
        let Classification { intent, respect } = classification;
        turn.note(Actor::Machine, Entry::Received { message: id, kind: message.kind, intent, respect });
        if let Some(media) = media_files::keep(scope, &turn, id, message)? {
            scope.store.set_media(id, Some(media))?;
            note_if_unopened(&mut turn, id, media);
        }
        self.alert_if_urgent(&mut turn, id, message, classification);
        // "Anyone there?" from someone in distress is more of the same.
        let is_in_distress = |open: &Question| {
            open.matter == Matter::Distress
                && open.sender == turn.sender
                && message.at < open.asked_at + STILL_IN_DISTRESS
        };
        if scope.store.open_questions_in(self.chat.id)?.iter().any(is_in_distress) && !intent.is_urgent() {
            turn.alert("", Cause::Owed(Matter::Distress));
        }
        // What the agent is writing to them of its own accord may no longer fit.
        for mut other in scope.store.unsettled_from(self.chat.id, message.sender.as_deref())? {
            if other.progress.errand.is_some() && other.is_open() && !other.is_attempted() {
                journal::apply(scope, &mut other, |other| other.take_new_message(message))?;
            }
        }
        turn.progress.marked_read |= marked_read;
        turn.take_new_message(message)?;
        match self.chat.takeover_until.filter(|until| message.at < *until) {
            _ if !turn.is_open() => false,
            Some(until) => turn.wait(Wait::Takeover, Some(until)),
            None => turn.wait(Wait::Settle, Some(scope.now() + party.limits.settle)),
        };
        journal::commit(scope, &mut turn)
    }

    /// A self-chat hands our own reply back as incoming. A window never does, and there it is a friend's quote.
    fn is_echo(&self, message: &Message) -> Result<bool> {
        Ok(!message.approximate
            && self.scope.config.identity.has_signed(&message.text)
            && self
                .is_a_recent_reply(message, |sent, seen| letters(&codes::mask(sent)) == letters(&codes::mask(seen)))?)
    }

    pub fn is_addressed(&self, message: &Message) -> Result<bool> {
        let caption = message.part_of().map(|key| self.scope.store.message_by_key(self.chat.id, key)).transpose()?;
        Ok(self.party.is_addressed_by(&message.text)
            || caption.flatten().is_some_and(|caption| caption.turn.is_some())
            || workflows::bears_on_a_task(self.scope, self.party, self.chat.id, message)?)
    }

    /// Nobody can put a mention in a picture or a voice message, so in a group it goes by what came just before.
    fn may_be_for_us(&self, message: &Message) -> Result<bool> {
        let (scope, sender) = (self.scope, message.sender.as_deref());
        if message.attachment.is_none() && message.kind != Kind::Voice {
            return Ok(false);
        }
        Ok(scope.store.unsettled_from(self.chat.id, sender)?.iter().any(Turn::is_undecided)
            || message.kind == Kind::Voice
                && !is_a_transcript(message)
                && workflows::has_a_task_under_way(scope, self.party, self.chat.id, sender)?)
    }

    fn is_a_recent_reply(&self, message: &Message, same: fn(&str, &str) -> bool) -> Result<bool> {
        let replies = self.scope.store.replies_to(&self.party.id, RECENT_REPLIES)?;
        Ok(replies.iter().any(|attempt| same(&attempt.text, &message.text)))
    }

    /// The message as it may be stored, and whether it holds a code that only its neighbours name.
    fn mask(&mut self, written: &Message) -> Result<(Message, bool)> {
        let Masked { message, by_its_neighbours, earlier } = masking::mask(self.scope, self.party, written)?;
        let in_this_chat = earlier.iter().filter(|record| record.address == self.chat.address);
        let masked = in_this_chat.map(|record| &record.message).chain(by_its_neighbours.then_some(written));
        self.masked_keys.extend(masked.map(|old| old.key.clone()));
        earlier.iter().try_for_each(|record| self.outdate(record.turn, "a message held a verification code"))?;
        Ok((message, by_its_neighbours))
    }

    pub fn mask_and_classify(&mut self, written: &Message) -> Result<(Message, Classification)> {
        let relationship = self.scope.store.relationship(&self.party.id)?.0;
        let mut classification = classify(&without_mentions(&written.text, &self.party.mention), relationship);
        let (message, holds_a_code) = self.mask(written)?;
        if holds_a_code && !classification.intent.is_urgent() {
            classification.intent = Intent::VerificationCode;
        }
        if !classification.intent.is_urgent() && self.completes_distress(&message)? {
            classification.intent = Intent::Distress;
        }
        classification.intent = intent::of_medium(message.kind, &message.text, classification.intent);
        if classification.intent == Intent::Closing && !message.history && self.awaits_an_answer()? {
            classification.intent = Intent::Other;
        }
        Ok((message, classification))
    }

    /// People break a sentence over two messages, and the first may have had its reply by then.
    fn completes_distress(&self, message: &Message) -> Result<bool> {
        let history = self.scope.store.history(&self.party.id, SENTENCE_SPANS)?;
        let is_theirs = |old: &&Record| old.author == Author::Them && old.message.sender == message.sender;
        let earlier = history.iter().rfind(is_theirs).map(|old| &old.message);
        Ok(earlier.is_some_and(|earlier| {
            earlier.key != message.key
                && message.at.duration_since(earlier.at).abs() <= PAUSE_IN_A_SENTENCE
                && distress::is_completed_by(&earlier.text, &message.text)
        }))
    }

    /// Whether the last thing said on our side was a question that we sent.
    fn awaits_an_answer(&self) -> Result<bool> {
        let history = self.scope.store.history(&self.party.id, QUESTION_STANDS_FOR)?;
        let ours = history.iter().rfind(|record| record.message.side == Side::Out && record.message.kind == Kind::Text);
        Ok(ours.is_some_and(|ours| {
            (ours.author == Author::Agent || ours.turn.is_some()) && intent::awaits_an_answer(&ours.message.text)
        }))
    }

    /// The sender's turn that has not been attempted yet, or a new one.
    fn turn_for(&self, message: &Message) -> Result<Turn> {
        let Self { scope, party, chat, .. } = self;
        let (sender, mode) = (message.sender.as_deref(), if message.withheld { Mode::ReadOnly } else { party.mode });
        let theirs = scope.store.unsettled_from(chat.id, sender)?;
        if let Some(mut turn) = theirs.into_iter().rfind(|turn| turn.accepts(sender, mode)) {
            if turn.waits_for() != Some(Wait::Takeover) || chat.takeover_until.is_some_and(|until| message.at < until) {
                return Ok(turn);
            }
            journal::apply(scope, &mut turn, |turn| turn.close(Outcome::LeftToOwner, Actor::Machine, None))?;
        }
        scope.store.begin_turn(chat, sender, mode, None, scope.now())
    }

    fn take_own(&mut self, message: &Message) -> Result<()> {
        let Scope { store, config, .. } = self.scope;
        let mut unseen = store.unseen_attempts(self.chat.id)?.into_iter();
        let attempt = unseen.find(|attempt| !attempt.text.is_empty() && shows_as(&attempt.text, &message.text));
        let by_agent = attempt.is_some() || config.identity.has_signed(&message.text);
        // What we sent is known exactly; what was read back may have a wrong character.
        let text = attempt.as_ref().map_or(&message.text, |attempt| &attempt.text);
        let writer =
            attempt.as_ref().map(|attempt| store.turn(attempt.turn)).transpose()?.and_then(|turn| turn.writer());
        let (author, text) = match by_agent {
            true if writer == Some(Writer::Owner) => (Author::Owner, config.identity.unsigned(&codes::mask(text))),
            true => (Author::Agent, config.identity.unsigned(text)),
            false => (Author::Owner, text.clone()),
        };
        let (masked, _) = self.mask(&Message { text, ..message.clone() })?;
        let id = store.add_message(&self.chat, &masked, author, None)?;
        match attempt {
            Some(attempt) => store.link_attempt(attempt.id, id).and_then(|()| store.put_in_turn(id, attempt.turn)),
            None if message.history => Ok(()),
            None if by_agent => self.stop_at_unrecorded_reply(message),
            None if !message.kind.is_spoken() || workflows::take_ruling(self.scope, self.party, self.chat.id, id)? => {
                Ok(())
            }
            // The owner is one of the team in a workflow's group, and their words do not suspend it.
            None if self.party.group && config.workflow_of(&self.party.id).is_some() => {
                questions::take_owners_message(self.scope, self.chat.id, (!message.approximate).then_some(message.at))
            }
            None => self.step_back(message, id),
        }
    }

    /// The owner has written in the chat.
    fn step_back(&mut self, message: &Message, id: MessageId) -> Result<()> {
        let Self { scope, party, chat, .. } = self;
        chat.takeover_until = chat.takeover_until.max(Some(message.at.min(scope.now()) + party.limits.takeover));
        scope.record(Some(chat.id), Actor::Manual, &Entry::Takeover { message: id, until: chat.takeover_until })?;
        memory::plan_catch_up(scope, party, chat)?;
        for mut turn in scope.store.unsettled_in(chat.id)? {
            // A row can come late; the owner's older words answer nothing said since.
            let came_first = |first: &Record| message.approximate || first.message.at <= message.at;
            if !turn.is_attempted()
                && (turn.request_id.is_none()
                    || turn.progress.errand.is_some() && (message.approximate || turn.created_at <= message.at))
                && scope.store.messages_of(turn.id)?.first().is_none_or(came_first)
            {
                memory::keep_facts(scope, &mut turn)?;
                turn.close(Outcome::AnsweredByOwner, Actor::Manual, Some(Grounds::Message(id)))?;
                journal::commit(scope, &mut turn)?;
            }
        }
        questions::take_owners_message(scope, chat.id, (!message.approximate).then_some(message.at))
    }

    /// A signed reply that the store knows nothing of, as after restoring a backup, may have answered
    /// what is still open.
    fn stop_at_unrecorded_reply(&self, message: &Message) -> Result<()> {
        if self.is_a_recent_reply(message, shows_as)? {
            return Ok(());
        }
        for mut turn in self.scope.store.unsettled_in(self.chat.id)? {
            if turn.is_open() && !turn.is_attempted() {
                journal::apply(self.scope, &mut turn, |turn| turn.block(Blockage::UnrecordedReply))?;
            }
        }
        Ok(())
    }

    pub fn revise(&mut self, revisions: &[Revision]) -> Result<()> {
        for Revision { key, text } in revisions {
            let whole = self.scope.store.message_by_key(self.chat.id, key)?;
            let parts = if text.is_none() { self.scope.store.parts_of(self.chat.id, key)? } else { Vec::new() };
            match (whole, text) {
                (None, _) if parts.is_empty() => continue,
                // With no words left, a caption is taken back, and what came with it stays.
                (Some(record), Some(text)) if !text.is_empty() || record.message.kind != Kind::Text => {
                    self.take_edit(record, text)?
                }
                (whole, _) => whole.iter().chain(&parts).try_for_each(|record| self.take_recall(record))?,
            }
            self.scope.store.drop_excerpt(&self.party.id)?;
        }
        Ok(())
    }

    fn take_edit(&mut self, record: Record, text: &str) -> Result<()> {
        let edited = Message { text: shorten(text, MAX_CHARACTERS), ..record.message.clone() };
        let (message, classification) = self.mask_and_classify(&edited)?;
        // A channel may tell of one edit or recall many times, and only the first outdates a draft.
        if !is_a_transcript(&message) && message.text == record.message.text {
            return Ok(());
        }
        self.scope.store.edit_message(record.id, &message.text, classification)?;
        if is_a_transcript(&message) {
            self.scope.store.set_medium(record.id, &Message { doubtful: true, ..message.clone() })?;
            self.scope.store.set_media(record.id, None)?;
        }
        self.outdate(record.turn, "a message was edited")?;
        if record.author == Author::Them {
            workflows::weigh(self.scope, self.party, self.chat.id, record.id)?;
        }
        // Its turn may have closed, and the new words are urgent all the same.
        let Some(turn) = record.turn.filter(|_| record.author == Author::Them) else { return Ok(()) };
        let mut turn = self.scope.store.turn(turn)?;
        self.alert_if_urgent(&mut turn, record.id, &message, classification);
        journal::commit(self.scope, &mut turn)
    }

    fn take_recall(&self, record: &Record) -> Result<()> {
        if record.recalled {
            return Ok(());
        }
        self.scope.store.recall_message(record.id)?;
        // On a channel with exact rows, the owner's message is taken back only when it has failed.
        if record.author == Author::Owner && record.message.route.is_some() && record.message.part_of().is_none() {
            alerts::raise(self.scope, About::Party(&self.party.id), record.id, Cause::OwnMessageFailed)?;
        }
        self.outdate(record.turn, "a message was taken back")
    }

    pub fn alert_if_urgent(&self, turn: &mut Turn, id: MessageId, message: &Message, classification: Classification) {
        let intent = classification.intent;
        if workflows::intent_of(self.scope, self.party, message, Some(classification)).is_urgent() {
            turn.alert(intent, owed::cause_of_urgent(id, intent));
        }
    }

    fn outdate(&self, turn: Option<TurnId>, why: &'static str) -> Result<()> {
        let turn = turn.map(|turn| self.scope.store.turn(turn)).transpose()?;
        match turn.filter(|turn| turn.is_open() && !turn.is_attempted()) {
            Some(mut turn) => journal::apply(self.scope, &mut turn, |turn| turn.outdate(why)),
            None => Ok(()),
        }
    }
}
