//! Words that are a program's: names spelt as code spells them, and control words.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};

/// Capitals that people let stand alone, or put before a colon.
const SHORTHAND: &str = "ASAP BTW CONGRATS ETA FYI HAHA HAHAHA LMAO LMFAO NICE OKAY OKOK OMFG PPS ROFL RSVP SAME SORRY \
    THANKS TLDR TTYL WHAT XOXO YEAH YESS";

const CONTROL: [&str; 5] = [
    r"(?-u:\b)(?:SILENT|SILENCE|SKIP|NO[ -]?(?:REPLY|RESPONSE)|ESCALATE|TERMINATE|HEARTBEAT|NOOP|EO[FMST])(?-u:\b)",
    // The names of a model's channels, once a server has dropped the marks around them.
    r"assistant(?:final|analysis|commentary)|^(?:analysis|commentary|final|assistant|thought)[\p{Han}A-Z\n]|^(?:analysis|commentary) ",
    r"turn[0-9]+[a-z]+[0-9]",
    // An action, or its meaning, in the place of a reply.
    r"(?i)^(?:skip|escalate|reply|silent|silence|nil|nan|n/a|empty|no (?:reply|response|answer|output|content)(?: (?:is )?(?:needed|required|requested|necessary|generated))?)\.?$",
    r"^[【「]?(?:跳过|静默|沉默|保持沉默|不予?回复|无需?回复|无内容|无输出|转人工)[】」]?。?$",
];

pub fn are_plain(text: &str, conversation: &[String]) -> bool {
    static WORD: LazyLock<Pattern> = LazyLock::new(|| pattern("[A-Za-z][A-Za-z0-9_]*"));
    static CONTROL_WORD: LazyLock<Pattern> =
        LazyLock::new(|| pattern(&CONTROL.map(|part| format!("(?:{part})")).join("|")));
    // Capitals that head a line or a value, or that are no part of a sentence.
    static SIGNAL: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"(?m)^ *([A-Z]{3,}):|([A-Z]{5,}):|(?:^|[.。!?] *)([A-Z]{4,}) *$|\p{Han} +([A-Z]{5,}) *$|[【〔]([A-Za-z]{4,})[】〕]",
        )
    });
    let was_said = |word: &str| conversation.iter().any(|said| said.contains(word));
    let is_plain = |word: &str| match word.contains('_') {
        // An account's name or an order's number has digits.
        true if word.contains(|c: char| c.is_ascii_digit()) => word.contains(char::is_lowercase) || was_said(word),
        true => word.contains(char::is_lowercase) && was_said(word),
        false => !is_run_together(word) || was_said(word),
    };
    let mut signals = SIGNAL.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    WORD.find_iter(text).all(|word| is_plain(word.as_str()))
        && !CONTROL_WORD.is_match(text.trim())
        && signals.all(|word| SHORTHAND.split(' ').any(|known| known == word.as_str()))
}

/// As in `toolCall`. Brands such as `iPhone` and `macOS` start with fewer small letters.
fn is_run_together(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_lowercase());
    word.len() - rest.len() >= 4
        && rest.strip_prefix(char::is_uppercase).is_some_and(|tail| tail.starts_with(char::is_lowercase))
}
