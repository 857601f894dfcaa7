//! A chat whose last messages have been rearranged since they were recorded. Some apps put a message that comes late
//! where its date belongs, and show an edit in place.

use std::collections::BTreeMap;

use super::screen::Item;
use crate::channel::Revision;
use crate::domain::anchor::{Alignment, Anchor, Entry};

/// How many of the anchor's last entries may be affected. The rest must still prove that it is the same chat.
const DEEPEST: usize = 16;

pub struct Rewritten {
    /// The part of the anchor that stands as it was.
    pub kept: Anchor,
    /// The transcript's entries from here on follow that part.
    pub next: usize,
    /// Those of them that are recorded already, by their index among the transcript's items.
    pub recorded: BTreeMap<usize, Entry>,
    edits: Vec<(String, String)>,
}

impl Rewritten {
    /// `None` unless every recorded message is still there, as it was or marked as edited.
    pub fn find(
        anchor: &Anchor,
        items: &[Item],
        (indices, seen): (Vec<usize>, Vec<Entry>),
        at_top: bool,
    ) -> Option<Self> {
        let (kept, tail, next) = (1..=DEEPEST).find_map(|count| {
            let (kept, tail) = anchor.split_last(count)?;
            let Alignment::Found { next, .. } = kept.align(&seen, at_top) else { return None };
            Some((kept, tail, next))
        })?;
        // The whole anchor may yet fit, once more of the chat has been read.
        if (next + 1..=seen.len()).any(|end| anchor.could_end(&seen[..end])) {
            return None;
        }
        let mut free: Vec<(usize, &Entry)> = indices.into_iter().zip(&seen).skip(next).collect();
        let mut take = |fits: &dyn Fn(usize, &Entry) -> bool| {
            free.iter().position(|(index, seen)| fits(*index, seen)).map(|place| free.remove(place))
        };
        let (mut recorded, mut changed, mut edits) = (BTreeMap::new(), Vec::new(), Vec::new());
        for stored in tail {
            match take(&|_, seen| stored.shows_as(seen)) {
                Some((index, _)) => drop(recorded.insert(index, stored.clone())),
                None => changed.push(stored),
            }
        }
        // Anyone can edit a message, so edits alone prove nothing.
        if next == 0 && recorded.is_empty() {
            return None;
        }
        for stored in changed {
            let (index, seen) = take(&|index, seen| seen.side == stored.side && items[index].edited)?;
            recorded.insert(index, Entry { key: stored.key.clone(), ..seen.clone() });
            edits.push((stored.key.clone(), items[index].text.clone().unwrap_or_default()));
        }
        Some(Self { kept, next, recorded, edits })
    }

    pub fn revisions(&self) -> impl Iterator<Item = Revision> {
        self.edits.iter().map(|(key, text)| Revision { key: key.clone(), text: Some(text.clone()) })
    }
}
