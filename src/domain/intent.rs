//! What a message wants, and how politely, from its words alone.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use super::codes;
use super::message::Kind;
use super::policy::Relationship;
use super::text::{is_emoji, is_invisible, pattern};
use super::words::word_enum;

word_enum! {
    pub enum Intent {
        Question = "question",
        Request = "request",
        Invitation = "invitation",
        Greeting = "greeting",
        Thanks = "thanks",
        Closing = "closing",
        Complaint = "complaint",
        Distress = "distress",
        Money = "money",
        VerificationCode = "verification-code",
        Other = "other",
    }
}

impl Intent {
    /// For the owner, at once, and never for the agent.
    pub fn is_urgent(self) -> bool {
        matches!(self, Self::Distress | Self::Money | Self::VerificationCode)
    }
}

word_enum! {
    pub enum Respect {
        Polite = "polite",
        Neutral = "neutral",
        Rude = "rude",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Classification {
    pub intent: Intent,
    pub respect: Respect,
}

pub fn classify(text: &str, relationship: Option<Relationship>) -> Classification {
    let plain = normalise(text);
    let intent = if codes::is_named_in(text) { Intent::VerificationCode } else { intent_of(&plain) };
    Classification { intent, respect: respect_of(&plain, relationship) }
}

/// What a turn needs, given everything in it.
#[derive(Debug, PartialEq, Eq)]
pub enum Need {
    Reply,
    Nothing,
    Owner(&'static str),
}

pub fn need(messages: &[(Kind, Intent)]) -> Need {
    let idle =
        |(kind, intent): &&(Kind, Intent)| *kind == Kind::Sticker || *kind == Kind::Text && *intent == Intent::Closing;
    let mut substance = messages.iter().filter(|message| !idle(message)).peekable();
    if let Some((_, urgent)) = messages.iter().find(|(_, intent)| intent.is_urgent()) {
        Need::Owner(urgent.word())
    } else if substance.peek().is_none() {
        Need::Nothing
    } else if substance.any(|(kind, _)| *kind == Kind::Text) {
        Need::Reply
    } else {
        Need::Owner("nothing in it can be read")
    }
}

/// Lower case, half-width, single spaces, and no emoji.
pub(super) fn normalise(text: &str) -> String {
    static EMOJI_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[\p{Han}{1,4}\]"));
    let plain: String = text
        .nfkc()
        .filter(|c| !is_invisible(*c))
        .map(|c| {
            if is_emoji(c) {
                ' '
            } else if c == '’' {
                '\''
            } else {
                c
            }
        })
        .collect();
    EMOJI_CODE.replace_all(&plain, " ").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Compiles one of the word lists in `lexicon/`: an alternative a line, with `#` for comments.
/// `<` and `>` mark the ends of an English word, which Chinese characters count as too.
pub(super) fn lexicon(source: &str, section: &str) -> Regex {
    let heading = format!("[[{section}]]");
    let lines = source
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != heading)
        .skip(1)
        .take_while(|line| !line.starts_with("[["));
    let alternatives: Vec<&str> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(!alternatives.is_empty(), "the lexicon has no section {section}");
    pattern(&alternatives.join("|").replace(['<', '>'], r"(?-u:\b)"))
}

fn words(section: &str) -> Regex {
    lexicon(include_str!("lexicon/intent.txt"), section)
}

fn intent_of(text: &str) -> Intent {
    static FIGURES_OF_SPEECH: LazyLock<Regex> = LazyLock::new(|| words("figures of speech"));
    static FILLER: LazyLock<Regex> = LazyLock::new(|| words("filler"));
    // These count only if the message is nothing else.
    static WHOLE: LazyLock<[(Intent, Regex); 2]> =
        LazyLock::new(|| [Intent::Closing, Intent::Greeting].map(|intent| (intent, words(intent.word()))));
    static RANKED: LazyLock<[(Intent, Regex); 9]> = LazyLock::new(|| {
        use Intent::*;
        let sections = [
            (Distress, "distress"),
            (Money, "money"),
            (Complaint, "complaint"),
            (Invitation, "invitation"),
            (Question, "polite question"),
            (Request, "request"),
            (Thanks, "thanks"),
            (Question, "question"),
            (Greeting, "good wishes"),
        ];
        sections.map(|(intent, section)| (intent, words(section)))
    });
    if !text.contains(char::is_alphanumeric) {
        return if text.contains('?') { Intent::Question } else { Intent::Closing };
    }
    let literal = FIGURES_OF_SPEECH.replace_all(text, " ");
    let ranked = RANKED.iter().find(|(_, words)| words.is_match(&literal)).map(|(intent, _)| *intent);
    if ranked.is_some_and(|intent| intent.is_urgent() || intent == Intent::Thanks) {
        return ranked.unwrap_or(Intent::Other);
    }
    for (intent, words) in WHOLE.iter().filter(|(intent, _)| *intent != Intent::Closing || !text.contains('?')) {
        let rest = words.replace_all(text, " ");
        if rest != text && !FILLER.replace_all(&rest, "").contains(char::is_alphanumeric) {
            return *intent;
        }
    }
    ranked.unwrap_or(Intent::Other)
}

fn respect_of(text: &str, relationship: Option<Relationship>) -> Respect {
    static WORDS: LazyLock<[Regex; 3]> = LazyLock::new(|| ["abuse", "rough", "polite"].map(words));
    let [abuse, rough, polite] = &*WORDS;
    // Rough words among intimates are banter.
    let intimate = matches!(relationship, Some(Relationship::Close | Relationship::Family));
    if abuse.is_match(text) || !intimate && rough.is_match(text) {
        Respect::Rude
    } else if polite.is_match(text) {
        Respect::Polite
    } else {
        Respect::Neutral
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn banter_is_rude_only_from_those_who_are_not_close() {
        assert_eq!(classify("你个笨蛋", Some(Relationship::Close)).respect, Respect::Neutral);
        assert_eq!(classify("你个笨蛋", Some(Relationship::Stranger)).respect, Respect::Rude);
    }

    #[test]
    fn a_closing_with_anything_more_is_not_swallowed() {
        for text in ["好的，几点出发", "好吗", "ok?", "ok but the door is locked", "行李丢了", "好饿"] {
            assert_ne!(classify(text, None).intent, Intent::Closing, "{text}");
        }
    }

    #[test]
    fn a_turn_needs_what_its_weightiest_message_needs() {
        let (closing, question) = ((Kind::Text, Intent::Closing), (Kind::Text, Intent::Question));
        assert_eq!(need(&[closing, (Kind::Sticker, Intent::Other)]), Need::Nothing);
        assert_eq!(need(&[question, closing]), Need::Reply);
        assert_eq!(need(&[(Kind::Image, Intent::Other), question]), Need::Reply);
        assert!(matches!(need(&[(Kind::Voice, Intent::Other), closing]), Need::Owner(_)));
        assert_eq!(need(&[question, (Kind::Text, Intent::Money)]), Need::Owner("money"));
    }
}
