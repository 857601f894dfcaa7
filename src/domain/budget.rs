//! Keeping a request within its size. Every part is counted as it is sent: in characters of JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::{Abridged, Context, Entry};
use super::memory::LONGEST_SUMMARY;
use super::redact::{self, map_text};

/// A whole request may be this many times the history's budget.
const BUDGETS_IN_A_REQUEST: usize = 4;
/// However little history the owner allows, a long message and its notes fit.
const SMALLEST_REQUEST: usize = 12_000;
/// New messages are cut to the first of these lengths at which all of them fit.
const NEW_MESSAGE_LENGTHS: [usize; 5] = [4000, 2000, 1000, 500, 250];
const LONGEST_PRIVATE_VALUE: usize = 200;
const LONGEST_OLD_TEXT: usize = 600;
const LONGEST_READING: usize = 300;

impl Context {
    /// `unlisted` new messages, the oldest, were left out before.
    pub fn fit(&mut self, budget: usize, unlisted: usize) -> serde_json::Result<()> {
        let whole = budget.saturating_mul(BUDGETS_IN_A_REQUEST).max(SMALLEST_REQUEST);
        self.fit_new_messages(whole / 2, unlisted)?;
        self.summary = cut(&self.summary, LONGEST_SUMMARY);
        self.redraft.iter_mut().for_each(|redraft| redraft.draft = cut(&redraft.draft, LONGEST_OLD_TEXT));
        let (mut tasks, relations) = (std::mem::take(&mut self.tasks), std::mem::take(&mut self.relations));
        let (facts, history) = (std::mem::take(&mut self.facts), std::mem::take(&mut self.history));
        let (examples, reading) =
            (std::mem::take(&mut self.examples), cut_all(&self.last_reading.take(), LONGEST_READING)?);
        let room = |context: &Self, most: usize| whole.saturating_sub(size(context)).min(most);
        // The latest task comes first.
        tasks.reverse();
        self.tasks = latest_within(tasks, room(self, whole / 4))?;
        self.tasks.reverse();
        self.relations = latest_within(relations, room(self, whole / 8))?;
        self.facts = latest_within(facts, room(self, whole / 4))?;
        self.last_reading = latest_within(Vec::from_iter(reading), room(self, whole / 6))?.pop();
        self.examples = latest_within(examples, room(self, whole / 8))?;
        self.history = latest_within(history, room(self, budget))?;
        Ok(())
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

/// The last of `items` that fit in `room` as a list, with their texts cut short.
pub fn latest_within<T: Serialize + DeserializeOwned>(items: Vec<T>, room: usize) -> serde_json::Result<Vec<T>> {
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
fn cut(text: &str, longest: usize) -> String {
    let start: String = text.chars().take(longest).collect();
    if text.strip_prefix(&start).is_none_or(|rest| rest.is_empty() || rest == "…") {
        return text.to_owned();
    }
    let around: String = text.chars().take(longest + LONGEST_PRIVATE_VALUE).collect();
    let split = redact::find(&around).into_iter().find(|(range, _)| range.contains(&start.len()));
    format!("{}…", split.and_then(|(range, _)| start.get(..range.start)).unwrap_or(&start).trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::context::Redraft;
    use crate::domain::context::tests::context;
    use crate::domain::ids::{FactId, MessageId};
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
            context.history = (0..counts[1]).map(&mut entry).collect();
            let fact = |_| Fact { id: FactId(1), topic: Some(text()), text: text(), message: None, disputed: false };
            context.facts = (0..counts[2]).map(fact).collect();
            (context.summary, context.redraft) = (text(), Some(Redraft { draft: text(), reasons: Vec::new() }));
            context.fit(6000, 0).unwrap();
            assert!(size(&context) <= 24_000 && size(&context.history) <= 6000);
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
