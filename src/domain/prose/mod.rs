//! Whether a text is nothing but prose: words, punctuation, and the links, emoji and faces that people type.
//!
//! Machines keep inventing marks, so this says what prose is made of and takes nothing else. Only what a machine
//! writes in plain words, such as an error notice, has to be known by its wording.

mod atoms;
mod ending;
mod layout;
mod marks;
mod notices;
#[cfg(test)]
mod tests;
mod words;

use std::sync::LazyLock;

use super::lexicon::Cues;

/// What lets an unusual word or subject pass.
#[derive(Clone, Copy, Default)]
pub struct Setting<'a> {
    pub owner: &'a str,
    pub conversation: &'a [String],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Markup,
    MachineWord,
    Aside,
    Notice,
    Planning,
    BrokenOff,
}

pub fn flaw(text: &str, setting: Setting) -> Option<Flaw> {
    static PLANNING: LazyLock<Cues> = LazyLock::new(|| Cues::new(include_str!("planning.txt"), "planning"));
    let text = atoms::set_aside(text);
    if !marks::are_punctuation(&text) {
        Some(Flaw::Markup)
    } else if !words::are_plain(&text, setting.conversation) {
        Some(Flaw::MachineWord)
    } else if layout::has_aside(&text) {
        Some(Flaw::Aside)
    } else if notices::holds_one(&text, setting.owner) {
        Some(Flaw::Notice)
    } else if PLANNING.is_match(&text.to_lowercase().replace('’', "'")) {
        Some(Flaw::Planning)
    } else {
        ending::is_broken(&text).then_some(Flaw::BrokenOff)
    }
}
