//! Has the client transcribe new voice messages, and waits until their words stand still.

use std::time::Duration;

use super::collect::{Collected, collect};
use super::driver::Driver;
use super::menu::{self, Action, Outcome};
use super::reach;
use super::screen::{Item, Position, Screen};
use super::stop::{Result, Stop};
use crate::channel::Listed;
use crate::domain::anchor::Anchor;
use crate::domain::message::{Address, Kind, Side};
use crate::domain::signature::looks_signed;

/// In one reading of a chat. The newest are asked for.
const MOST_REQUESTS: usize = 12;
/// For the first words after a request, and without one, in case the client transcribes by itself.
const FIRST_WORDS: Duration = Duration::from_secs(8);
const UNASKED_WORDS: Duration = Duration::from_secs(2);
/// Words come in spurts. They are taken to be all after this long, or the longer time if they stop in mid-sentence.
const STILL: Duration = Duration::from_millis(1500);
const STILL_IN_MID_SENTENCE: Duration = Duration::from_secs(4);
/// For all of a chat's transcripts together.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const CHECK: Duration = Duration::from_millis(250);
/// A bubble can slip away under the pointer as another's transcript grows, and a click can be swallowed.
const ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Request {
    Wanted,
    Made,
    /// It is not needed, or cannot be made.
    None,
}

/// A voice message whose transcript is waited for.
struct Awaited {
    /// Among the items that were collected at first, and among those of the latest reading.
    index: usize,
    latest_index: usize,
    /// As it was seen last.
    item: Item,
    seen_at: Duration,
    changed_at: Duration,
    request: Request,
}

impl Awaited {
    fn is_settled(&self) -> bool {
        let patience = match self.item.transcript() {
            Some(words) if ends_a_sentence(words) => STILL,
            Some(_) => STILL_IN_MID_SENTENCE,
            // The notice may be that of an earlier try.
            None if self.item.not_transcribed => STILL,
            None if self.request == Request::Made => FIRST_WORDS,
            None => UNASKED_WORDS,
        };
        self.seen_at >= self.changed_at + patience
    }

    fn is_to_be_asked_for(&self) -> bool {
        self.request == Request::Wanted && self.item.transcript().is_none()
    }

    fn see(&mut self, item: Item, now: Duration) {
        if (item.transcript(), item.not_transcribed) != (self.item.transcript(), self.item.not_transcribed) {
            self.changed_at = now;
        }
        (self.item, self.seen_at) = (item, now);
    }
}

fn ends_a_sentence(words: &str) -> bool {
    words.ends_with(['。', '？', '！', '.', '?', '!'])
}

/// Gives the items at `indices` their transcripts, as far as they have come even after an error.
pub fn obtain(
    driver: &mut Driver,
    chat: &Listed,
    anchor: Option<&Anchor>,
    collected: &mut Collected,
    indices: &[usize],
) -> Result<()> {
    if indices.is_empty() {
        return Ok(());
    }
    let (items, now) = (&collected.transcript.items, driver.clock.elapsed());
    let wanted = worth_asking_for(chat, items, indices);
    let awaited = |&index: &usize| {
        let request = if wanted.contains(&index) { Request::Wanted } else { Request::None };
        Awaited { index, latest_index: index, item: items[index].clone(), seen_at: now, changed_at: now, request }
    };
    let voices = indices.iter().map(awaited).collect();
    let mut vigil = Vigil { address: &chat.address, anchor, collected, latest: None, voices };
    let outcome = vigil.keep(driver);
    let voices = vigil.voices;
    for voice in voices {
        let may_go_on = voice.item.transcript().is_some_and(|words| !voice.is_settled() || !ends_a_sentence(words));
        let item = &mut collected.transcript.items[voice.index];
        item.detail = voice.item.detail;
        if may_go_on {
            mark_as_cut(item);
        }
    }
    outcome
}

/// For words that were not seen to end. Half a sentence can mean its opposite, so the agent must see that there may be more.
pub fn mark_as_cut(voice: &mut Item) {
    if voice.transcript().is_some() {
        voice.detail.iter_mut().for_each(|detail| detail.push('…'));
    }
}

