//! The anchor: the last bubbles that we recorded in a chat. Whatever follows it on screen is new.

use serde::{Deserialize, Serialize};

use super::message::{Kind, Side};
use super::signature::looks_signed;
use super::text::{digest, same_reading};

const LENGTH: usize = 24;
/// A run that repeats a few messages over and over is kept whole, with what precedes it, up to this.
const LONGEST: usize = 200;
const LONGEST_PERIOD: usize = LENGTH / 2;
/// The least evidence that a match is neither chance nor a stranger's imitation.
const ENOUGH: usize = 3;
/// The least evidence that a match is not the same few things said once more.
const UNREPEATED: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub side: Side,
    /// `Notice` is the line that a recalled message leaves.
    pub kind: Kind,
    pub text: String,
    /// The stored message's key; empty for what is only seen.
    pub key: String,
    /// Stands in for `text` once that has been erased.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<u16>,
}

impl Entry {
    pub fn seen(side: Side, kind: Kind, text: String) -> Self {
        Self { side, kind, text, key: String::new(), digest: None }
    }

    fn is_recall(&self) -> bool {
        self.kind == Kind::Notice
    }

    fn is_signed(&self) -> bool {
        self.side == Side::Out && looks_signed(&self.text)
    }

    pub fn shows_as(&self, seen: &Self) -> bool {
        match (self.kind, seen.kind) {
            _ if self.side != seen.side => false,
            (_, Kind::Notice) => true,
            (Kind::Notice, _) => false,
            (Kind::Text, Kind::Text) => {
                self.digest.map_or_else(|| same_reading(&self.text, &seen.text), |known| known == digest(&seen.text))
            }
            (Kind::Text, _) | (_, Kind::Text) => false,
            // A picture still loading can pass for a sticker or a card.
            _ => true,
        }
    }

    /// Nobody else can put a bubble on our side, and a long text is hard to guess.
    fn weight(&self) -> usize {
        match self.side {
            _ if self.is_recall() => 0,
            Side::Out if self.text.chars().count() >= 16 => 3,
            Side::Out => 2,
            Side::In => 1,
        }
    }

