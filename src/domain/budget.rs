//! Keeping a request within its size. The owner's budget is in characters of text, and the request as a whole is
//! counted as it is sent: in characters of JSON.

use std::collections::{HashMap, VecDeque};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::{Abridged, Context, Entry};
use super::ids::MessageId;
use super::memory::LONGEST_SUMMARY;
use super::redact::{self, map_text};

pub const USUAL_BUDGET: usize = 8000;
/// So many of the latest messages are always given, however short they must be cut.
pub const ALWAYS_IN_HISTORY: usize = 6;
/// So many go before any that is recalled, while they take no more than half of the budget.
const FIRST_IN_HISTORY: usize = 12;
/// In `history` and `recalled` together. A larger budget allows more, in proportion.
const USUAL_MESSAGES: usize = 50;
const MOST_MESSAGES: usize = 300;
/// A whole request may be this many times the budget.
const BUDGETS_IN_A_REQUEST: usize = 3;
/// However little history the owner allows, a long message and its notes fit.
const SMALLEST_REQUEST: usize = 12_000;
/// New messages are cut to the first of these lengths at which all of them fit.
const NEW_MESSAGE_LENGTHS: [usize; 5] = [4000, 2000, 1000, 500, 250];
const LONGEST_OLD_TEXT: usize = 600;
const LONGEST_READING: usize = 300;
const LONGEST_SENDER: usize = 100;
/// Of the excerpt that may follow a written summary.
const LONGEST_EXCERPT: usize = 500;

/// How many messages `history` and `recalled` may have between them.
pub fn most_messages(budget: usize) -> usize {
    (budget / (USUAL_BUDGET / USUAL_MESSAGES)).clamp(USUAL_MESSAGES, MOST_MESSAGES)
}

/// What is left for older messages.
#[derive(Clone, Copy)]
struct Room {
    text: usize,
    json: usize,
    messages: usize,
}

impl Room {
    /// What is left after `entry`, if it fits.
    fn after(self, entry: &Entry) -> Option<Self> {
        let texts = [&entry.text].into_iter().chain(&entry.quote).chain(&entry.picture_text);
        let text = texts.flat_map(|text| text.chars()).count();
        Some(Self {
            messages: self.messages.checked_sub(1)?,
            text: self.text.checked_sub(text)?,
            json: self.json.checked_sub(size(entry) + 1)?,
        })
    }
}

impl Context {
    /// `unlisted` new messages, the oldest, were left out before. `by_merit` is the order in which those in `recalled`
    /// get room. Some of them may be in `history` too, and end up in one or the other.
    pub fn fit(&mut self, budget: usize, unlisted: usize, by_merit: &[MessageId]) -> serde_json::Result<()> {
        let whole = budget.saturating_mul(BUDGETS_IN_A_REQUEST).max(SMALLEST_REQUEST);
        self.fit_new_messages(whole / 2, unlisted)?;
        self.summary = cut(&self.summary, LONGEST_SUMMARY + LONGEST_EXCERPT);
        self.redraft.iter_mut().for_each(|redraft| redraft.draft = cut(&redraft.draft, LONGEST_OLD_TEXT));
        let (mut tasks, relations) = (std::mem::take(&mut self.tasks), std::mem::take(&mut self.relations));
        let (examples, reading) =
            (std::mem::take(&mut self.examples), cut_all(&self.last_reading.take(), LONGEST_READING)?);
        let (facts, mut history) = (std::mem::take(&mut self.facts), std::mem::take(&mut self.history));
        let recalled = std::mem::take(&mut self.recalled);
        let room = |context: &Self, most: usize| whole.saturating_sub(size(context)).min(most);
        let latest = history.split_off(history.len().saturating_sub(ALWAYS_IN_HISTORY));
        let (latest, text_left) = all_within(&latest, budget, room(self, whole / 4));
        self.history = latest;
        // The latest task comes first.
        tasks.reverse();
        self.tasks = latest_within(tasks, room(self, whole / 4))?;
        self.tasks.reverse();
        self.relations = latest_within(relations, room(self, whole / 8))?;
        self.facts = latest_within(facts, room(self, whole / 4))?;
        self.last_reading = latest_within(Vec::from_iter(reading), room(self, whole / 6))?.pop();
        self.examples = latest_within(examples, room(self, whole / 8))?;
        let messages = most_messages(budget) - self.history.len();
        self.fit_older(
            history,
            recalled,
            by_merit,
            budget,
            Room { text: text_left, json: room(self, whole), messages },
        );
        Ok(())
    }