fn worth_asking_for(chat: &Listed, items: &[Item], indices: &[usize]) -> Vec<usize> {
    let is_the_owners = |item: &Item| item.side == Position::Out && !item.text.as_deref().is_some_and(looks_signed);
    let answered = items.iter().rposition(is_the_owners).unwrap_or(0);
    // In a group only typed words address the agent, and most voice messages follow none.
    let may_be_for_us = |index: usize| {
        let is_their_text = |item: &Item| item.kind == Kind::Text && item.sender == items[index].sender;
        !chat.address.group || chat.has_tasks || items[..index].iter().any(is_their_text)
    };
    let is_wanted = |index: &usize| chat.may_transcribe && *index >= answered && may_be_for_us(*index);
    indices.iter().copied().rev().filter(is_wanted).take(MOST_REQUESTS).collect()
}

/// The wait for one chat's transcripts.
struct Vigil<'a> {
    address: &'a Address,
    anchor: Option<&'a Anchor>,
    collected: &'a Collected,
    latest: Option<Collected>,
    voices: Vec<Awaited>,
}

impl Vigil<'_> {
    fn keep(&mut self, driver: &mut Driver) -> Result<()> {
        let mut deadline = None;
        for _ in 0..ROUNDS {
            let asking = self.ask(driver);
            let deadline = *deadline.get_or_insert(driver.clock.elapsed() + LONGEST_WAIT);
            self.wait(driver, deadline)?;
            // A request that could not be made does not matter if the words came anyway.
            if !self.voices.iter().any(Awaited::is_to_be_asked_for) {
                break;
            }
            asking?;
            if driver.clock.elapsed() >= deadline {
                break;
            }
        }
        Ok(())
    }

    fn ask(&mut self, driver: &mut Driver) -> Result<()> {
        let wanted = self.voices.iter().filter(|voice| voice.is_to_be_asked_for());
        let wanted: Vec<usize> = wanted.map(|voice| voice.latest_index).collect();
        let (reading, voices) = (self.latest.as_ref().unwrap_or(self.collected), &mut self.voices);
        reach::each(driver, self.address, reading, &wanted, |driver, index, find| {
            let is_bare = |item: &Item| item.kind == Kind::Voice && item.transcript().is_none();
            let still_bare = |screen: &Screen| {
                find(screen)
                    .filter(|place| screen.messages.iter().any(|item| item.rect.overlaps(*place) && is_bare(item)))
            };
            let outcome = menu::choose(driver, Action::Transcribe, still_bare)?;
            for voice in voices.iter_mut().filter(|voice| voice.latest_index == index) {
                match outcome {
                    Outcome::Chosen => (voice.request, voice.changed_at) = (Request::Made, driver.clock.elapsed()),
                    Outcome::NotTried => voice.request = Request::None,
                    Outcome::Gone | Outcome::NoMenu | Outcome::NoEntry => {}
                }
            }
            Ok(())
        })
    }

    /// A transcript moves all above it, so the chat is read anew each time, back to what precedes the first of them.
    fn wait(&mut self, driver: &mut Driver, deadline: Duration) -> Result<()> {
        let (indices, entries) = self.collected.transcript.entries();
        let first = indices.partition_point(|index| self.voices.iter().all(|voice| *index < voice.index));
        let mut preceding = self.anchor.cloned().unwrap_or_else(|| Anchor::new(self.collected.transcript.at_top));
        entries[self.collected.next..first].iter().for_each(|entry| preceding.push(entry.clone()));
        let incoming = entries[first..].iter().filter(|entry| entry.side == Side::In).count();

        while !self.voices.iter().all(Awaited::is_settled) && driver.clock.elapsed() < deadline {
            driver.wait(CHECK)?;
            let again = match collect(driver, self.address, Some(&preceding), incoming) {
                // Pages do not fit together while one of them grows.
                Err(Stop::Unread(..)) => continue,
                // The chat has just been aligned, so this is no problem of its own.
                Err(Stop::Doubt(_, why)) => return Err(Stop::disturbed(why)),
                again => again?,
            };
            let now_at = again.transcript.entries().0.split_off(again.next);
            for (index, latest_index) in indices[first..].iter().zip(now_at) {
                let Some(voice) = self.voices.iter_mut().find(|voice| voice.index == *index) else { continue };
                let item = &again.transcript.items[latest_index];
                let length = |item: &Item| item.lines.first().map(|line| line.text.clone());
                if item.kind != Kind::Voice || length(item) != length(&voice.item) {
                    return Err(Stop::disturbed("a voice message changed while its transcript was awaited"));
                }
                voice.latest_index = latest_index;
                voice.see(item.clone(), driver.clock.elapsed());
            }
            self.latest = Some(again);
        }
        Ok(())
    }
}