    /// A signed reply bears its time, while one picture or voice message passes for any other. What was said `before`
    /// is likely to be said again.
    fn rarity(&self, before: &[Self]) -> usize {
        match self.kind {
            _ if self.is_signed() => UNREPEATED,
            Kind::Text if !before.contains(self) => 2,
            _ => 1,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Anchor {
    entries: Vec<Entry>,
    /// The first entry is the first message of the chat.
    from_start: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Alignment {
    /// The visible entries from `next` on are new. `recalled` has the keys of stored ones now gone.
    Found {
        next: usize,
        recalled: Vec<String>,
    },
    /// Earlier messages are needed to tell.
    NeedMore,
    Ambiguous,
    Mismatch,
}

impl Anchor {
    pub fn new(from_start: bool) -> Self {
        Self { entries: Vec::new(), from_start }
    }

    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        let repeats = |rest: &[Entry]| {
            (1..=LONGEST_PERIOD).any(|period| rest.iter().zip(&rest[period..]).all(|(one, next)| one.shows_as(next)))
        };
        while self.entries.len() > LONGEST || self.entries.len() > LENGTH && !repeats(&self.entries[1..]) {
            self.entries.remove(0);
            self.from_start = false;
        }
    }

    pub fn mark_recalled(&mut self, keys: &[String]) {
        for entry in self.entries.iter_mut().filter(|entry| keys.contains(&entry.key)) {
            *entry = Entry::seen(entry.side, Kind::Notice, String::new());
        }
    }

    /// Erases the texts whose keys `erase` picks, keeping enough to align by.
    pub fn seal(&mut self, erase: impl Fn(&str) -> bool) {
        for entry in self.entries.iter_mut().filter(|entry| entry.digest.is_none() && erase(&entry.key)) {
            entry.digest = Some(digest(&std::mem::take(&mut entry.text)));
        }
    }

    /// The anchor as it would be without its last `count` entries, and those.
    pub fn split_last(&self, count: usize) -> Option<(Self, &[Entry])> {
        let (kept, last) = self.entries.split_at(self.entries.len().checked_sub(count)?);
        Some((Self { entries: kept.to_vec(), from_start: self.from_start }, last))
    }

    /// Whether the last of `visible` could be the last that was recorded.
    pub fn could_end(&self, visible: &[Entry]) -> bool {
        self.entries.iter().rev().zip(visible.iter().rev()).all(|(stored, seen)| stored.shows_as(seen))
    }

    /// Whether the match before `next` is so short that it may be new messages which repeat the last recorded
    /// ones. Earlier messages would tell. A reply is sent only where nothing follows the anchor, so it shows the place.
    pub fn may_be_repeated(&self, visible: &[Entry], next: usize) -> bool {
        let (matched, new) = visible.split_at(next);
        new.first().is_some_and(|first| !first.is_signed())
            && matched.len() < self.entries.len()
            && (0..next).map(|index| matched[index].rarity(&matched[..index])).sum::<usize>() < UNREPEATED
    }

    /// Finds the one place in `visible` where the anchor ends. `at_top` says that nothing
    /// precedes `visible` in the chat.
    pub fn align(&self, visible: &[Entry], at_top: bool) -> Alignment {
        let pairs = |next: usize| self.entries.iter().rev().zip(visible[..next].iter().rev());
        let mut ends: Vec<usize> = (1..=visible.len()).filter(|next| self.could_end(&visible[..*next])).collect();
        if self.entries.is_empty() {
            return if at_top { Alignment::Found { next: 0, recalled: Vec::new() } } else { Alignment::NeedMore };
        }
        if at_top {
            ends.retain(|next| *next >= self.entries.len());
            if self.from_start && ends.contains(&self.entries.len()) {
                ends = vec![self.entries.len()];
            }
        }
        // A recall fits anything from its side, so an end that only adds recalls is the same alignment.
        ends.dedup_by(|later, earlier| visible[*earlier..*later].iter().all(Entry::is_recall));
        let weight = |next: usize| pairs(next).map(|(_, seen)| seen.weight()).sum::<usize>();
        match ends[..] {
            // Anyone can leave a row of recalls, so by themselves they prove nothing.
            [next] if at_top && weight(next) == 0 && !self.entries.iter().all(Entry::is_recall) => Alignment::Mismatch,
            [next] if at_top || weight(next) >= ENOUGH => {
                let gone = pairs(next).filter(|(stored, seen)| seen.is_recall() && !stored.is_recall());
                Alignment::Found { next, recalled: gone.map(|(stored, _)| stored.key.clone()).collect() }
            }
            [] if at_top => Alignment::Mismatch,
            _ if ends.iter().filter(|next| **next >= self.entries.len()).count() > 1
                && (at_top || !self.from_start) =>
            {
                Alignment::Ambiguous
            }
            _ => Alignment::NeedMore,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `>` marks our side, and `~` is a recall.
    fn entries(texts: &str) -> Vec<Entry> {
        let entry = |text: &str| match text.strip_prefix('>') {
            _ if text == "~" => Entry::seen(Side::In, Kind::Notice, String::new()),
            Some(text) => Entry { key: text.into(), ..Entry::seen(Side::Out, Kind::Text, text.into()) },
            None => Entry { key: text.into(), ..Entry::seen(Side::In, Kind::Text, text.into()) },
        };
        texts.split_whitespace().map(entry).collect()
    }

    fn anchor(texts: &str, from_start: bool) -> Anchor {
        let mut anchor = Anchor::new(from_start);
        entries(texts).into_iter().for_each(|entry| anchor.push(entry));
        anchor
    }

    fn found(next: usize) -> Alignment {
        Alignment::Found { next, recalled: Vec::new() }
    }

    #[test]
    fn two_identical_messages_are_two() {
        assert_eq!(anchor("早 >早 在吗", false).align(&entries("早 >早 在吗 在吗"), false), found(3));
        assert_eq!(anchor("好", true).align(&entries("好 好"), true), found(1));
    }

    #[test]
    fn a_repeating_view_needs_more_before_it_is_believed() {
        let anchor = anchor("a 好 b 好", false);
        assert_eq!(anchor.align(&entries("好 b 好"), false), Alignment::NeedMore);
        assert_eq!(anchor.align(&entries("a 好 b 好"), false), found(4));
    }

    #[test]
    fn a_short_match_may_be_a_repeat_unless_it_holds_a_signed_reply_or_the_whole_anchor() {
        let doubts = |recorded: &str, matched: &str, new: &str| {
            anchor(recorded, false).may_be_repeated(&entries(&format!("{matched} {new}")), entries(matched).len())
        };
        let (long, reply) = ("早 周六见 带伞 >好 在吗", "好的小凝·Agent·2135");
        assert!(doubts(long, ">好 在吗", "新的") && doubts(long, "带伞 >好 在吗", "新的"));
        assert!(doubts("早 >好 在吗 在吗 在吗", ">好 在吗 在吗 在吗", "新的"));
        assert!(!doubts(long, "周六见 带伞 >好 在吗", "新的") && !doubts(">好 在吗", ">好 在吗", "新的"));
        assert!(!doubts(long, &format!(">{reply}"), "新的") && doubts(long, reply, "新的"));
        assert!(!doubts(long, ">好 在吗", &format!(">{reply}")) && !doubts(long, ">好 在吗", ""));
    }

    #[test]
    fn a_stranger_who_repeats_the_last_words_does_not_align() {
        let anchor = anchor("周六见 >好 在吗", false);
        assert_eq!(anchor.align(&entries("在吗 借点钱"), false), Alignment::NeedMore);
        assert_eq!(anchor.align(&entries("在吗 借点钱"), true), Alignment::Mismatch);
    }

    #[test]
    fn a_stranger_cannot_pass_with_recalls() {
        assert_eq!(anchor("周六见 >好 在吗", true).align(&entries("~ ~ 在吗 借点钱"), true), Alignment::Mismatch);
        assert_eq!(anchor("周六见 在吗", true).align(&entries("~ ~ 借点钱"), true), Alignment::Mismatch);
    }

    #[test]
    fn an_anchor_that_fits_twice_is_ambiguous() {
        assert_eq!(anchor("1 2 3", false).align(&entries("1 2 3 1 2 3"), false), Alignment::Ambiguous);
    }

    #[test]
    fn a_long_run_of_alternating_messages_still_aligns_in_one_place() {
        let recorded = format!("开始 {}", "收到 好的 ".repeat(20));
        let visible = entries(&format!("更早 {recorded} 收到 好的"));
        assert_eq!(anchor(&recorded, false).align(&visible, false), found(42));
    }

    #[test]
    fn a_recall_names_the_message_that_it_replaced() {
        let alignment = anchor("a >b c", false).align(&entries("a >b ~ d"), false);
        assert_eq!(alignment, Alignment::Found { next: 3, recalled: vec!["c".into()] });
    }

    #[test]
    fn a_sealed_anchor_holds_no_text_and_still_aligns() {
        let mut anchor = anchor("秘密 >收到 再见", false);
        anchor.seal(|_| true);
        assert!(anchor.entries.iter().all(|entry| entry.text.is_empty()));
        assert_eq!(anchor.align(&entries("秘密 >收到 再见 新的"), false), found(3));
        assert_eq!(anchor.align(&entries("别的 >收到 再见"), true), Alignment::Mismatch);
    }

    #[test]
    fn with_the_anchor_in_view_an_alignment_is_right_or_refused() {
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..3000 {
            let chat: Vec<&str> =
                (0..random.usize(1..50)).map(|_| ["好", "嗯", ">好", "在吗"][random.usize(..4)]).collect();
            let stored = random.usize(1..=chat.len());
            let top = random.usize(..stored);
            if let Alignment::Found { next, .. } =
                anchor(&chat[..stored].join(" "), true).align(&entries(&chat[top..].join(" ")), top == 0)
            {
                assert_eq!(top + next, stored, "{chat:?} stored {stored} top {top}");
                accepted += 1;
            }
        }
        assert!(accepted > 1500, "only {accepted} aligned");
    }
}
