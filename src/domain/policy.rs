//! Who is listed, and how far the agent may go with them.

use super::limits::Limits;
use super::message::Address;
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
}

impl Party {
    /// Whether `text` is for the agent: anything from a person, but only a mention in a group.
    pub fn is_addressed_by(&self, text: &str) -> bool {
        !self.group || self.mention.iter().any(|mention| find_mention(text, mention).is_some())
    }
}

/// The characters of `text` that make up `mention`, ignoring the spaces that reading may add or drop.
fn find_mention(text: &str, mention: &str) -> Option<std::ops::Range<usize>> {
    let wanted = fold(mention).to_lowercase();
    let characters: Vec<char> = text.chars().collect();
    let joins = |a: Option<&char>, b: Option<&char>| {
        a.zip(b).is_some_and(|(a, b)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
    };
    (0..characters.len()).filter(|start| !characters[*start].is_whitespace()).find_map(|start| {
        let mut seen = String::new();
        for end in start + 1..=characters.len() {
            seen.push_str(&fold(&characters[end - 1].to_string()).to_lowercase());
            if seen == wanted {
                // `@bot` is neither in `@bottle` nor in `me@bot`.
                let before = start.checked_sub(1).and_then(|before| characters.get(before));
                let inside_a_word = joins(characters.get(end - 1), characters.get(end))
                    || joins(before, characters[start..end].iter().find(|c| **c != '@'));
                return (!inside_a_word).then_some(start..end);
            }
            if !wanted.starts_with(&seen) {
                break;
            }
        }
        None
    })
}

/// `text` without the mentions of the agent.
pub fn without_mentions(text: &str, mentions: &[String]) -> String {
    let cut = |text: String, mention: &String| match find_mention(&text, mention) {
        Some(range) => text.chars().enumerate().filter(|(index, _)| !range.contains(index)).map(|(_, c)| c).collect(),
        None => text,
    };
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
