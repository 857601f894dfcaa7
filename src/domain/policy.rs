//! Who is listed, and how far the agent may go with them.

use std::ops::Range;

use super::limits::Limits;
use super::message::Address;
use super::spelling::replace_parts;
use super::text::fold;
use super::words::word_enum;

word_enum! {
    /// From least to most that the agent does by itself.
    pub enum Mode {
        ReadOnly = "read-only",
        DryRun = "dry-run",
        Review = "review",
        Paste = "paste",
        Auto = "auto",
    }
}

impl Mode {
    /// A chat's own mode holds, except that a global read-only or dry-run binds every chat.
    pub fn for_chat(self, own: Option<Self>) -> Self {
        let own = own.unwrap_or(self);
        if self <= Self::DryRun { self.min(own) } else { own }
    }
}

word_enum! {
    pub enum Relationship {
        Stranger = "stranger",
        Acquaintance = "acquaintance",
        Colleague = "colleague",
        Friend = "friend",
        Close = "close",
        Family = "family",
    }
}

/// A listed person or group.
#[derive(Debug, Clone)]
pub struct Party {
    pub id: String,
    pub group: bool,
    pub addresses: Vec<Address>,
    pub profile: String,
    /// As the config has it. Once the owner signs changes, the stored one holds instead.
    pub relationship: Option<Relationship>,
    pub mode: Mode,
    pub limits: Limits,
    /// The agent to ask, then its fallback.
    pub agents: Vec<String>,
    pub mention: Vec<String>,
    pub call: Vec<String>,
    pub never_call: Vec<String>,
    /// What the owner calls them. It goes only to the owner's own chats and terminal.
    pub name: String,
    /// A follow-up may go without the owner's approval.
    pub proactive: bool,
}

impl Party {
    /// Whether `text` is for the agent: anything from a person, but only a mention in a group.
    pub fn is_addressed_by(&self, text: &str) -> bool {
        !self.group || self.mention.iter().any(|mention| find_mention(text, mention).is_some())
    }
}

/// The bytes of `text` that make up `mention`, ignoring the spaces that reading may add or drop.
fn find_mention(text: &str, mention: &str) -> Option<Range<usize>> {
    let (wanted, seen) = (folded(mention), folded(text));
    let is_latin = |c: char| c.is_ascii_alphanumeric();
    // `@bot` is neither in `@bottle` nor in `me@bot`.
    let stands_alone = |at: &Range<usize>| {
        let [before, found, after] =
            [0..at.start, at.clone(), at.end..text.len()].map(|part| text.get(part).unwrap_or_default());
        !(before.ends_with(is_latin) && found.trim_start_matches('@').starts_with(is_latin)
            || found.ends_with(is_latin) && after.starts_with(is_latin))
    };
    let places = seen.windows(wanted.len().max(1));
    let same = places.filter(|place| place.iter().map(|(c, _)| c).eq(wanted.iter().map(|(c, _)| c)));
    same.map(|place| place[0].1.start..place[place.len() - 1].1.end).find(stands_alone)
}

/// The folded characters in lower case, each with the bytes that it came from.
fn folded(text: &str) -> Vec<(char, Range<usize>)> {
    let mut characters = Vec::new();
    for (at, c) in text.char_indices() {
        let plain = fold(c.encode_utf8(&mut [0; 4]));
        characters.extend(plain.chars().flat_map(char::to_lowercase).map(|plain| (plain, at..at + c.len_utf8())));
    }
    characters
}

/// `text` without the mentions of the agent.
pub fn without_mentions(text: &str, mentions: &[String]) -> String {
    let cut = |text: String, mention: &String| replace_parts(&text, find_mention(&text, mention).map(|at| (at, "")));
    mentions.iter().fold(text.to_owned(), cut).trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_global_read_only_or_dry_run_binds_every_chat() {
        assert_eq!(Mode::ReadOnly.for_chat(Some(Mode::Auto)), Mode::ReadOnly);
        assert_eq!(Mode::DryRun.for_chat(Some(Mode::Auto)), Mode::DryRun);
        assert_eq!(Mode::DryRun.for_chat(Some(Mode::ReadOnly)), Mode::ReadOnly);
        assert_eq!(Mode::Review.for_chat(Some(Mode::Auto)), Mode::Auto);
        assert_eq!(Mode::Auto.for_chat(None), Mode::Auto);
    }

    #[test]
    fn a_mention_survives_spacing_but_is_no_part_of_a_word() {
        assert_eq!(without_mentions("＠ 退款助手\u{2005}在吗", &["@退款助手".into()]), "在吗");
        assert!(find_mention("hi @Bot, hello", "@bot").is_some());
        assert!(find_mention("pass the @bottle", "@bot").is_none());
        assert!(find_mention("write to me@bot.example", "@bot").is_none());
    }
}
