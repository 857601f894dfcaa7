//! Tapbacks that come as words, as they do over SMS: `Liked “周六见”`. In every language that is a short frame
//! around the whole of an earlier message, or its start. Taking a sentence for one loses it, so doubt means no.

use std::sync::LazyLock;

use super::spelling;
use crate::domain::lexicon::any_of;
use crate::domain::pattern::Pattern;
use crate::domain::text::{is_chinese, is_emoji, is_invisible};

const WORDS: &str = include_str!("tapback.txt");
const QUOTES: [char; 17] = ['"', '“', '”', '„', '‟', '«', '»', '‹', '›', '「', '」', '『', '』', '‘', '’', '\'', '״'];
/// In characters, on either side of the quote.
const LONGEST_FRAME: usize = 60;
/// A frame may quote the tapback's name too, so this many marks are tried at each end.
const MARKS_TRIED: usize = 5;
const MOST_WORDS: usize = 10;
/// With no word that we know.
const MOST_UNKNOWN_WORDS: usize = 6;

/// What must be earlier in the chat, for a text to be a tapback.
#[derive(Debug, PartialEq, Eq)]
pub enum Target {
    /// The wording leaves no doubt.
    Nothing,
    Attachment,
    Text(String),
}

impl Target {
    pub fn is_met_by(&self, words: &str, has_attachment: bool) -> bool {
        match self {
            Self::Nothing => true,
            Self::Attachment => has_attachment,
            Self::Text(quoted) => {
                let whole = spelling::plain(words);
                let start = quoted.strip_suffix("...").map(str::trim_end).filter(|start| !start.is_empty());
                // A long text may be cut at the end of a line, with no mark.
                let is_first_lines = || {
                    whole.starts_with(quoted)
                        && words.lines().next().is_some_and(|line| quoted.starts_with(&spelling::plain(line)))
                };
                is_first_lines() || start.is_some_and(|start| whole.starts_with(start))
            }
        }
    }
}

/// Each way in which `text` could be a tapback. iMessage has rows of its own for them, so there the shape alone
/// is not enough.
pub fn targets(text: &str, over_imessage: bool) -> Vec<Target> {
    let marks = || text.char_indices().map(|(at, c)| (at, QUOTES.contains(&c).then(|| at + c.len_utf8())));
    let span = |(at, end): (usize, Option<usize>)| Some((at, end?));
    let mut targets = Vec::new();
    for (open, start) in marks().take(LONGEST_FRAME).filter_map(span).take(MARKS_TRIED) {
        for (end, close) in marks().rev().take(LONGEST_FRAME).filter_map(span).take(MARKS_TRIED) {
            let (Some(lead), Some(quoted), Some(tail)) = (text.get(..open), text.get(start..end), text.get(close..))
            else {
                continue;
            };
            if is_frame(&frame(&format!("{lead} _ {tail}")), over_imessage) {
                let quoted = spelling::plain(quoted);
                targets.push(if quoted.is_empty() { Target::Attachment } else { Target::Text(quoted) });
            }
        }
    }
    if text.chars().nth(LONGEST_FRAME).is_none() {
        targets.extend(attachment_target(&frame(text), over_imessage));
    }
    targets
}

/// As the word list is written.
fn frame(text: &str) -> String {
    let mut frame = String::new();
    for c in spelling::plain(text).to_lowercase().chars().filter(|c| !is_invisible(*c)) {
        match c {
            _ if is_emoji(c) || ['‼', '⁉'].contains(&c) => frame.extend((!frame.ends_with('%')).then_some('%')),
            '：' => frame.push(':'),
            _ => frame.push(c),
        }
    }
    frame.trim_end_matches(['.', '。', ' ']).to_owned()
}

fn is_frame(frame: &str, over_imessage: bool) -> bool {
    static ENGLISH: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "english"));
    // The tapbacks of English and Chinese are known, so what else is written in them is a sentence.
    let has_the_shape = || {
        frame.ends_with('_')
            && frame.contains(char::is_alphabetic)
            && !frame.contains(is_chinese)
            && !ENGLISH.is_match(frame)
            && frame.split(' ').count() <= MOST_UNKNOWN_WORDS + 1
    };
    is_whole_frame(frame) || !is_talk(frame) && (has_stem(frame) || !over_imessage && has_the_shape())
}

