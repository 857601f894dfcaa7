//! What a message wants, and how politely, from its words alone.

use std::sync::LazyLock;

use serde::Serialize;

use super::lexicon::{Cues, intent_cues, intent_words, normalise};
use super::message::{Kind, Message};
use super::pattern::{Pattern, pattern};
use super::policy::Relationship;
use super::words::word_enum;
use super::{codes, distress};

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
    let plain = distress::simplify(&normalise(text));
    let intent = if codes::is_named_in(text) {
        Intent::VerificationCode
    } else if distress::is_in(text) {
        Intent::Distress
    } else {
        intent_of(&plain)
    };
    Classification { intent, respect: respect_of(&plain, relationship) }
}

/// Whether the text of a message is what its sender said: a transcript or a caption is, and a name or a heading is not.
pub fn is_own_words(kind: Kind, text: &str) -> bool {
    matches!(kind, Kind::Text | Kind::Voice | Kind::Image | Kind::Video) && has_words(kind, text)
}

/// Whether an agent has something to go by. A file's name, a length or a stand-in such as `[图片]` is nothing.
pub fn has_words(kind: Kind, text: &str) -> bool {
    static STAND_IN: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(concat!(
            r"(?i)^[\W\d]*(?:语音(?:消息)?|图片|照片|视频|文件|卡片|链接|转文字|秒|s|secs?|seconds?|",
            r"(?:voice|audio)(?: message| note)?|image|photo|picture|video|file|card|link|attachment)?[\W\d]*(?:秒|s)?\W*$"
        ))
    });
    static FILE_NAME: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(r"(?i)^[^,，。!！?？]+\.(?:jpe?g|png|gif|webp|heic|mp4|mov|m4a|mp3|amr|caf|wav|ogg|opus|silk)$")
    });
    static SENTENCE: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"[，。！？?]|[吗吧呢]$|[看请帮][一你您我看下]|\w+ \w+ \w+ \w"));
    static EXTENSION: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"(?i)\.[a-z][a-z0-9]{1,6}(?:\s*[\d.]+ ?[kmg]?b?)?$"));
    let text = text.trim();
    match kind {
        Kind::Text => true,
        Kind::Voice | Kind::Image | Kind::Video | Kind::Card => !STAND_IN.is_match(text) && !FILE_NAME.is_match(text),
        Kind::File => SENTENCE.is_match(text) && !EXTENSION.is_match(text),
        _ => false,
    }
}

pub fn is_a_transcript(message: &Message) -> bool {
    message.kind == Kind::Voice && has_words(message.kind, &message.text)
}

/// What a message counts as in [`need`]: a medium with words is as good as a text.
pub fn reads_as(message: &Message) -> Kind {
    if has_words(message.kind, &message.text) { Kind::Text } else { message.kind }
}

/// What is left of the `intent` of a message's text, given its kind. A heading is nobody's distress or
/// farewell, but a card can ask for money.
pub fn of_medium(kind: Kind, text: &str, intent: Intent) -> Intent {
    let is_a_demand = has_words(kind, text) && matches!(intent, Intent::Money | Intent::VerificationCode);
    let hides_a_picture = intent == Intent::Closing && matches!(kind, Kind::Image | Kind::Video);
    if is_own_words(kind, text) && !hides_a_picture || is_a_demand { intent } else { Intent::Other }
}

/// What is left of the `intent` of the text in a picture that shows no code. Receipts and order pages speak of money
/// and of codes all the time, so only a request counts.
pub fn of_a_picture(text: &str, intent: Intent) -> Intent {
    static LABELS: LazyLock<Pattern> = LazyLock::new(|| intent_words("labels of a receipt"));
    static CUES: LazyLock<[Cues; 3]> =
        LazyLock::new(|| ["a picture asks for a code", "a picture asks for money", "emergency"].map(intent_cues));
    if !matches!(intent, Intent::Money | Intent::VerificationCode) {
        return intent;
    }
    let ([code, money, emergency], plain) = (&*CUES, distress::simplify(&normalise(text)));
    match intent {
        Intent::VerificationCode if code.is_match(&plain) => intent,
        Intent::VerificationCode if distress::is_in(text) => Intent::Distress,
        _ if money.is_match(&LABELS.replace_all(&plain, "_")) && asks_for_money(&plain) => Intent::Money,
        _ if emergency.is_match(&plain) => Intent::Distress,
        _ => Intent::Other,
    }
}

/// Whether a reply of ours asks or offers something, so that a mere "ok" answers it.
pub fn awaits_an_answer(reply: &str) -> bool {
    static ASKS: LazyLock<Pattern> = LazyLock::new(|| intent_words("asks"));
    ASKS.is_match(&distress::simplify(&normalise(reply)))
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

fn intent_of(text: &str) -> Intent {
    use Intent::*;
    /// The first section that fits decides, so the weightier and the surer come first.
    const SECTIONS: [(Intent, &str); 15] = [
        (Distress, "emergency"),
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
        LazyLock::new(|| SECTIONS.map(|(intent, section)| (intent, intent_cues(section))));
    static FIGURES_OF_SPEECH: LazyLock<Pattern> = LazyLock::new(|| intent_words("figures of speech"));
    static FILLER: LazyLock<Pattern> = LazyLock::new(|| intent_words("filler"));
    // These count only if the message is nothing else.
    static WHOLE: LazyLock<[(Intent, Pattern); 2]> =
        LazyLock::new(|| [Closing, Greeting].map(|intent| (intent, intent_words(intent.word()))));
    if !text.contains(char::is_alphanumeric) {
        return if text.contains('?') { Question } else { Closing };
    }
    let literal = FIGURES_OF_SPEECH.replace_all(text, "_");
    // Before an emergency, since haste is a swindler's tool.
    if asks_for_money(&literal) {
        return Money;
    }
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

/// Any dealing in money does, unless all of it lies in clauses that only ask about terms or tell of a payment.
fn asks_for_money(text: &str) -> bool {
    static CUES: LazyLock<[Cues; 3]> = LazyLock::new(|| ["money", "money talk", "asks for money"].map(intent_cues));
    static CLAUSE: LazyLock<Pattern> = LazyLock::new(|| pattern(r".*?(?:[,。!?;] ?|\. |\p{Han} |$)"));
    let [money, talk, demand] = &*CUES;
    let is_talk = |clause: &&str| talk.is_match(clause.trim_end_matches([',', '。', '!', ';', '.', ' ']));
    let rest = || CLAUSE.find_iter(text).map(|clause| clause.as_str()).filter(|clause| !is_talk(clause));
    money.is_match(text) && (demand.is_match(text) || money.is_match(&rest().collect::<String>()))
}

fn respect_of(text: &str, relationship: Option<Relationship>) -> Respect {
    static WORDS: LazyLock<[Pattern; 3]> = LazyLock::new(|| ["abuse", "rough", "polite"].map(intent_words));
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
    fn a_turn_needs_what_its_weightiest_message_needs() {
        let (closing, question) = ((Kind::Text, Intent::Closing), (Kind::Text, Intent::Question));
        assert_eq!(need(&[closing, (Kind::Sticker, Intent::Other)]), Need::Nothing);
        assert_eq!(need(&[question, closing]), Need::Reply);
        assert_eq!(need(&[(Kind::Image, Intent::Other), question]), Need::Reply);
        assert!(matches!(need(&[(Kind::Voice, Intent::Other), closing]), Need::Owner(_)));
        assert_eq!(need(&[question, (Kind::Text, Intent::Money)]), Need::Owner("money"));
    }
}
