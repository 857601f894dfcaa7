//! What a message wants, and how politely, from its words alone.

use std::sync::LazyLock;

use regex::{Captures, Regex};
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
/// `<` and `>` mark the ends of an English word, which Chinese characters count as too. A word in
/// capitals stands for the lines of that name in the section `families`.
pub(super) fn lexicon(source: &str, section: &str) -> Regex {
    compile(source, &lines(source, section).collect::<Vec<_>>().join("|"))
}

fn lines<'a>(source: &'a str, section: &str) -> impl Iterator<Item = &'a str> {
    let Some((_, rest)) = source.split_once(&format!("[[{section}]]")) else {
        unreachable!("the lexicon has no section {section}")
    };
    let lines = rest.lines().map(str::trim).take_while(|line| !line.starts_with("[["));
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn compile(source: &str, alternatives: &str) -> Regex {
    pattern(&expand(source, alternatives).replace(['<', '>'], r"(?-u:\b)"))
}

fn expand(source: &str, text: &str) -> String {
    static FAMILY: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Z]{3,}"));
    let members = |name: &Captures| {
        let prefix = format!("{} = ", &name[0]);
        let members: Vec<&str> = lines(source, "families").filter_map(|line| line.strip_prefix(&prefix)).collect();
        assert!(!members.is_empty(), "the lexicon has no family {}", &name[0]);
        format!("(?:{})", expand(source, &members.join("|")))
    };
    FAMILY.replace_all(text, members).into_owned()
}

/// A word list in which a line may join patterns with ` && `. Such a line fits if each of them is
/// found somewhere in the text, and none that starts with `!`.
#[derive(Debug)]
pub(super) struct Cues(Vec<Vec<(Regex, bool)>>);

impl Cues {
    pub(super) fn new(source: &str, section: &str) -> Self {
        let (joined, single): (Vec<_>, Vec<_>) = lines(source, section).partition(|line| line.contains(" && "));
        let cue = |cue: &str| (compile(source, cue.strip_prefix('!').unwrap_or(cue)), !cue.starts_with('!'));
        let single = (!single.is_empty()).then(|| vec![(compile(source, &single.join("|")), true)]);
        Self(single.into_iter().chain(joined.iter().map(|line| line.split(" && ").map(cue).collect())).collect())
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        self.0.iter().any(|line| line.iter().all(|(cue, wanted)| cue.is_match(text) == *wanted))
    }
}

pub(super) fn words(section: &str) -> Regex {
    lexicon(include_str!("lexicon/intent.txt"), section)
}

pub(super) fn cues(section: &str) -> Cues {
    Cues::new(include_str!("lexicon/intent.txt"), section)
}

fn intent_of(text: &str) -> Intent {
    use Intent::*;
    /// The first section that fits decides, so the weightier and the surer come first.
    const SECTIONS: [(Intent, &str); 16] = [
        (Distress, "distress"),
        (Money, "money"),
        (Complaint, "complaint"),
        (Thanks, "heartfelt thanks"),
        (Invitation, "invitation"),
        (Question, "polite question"),
        (Request, "request"),
        (Thanks, "thanks"),
        (Greeting, "good wishes"),
        (Invitation, "proposal"),
        (Complaint, "reproach"),
        (Question, "question"),
        (Request, "imperative"),
        (Closing, "farewell"),
        (Greeting, "salutation"),
        (Question, "question word"),
    ];
    static RANKED: LazyLock<[(Intent, Cues); SECTIONS.len()]> =
        LazyLock::new(|| SECTIONS.map(|(intent, section)| (intent, cues(section))));
    static FIGURES_OF_SPEECH: LazyLock<Regex> = LazyLock::new(|| words("figures of speech"));
    static FILLER: LazyLock<Regex> = LazyLock::new(|| words("filler"));
    // These count only if the message is nothing else.
    static WHOLE: LazyLock<[(Intent, Regex); 2]> =
        LazyLock::new(|| [Closing, Greeting].map(|intent| (intent, words(intent.word()))));
    if !text.contains(char::is_alphanumeric) {
        return if text.contains('?') { Question } else { Closing };
    }
    let literal = FIGURES_OF_SPEECH.replace_all(text, "_");
    let ranked = RANKED.iter().find(|(_, cues)| cues.is_match(&literal)).map_or(Other, |(intent, _)| *intent);
    if ranked.is_urgent() || ranked == Thanks {
        return ranked;
    }
    for (intent, words) in WHOLE.iter().filter(|(intent, _)| *intent != Closing || !text.contains('?')) {
        let rest = words.replace_all(text, " ");
        if rest != text && !FILLER.replace_all(&rest, "").contains(char::is_alphanumeric) {
            return *intent;
        }
    }
    ranked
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
        for text in [
            "好的，几点出发",
            "好吗",
            "ok?",
            "ok but the door is locked",
            "行李丢了",
            "好饿",
            "改到下个礼拜",
            "我妈已经睡了",
        ] {
            assert_ne!(classify(text, None).intent, Intent::Closing, "{text}");
        }
    }

    #[test]
    fn joined_cues_need_every_part_and_no_excluded_one() {
        let cues = Cues::new("[[families]]\nPET = <cat>\nPET = 狗\n[[lost]]\n走丢\nPET && <gone> && !<lol>", "lost");
        assert!(["走丢了", "the cat is gone", "gone, 狗"].iter().all(|text| cues.is_match(text)));
        assert!(!["the cat", "the catalog is gone", "the cat is gone lol"].iter().any(|text| cues.is_match(text)));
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