/// A tapback on a picture quotes nothing: `Liked an image`.
fn attachment_target(text: &str, over_imessage: bool) -> Option<Target> {
    static NAMED: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "attachments in whole frames"));
    static FOREIGN: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "attachments"));
    static DEFINITE: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "definite"));
    if NAMED.is_match(text) && is_whole_frame(&NAMED.replace(text, "_")) {
        let is_plain = !over_imessage && (text.is_ascii() || text.contains('一'));
        return Some(if is_plain { Target::Nothing } else { Target::Attachment });
    }
    let fits = !over_imessage && FOREIGN.is_match(text) && has_stem(text) && !is_talk(text) && !DEFINITE.is_match(text);
    fits.then_some(Target::Attachment)
}

fn is_whole_frame(frame: &str) -> bool {
    static WHOLE: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "whole frames"));
    WHOLE.is_match(frame)
}

fn has_stem(frame: &str) -> bool {
    static STEMS: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "stems"));
    STEMS.is_match(frame)
}

fn is_talk(frame: &str) -> bool {
    static TALK: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "talk"));
    // A mark in quotes is the tapback's name.
    let bare =
        ["\"?\"", "\"!!\"", "\" ? \"", "\" !! \""].iter().fold(frame.to_owned(), |rest, name| rest.replace(name, ""));
    bare.contains(|c: char| c.is_numeric() || "?？¿؟!！,，、;；.。".contains(c))
        || frame.split(' ').count() > MOST_WORDS + 1
        || TALK.is_match(frame)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Over SMS, after a picture and the text `周六见`.
    fn is_tapback(text: &str) -> bool {
        targets(text, false).iter().any(|target| target.is_met_by("周六见", false) || target.is_met_by("", true))
    }

    #[test]
    fn tapbacks_are_found_in_any_language() {
        let texts = "Liked “周六见”|Laughed at \"周六见\"|Emphasised ‘周六见’|Removed a question mark from “周六见”\
            |Reacted 🤦🏽‍♂️ to “周六见”|Removed ‼️ from “周六见”|Reacted with a sticker to “周六见”|Loved “周六…”\
            |\u{200A}\u{200B}👍\u{200B} to “\u{200A}周六见\u{200A}”\u{200A}|赞了“周六见”|喜欢“周六见”|对“周六见”表示疑问\
            |已移除对“周六见”的赞|用😂回应了“周六见”|對「周六见」按讚|A aimé «\u{A0}周六见\u{A0}»\
            |A ajouté un « J’aime » à « 周六见 ».|Gefällt „周六见“|Hat „周六见“ hervorgehoben|Le gustó “周六见”\
            |Ha messo mi piace a “周六见”|Curtiu “周六见”|Vond ‘周六见’ leuk|Понравилось «周六见»|kiemelte: „周六见”\
            |“周六见”に「いいね」しました|“周六见”에 좋아요 표시함|“周六见” mesajını beğendi|Zdůrazněno „周六见“\
            |Alipenda “周六见”|მოიწონა „周六见“|Liked an image|Removed a heart from a movie|赞了一张图片\
            |A aimé une image|Le encantó una imagen|Gefällt ein Bild|画像にいいねしました";
        assert_eq!(texts.split('|').filter(|text| !is_tapback(text)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn sentences_that_quote_are_not() {
        let texts = "你说的“周六见”是几点？|你说“周六见”|他说“周六见”|什么叫“周六见”|取消“周六见”|“周六见”|“周六见”？\
            |“周六见”不行|我喜欢“周六见”|赞了“周六见”，不过我来不了|Liked “周六见” but Sunday is better|Loved “Dune”\
            |You said “周六见”|What do you mean by “周六见”|Cancel “周六见”|Confirming “周六见”|I liked “周六见”\
            |Liked “周六见”?|Liked “周六”|Liked “…”|Tu as dit « 周六见 »|Was heißt „周六见“|„周六见“ passt nicht\
            |¿Cómo que “周六见”?|“周六见”って何時|Ты сказал «周六见»|Loved the image|I liked an image you sent\
            |Send me a picture|发一张图片|喜欢这张图片吗|Me gusta la foto|周六见";
        assert_eq!(texts.split('|').filter(|text| is_tapback(text)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn a_quote_holds_at_least_the_first_line() {
        let is_met = |quoted: &str| Target::Text(quoted.into()).is_met_by("周六见\n小凝 · Agent · 2135", false);
        assert_eq!(
            ["周六见 小凝 · Agent · 2135", "周六见", "周六", "周六见 老周"].map(is_met),
            [true, true, false, false]
        );
    }

    #[test]
    fn over_imessage_the_shape_alone_is_a_sentence() {
        assert_eq!(targets("Alipenda “周六见”", true), []);
        assert_eq!(targets("Liked “周六见”", true), [Target::Text("周六见".into())]);
    }
}
