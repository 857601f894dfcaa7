//! Cutting text into the terms by which it is found. A term holds only letters, digits and their marks.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::distress::simplify;
use super::text::is_invisible;

/// In characters. A longer word is known by its start.
const LONGEST_WORD: usize = 40;
/// Words that say nothing of what a message is about. Chinese ones count only alone, and not in a pair.
const FILLERS: &str = "a about am an and any are as at be been but by can could d did didn do does doesn don for from \
    had has have he hello her hey hi him his how i if in is isn it its just ll m me my no not of oh ok okay on or our \
    please re s she should so t than thanks that the their them then there these they this those to too us ve was we \
    were what when where which who whom why will with would yeah yes you your \
    的 了 吗 呢 吧 啊 呀 哦 嗯 哈 嘛 啦 么 什 我 你 您 他 她 它 们 是 在 有 不 这 那 哪 个 就 都 也 还 和 好";

/// How a run of characters is cut.
#[derive(Clone, Copy, PartialEq)]
enum Writing {
    /// With spaces between words.
    Spaced,
    Digits,
    /// Chinese, Japanese and Korean: into single characters and pairs.
    Syllables,
    /// Thai, Lao, Tibetan, Burmese and Khmer, where one character means nothing: into pairs.
    Unspaced,
}

/// Every term of a text, in order and with repeats. Letter case, width, accents, word endings and traditional
/// characters make no difference.
pub fn terms(text: &str) -> Vec<String> {
    pieces(text).into_iter().map(stem).collect()
}

/// At most `most` distinct terms to look for, without words such as "the" and 的. Of a text that has more, pairs and
/// words are kept before single characters, and its two ends before its middle.
pub fn query_terms(text: &str, most: usize) -> Vec<String> {
    static IS_FILLER: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split_whitespace().collect());
    let mut seen = HashSet::new();
    let telling = pieces(text).into_iter().filter(|piece| !IS_FILLER.contains(piece.as_str())).map(stem);
    let mut found: Vec<(usize, String)> = telling.filter(|term| seen.insert(term.clone())).enumerate().collect();
    let count = found.len();
    found.sort_by_key(|(place, term)| (term.chars().nth(1).is_none(), (*place).min(count - 1 - place)));
    found.truncate(most);
    found.sort();
    found.into_iter().map(|(_, term)| term).collect()
}

fn pieces(text: &str) -> Vec<String> {
    let characters: Vec<(Option<Writing>, char)> = plain(text).chars().map(|c| (writing(c), c)).collect();
    let mut pieces = Vec::new();
    for run in characters.chunk_by(|one, next| one.0 == next.0) {
        let join = |part: &[(Option<Writing>, char)]| part.iter().take(LONGEST_WORD).map(|(_, c)| c).collect();
        match run[0].0 {
            None => {}
            Some(Writing::Syllables) => {
                let from = |start: usize| [1, 2].into_iter().filter_map(move |length| run.get(start..start + length));
                pieces.extend((0..run.len()).flat_map(from).map(join));
            }
            Some(Writing::Unspaced) if run.len() > 1 => pieces.extend(run.windows(2).map(join)),
            Some(_) => pieces.push(join(run)),
        }
    }
    pieces
}

fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Accents, and the vowel points of Hebrew and Arabic, which people type or leave out as they like.
    let is_optional = |c: char| {
        is_combining_mark(c) && matches!(c, '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{64B}'..='\u{652}')
    };
    let bare = text.nfkd().filter(|c| !is_optional(*c) && !is_invisible(*c)).nfc();
    simplify(&bare.collect::<String>().to_lowercase().replace('ß', "ss").replace('ς', "σ"))
}

fn writing(c: char) -> Option<Writing> {
    (c.is_alphanumeric() || is_combining_mark(c)).then_some(match c {
        '0'..='9' => Writing::Digits,
        '\u{3005}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' => {
            Writing::Syllables
        }
        '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' => Writing::Unspaced,
        _ => Writing::Spaced,
    })
}

/// The script stands in for the language.
fn stem(word: String) -> String {
    let language = match word.chars().next() {
        Some('a'..='z') => Algorithm::English,
        Some('\u{400}'..='\u{4FF}') => Algorithm::Russian,
        Some('\u{600}'..='\u{6FF}') => Algorithm::Arabic,
        _ => return word,
    };
    let stem = Stemmer::create(language).stem(&word).into_owned();
    if stem.is_empty() { word } else { stem }
}
