//! Error notices, which gateways hand over as if the model had written them.
//!
//! A notice is a sentence that has machinery and a fault in it, and no person.

use std::sync::LazyLock;

use crate::domain::lexicon::any_of;
use crate::domain::pattern::Pattern;

const WORDS: &str = include_str!("notices.txt");

pub fn holds_one(text: &str, owner: &str) -> bool {
    static LISTS: LazyLock<[Pattern; 5]> =
        LazyLock::new(|| ["machinery", "faults", "stock phrases", "people", "signs"].map(|name| any_of(WORDS, name)));
    let [machinery, fault, stock, person, sign] = &*LISTS;
    let (text, owner) = (text.to_lowercase().replace('’', "'").replace(". ", ".\n"), owner.trim().to_lowercase());
    text.split_inclusive(['\n', '。', '!', '?']).map(str::trim).any(|sentence| {
        let cues = [machinery, fault, sign].iter().filter(|cue| cue.is_match(sentence)).count();
        let has_person = person.is_match(sentence) || !owner.is_empty() && sentence.contains(&owner);
        (cues >= 2 || stock.is_match(sentence)) && !has_person
    })
}