    /// `history` grows backwards without a gap: a little first, and then into what `recalled` has left.
    fn fit_older(
        &mut self,
        mut earlier: Vec<Entry>,
        mut found: Vec<Entry>,
        by_merit: &[MessageId],
        budget: usize,
        mut room: Room,
    ) {
        let mut history = VecDeque::from(std::mem::take(&mut self.history));
        while history.len() < FIRST_IN_HISTORY
            && let Some(entry) = earlier.last().map(shorten_old)
            && let Some(left) = room.after(&entry).filter(|left| left.text >= budget / 2)
        {
            room = left;
            earlier.pop();
            history.push_front(entry);
        }
        found.retain(|entry| history.iter().all(|given| given.id != entry.id));
        let mut chosen = HashMap::new();
        for entry in by_merit.iter().filter_map(|id| found.iter().find(|entry| entry.id == *id)).map(shorten_old) {
            if let Some(left) = room.after(&entry) {
                room = left;
                chosen.insert(entry.id, entry);
            }
        }
        for entry in earlier.iter().rev().take((most_messages(budget) * 3 / 5).saturating_sub(history.len())) {
            let paid_for = chosen.remove(&entry.id).map(|entry| (room, entry));
            let paying = || Some(shorten_old(entry)).and_then(|entry| Some((room.after(&entry)?, entry)));
            let Some((left, entry)) = paid_for.or_else(paying) else { break };
            room = left;
            history.push_front(entry);
        }
        self.history = history.into();
        self.recalled = found.iter().filter_map(|entry| chosen.remove(&entry.id)).collect();
    }

    fn fit_new_messages(&mut self, room: usize, unlisted: usize) -> serde_json::Result<()> {
        let mut shown: Vec<Entry> = Vec::new();
        for longest in NEW_MESSAGE_LENGTHS {
            shown = self.new_messages.iter().map(|entry| cut_all(entry, longest)).collect::<Result<_, _>>()?;
            if size(&shown) <= room {
                break;
            }
        }
        let kept = latest_within_uncut(&shown, room).max(1).min(shown.len());
        let dropped = shown.len() - kept;
        shown.drain(..dropped);
        let whole = self.new_messages.iter().skip(dropped);
        let cut = whole.zip(&shown).filter(|(whole, shown)| whole.text != shown.text).count();
        let omitted = unlisted + dropped;
        self.abridged = (omitted + cut > 0).then_some(Abridged { omitted, cut });
        self.new_messages = shown;
        Ok(())
    }
}

/// All of `entries`, cut as little as lets them fit, and how much of `text` is then left. Where not even a character of
/// each fits, as with a budget of 0, there are none.
fn all_within(entries: &[Entry], text: usize, json: usize) -> (Vec<Entry>, usize) {
    let attempt = |longest: usize| {
        let cut: Vec<Entry> = entries.iter().map(|entry| cut_entry(entry, longest)).collect();
        let left = cut.iter().try_fold(Room { text, json, messages: entries.len() }, Room::after)?;
        Some((cut, left.text))
    };
    let mut lengths = std::iter::successors(Some(LONGEST_OLD_TEXT), |length| (*length > 1).then(|| length * 4 / 5));
    lengths.find_map(attempt).unwrap_or_default()
}

/// A message that is not being answered, as long as an agent is given it.
pub fn shorten_old(entry: &Entry) -> Entry {
    cut_entry(entry, LONGEST_OLD_TEXT)
}

fn cut_entry(entry: &Entry, longest: usize) -> Entry {
    let (quote, sender) = (entry.quote.as_deref(), entry.sender.as_deref());
    Entry {
        text: cut(&entry.text, longest),
        quote: quote.map(|quote| cut(quote, longest)),
        picture_text: entry.picture_text.as_deref().map(|text| cut(text, longest)),
        sender: sender.map(|sender| cut(sender, LONGEST_SENDER)),
        ..entry.clone()
    }
}

/// The last of `items` that fit in `room` as a list, with their texts cut short.
fn latest_within<T: Serialize + DeserializeOwned>(items: Vec<T>, room: usize) -> serde_json::Result<Vec<T>> {
    let (mut kept, mut used) = (Vec::new(), 1);
    for item in items.iter().rev() {
        let item = cut_all(item, LONGEST_OLD_TEXT)?;
        used += size(&item) + 1;
        if used > room {
            break;
        }
        kept.push(item);
    }
    kept.reverse();
    Ok(kept)
}

/// How many of the last entries fit in `room` as they are.
fn latest_within_uncut(entries: &[Entry], room: usize) -> usize {
    let totals = entries.iter().rev().scan(1, |used, entry| {
        *used += size(entry) + 1;
        Some(*used)
    });
    totals.take_while(|used| *used <= room).count()
}

fn size(part: &impl Serialize) -> usize {
    serde_json::to_string(part).map_or(0, |json| json.chars().count())
}

fn cut_all<T: Serialize + DeserializeOwned>(item: &T, longest: usize) -> serde_json::Result<T> {
    map_text(item, |text| cut(text, longest))
}

/// It does not end inside a private number or address, since redaction would not know the half that is left.
pub fn cut(text: &str, longest: usize) -> String {
    let start: String = text.chars().take(longest).collect();
    if text.strip_prefix(&start).is_none_or(|rest| rest.is_empty() || rest == "…") {
        return text.to_owned();
    }
    let around: String = text.chars().take(longest + redact::REACH).collect();
    let split = redact::find(&around).into_iter().find(|(range, _)| range.contains(&start.len()));
    format!("{}…", split.and_then(|(range, _)| start.get(..range.start)).unwrap_or(&start).trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::context::Redraft;
    use crate::domain::context::tests::context;
    use crate::domain::ids::FactId;
    use crate::domain::memory::Fact;

    #[test]
    fn any_request_fits_and_accounts_for_every_new_message() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..12 {
            let mut context = context();
            let (sample, counts) = (context.new_messages[0].clone(), [(); 3].map(|()| random.usize(1..70)));
            let mut text = || ["好", "\"", "a\n"][random.usize(..3)].repeat([1, 30, 5000][random.usize(..3)]);
            let mut entry =
                |id| Entry { id: MessageId(id as i64), text: text(), quote: Some(text()), ..sample.clone() };
            context.new_messages = (0..counts[0]).map(&mut entry).collect();
            context.history = (100..100 + counts[1]).map(&mut entry).collect();
            context.recalled = (80..130).map(&mut entry).collect();
            let by_merit: Vec<MessageId> = (80..130).map(MessageId).collect();
            let fact = |_| Fact { id: FactId(1), topic: Some(text()), text: text(), message: None, disputed: false };
            context.facts = (0..counts[2]).map(fact).collect();
            (context.summary, context.redraft) = (text(), Some(Redraft { draft: text(), reasons: Vec::new() }));
            context.fit(USUAL_BUDGET, 0, &by_merit).unwrap();
            let older = || context.history.iter().chain(&context.recalled);
            assert!(size(&context) <= 24_000 && context.history.len() >= counts[1].min(ALWAYS_IN_HISTORY));
            assert!(older().map(|entry| entry.text.chars().count()).sum::<usize>() <= USUAL_BUDGET);
            assert_eq!(older().map(|entry| entry.id).collect::<std::collections::HashSet<_>>().len(), older().count());
            assert_eq!(context.new_messages.len() + context.abridged.map_or(0, |left| left.omitted), counts[0]);
            assert_eq!(context.new_messages.last().unwrap().id.0 as usize, counts[0] - 1);
        }
    }

    #[test]
    fn a_cut_leaves_no_half_of_a_number() {
        assert_eq!([cut("号码 139 1234 5678", 14), cut("号码 139", 6)], ["号码…", "号码 139"]);
        assert_eq!([cut("号码一三九一二三四五六七八", 9), cut("给 lin@example.com", 12)], ["号码…", "给…"]);
        assert_eq!(cut("13912345678 13812345678", 18), "13912345678…");
    }
}
