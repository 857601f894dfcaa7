//! Comparing texts, one of which may have been read from pixels.

use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use unicode_normalization::UnicodeNormalization;

/// Stands for an emoji or other picture in a text.
pub const EMOJI: char = '\u{FFFC}';

/// Texts shorter than this must match exactly.
const LONG: usize = 10;
/// However long a text is. Comparing costs its length times this.
const MOST_MISREAD: usize = 32;

pub fn is_emoji(c: char) -> bool {
    matches!(c, EMOJI | '\u{1F000}'..='\u{1FAFF}' | '\u{2600}'..='\u{27BF}' | '\u{2B00}'..='\u{2BFF}' | '\u{231A}'..='\u{23FF}')
}

/// What takes no place of its own on screen. That includes what joins an emoji or picks its form, and the
/// keycap around a digit, which Unicode counts as a mark.
pub fn is_invisible(c: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) || c == '\u{20E3}'
}

pub fn is_chinese(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9FFF}')
}

/// The text as far as pixels can tell: no spaces, one width of punctuation, and one mark for
/// each run of emoji.
pub fn fold(text: &str) -> String {
    let mut folded = String::new();
    for c in text.nfkc().filter(|c| !c.is_whitespace() && !is_invisible(*c)) {
        match c {
            _ if is_emoji(c) && folded.ends_with(EMOJI) => {}
            _ if is_emoji(c) => folded.push(EMOJI),
            '“' | '”' => folded.push('"'),
            '‘' | '’' => folded.push('\''),
            '—' | '–' => folded.push('-'),
            '•' | '・' | '∙' => folded.push('·'),
            _ => folded.push(c),
        }
    }
    folded
}

/// Only the letters and digits. Unicode counts the blank Hangul fillers as letters.
pub fn letters(text: &str) -> String {
    if text.chars().all(is_everyday) {
        return text.chars().filter(|c| c.is_ascii_alphanumeric() || is_chinese(*c)).collect();
    }
    normal_letters(text)
}

/// Of the letters alone. It is too short to recover a text from, and long enough to tell a few apart.
pub fn digest(text: &str) -> u16 {
    xxhash_rust::xxh3::xxh3_64(letters(text).as_bytes()) as u16
}

/// Of a text that has only these, normalising changes no letter. Most texts do, and normalising is slow.
fn is_everyday(c: char) -> bool {
    c.is_ascii()
        || matches!(c, '\u{4E00}'..='\u{9FA5}' | '，' | '。' | '、' | '！' | '？' | '：' | '；' | '（' | '）' | '·')
}

fn normal_letters(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric() && !is_invisible(*c)).collect()
}

/// Only the letters and digits, with one for all that look alike.
pub fn shapes(text: &str) -> String {
    let shape = |c: char| match c.to_ascii_lowercase() {
        'o' => '0',
        'i' | 'l' => '1',
        'z' => '2',
        's' => '5',
        'b' => '8',
        other => other,
    };
    letters(text).chars().map(shape).collect()
}

/// Whether two readings are of one text. A long text may differ by a misread character in
/// twenty; a short one and every digit must agree.
pub fn same_reading(a: &str, b: &str) -> bool {
    let (a_letters, b_letters) = (letters(a), letters(b));
    if a_letters.is_empty() && b_letters.is_empty() {
        return fold(a) == fold(b);
    }
    if a_letters == b_letters {
        return true;
    }
    let digits = |text: &str| {
        text.chars().filter(|c| c.is_numeric() || "零一二两三四五六七八九十百千万".contains(*c)).collect::<String>()
    };
    let (a_length, b_length) = (a_letters.chars().count(), b_letters.chars().count());
    let allowed = a_length.min(b_length).div_ceil(20).min(MOST_MISREAD);
    a_length.min(b_length) >= LONG
        && a_length.abs_diff(b_length) <= allowed
        && digits(&a_letters) == digits(&b_letters)
        && differ_by_at_most(&a_letters, &b_letters, allowed)
}

/// Whether `most` edits make one text of the other. For each number of edits and each shift between the texts, it
/// keeps only how far into `a` they can agree (Ukkonen's method).
pub fn differ_by_at_most(a: &str, b: &str, most: usize) -> bool {
    let (a, b): (Vec<char>, Vec<char>) = (a.chars().collect(), b.chars().collect());
    // At index `shift`, the place `at` in `a` faces `at + shift - most` in `b`.
    let slide = |at: usize, shift: usize| {
        let (a, b) = (a.get(at..)?, b.get((at + shift).checked_sub(most)?..)?);
        Some(at + a.iter().zip(b).take_while(|(a, b)| a == b).count())
    };
    let mut reach = vec![None; 2 * most + 1];
    reach[most] = slide(0, most);
    let end = (b.len() + most).checked_sub(a.len());
    let is_done = |reach: &[Option<usize>]| end.and_then(|shift| reach.get(shift)) == Some(&Some(a.len()));
    for _ in 0..most {
        if is_done(&reach) {
            break;
        }
        let known = |shift: Option<usize>| *reach.get(shift?)?;
        let further = |shift: usize| {
            let (changed, dropped) = (known(Some(shift)).map(|at| at + 1), known(Some(shift + 1)).map(|at| at + 1));
            let starts = [changed, dropped, known(shift.checked_sub(1))].into_iter().flatten();
            starts.filter_map(|at| slide(at, shift)).max().max(reach[shift])
        };
        reach = (0..reach.len()).map(further).collect();
    }
    is_done(&reach)
}

/// On one line, with single spaces. Quoted so, no text can pass for a line of ours.
pub fn flat(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether `word` is in `text`, in any case or width, and not merely inside a longer English word or number.
pub fn holds_word(text: &str, word: &str) -> bool {
    let visible = |text: &str| text.nfkc().filter(|c| !is_invisible(*c)).collect::<String>();
    let plain = |text: &str| flat(&visible(text)).to_lowercase();
    let (text, word) = (plain(text), plain(word));
    let latin = |c: char| c.is_ascii_alphanumeric();
    !word.is_empty()
        && text.match_indices(&word).any(|(start, _)| {
            let (before, after) =
                (text.get(..start).unwrap_or_default(), text.get(start + word.len()..).unwrap_or_default());
            !(before.ends_with(latin) && word.starts_with(latin) || after.starts_with(latin) && word.ends_with(latin))
        })
}

/// The names after `@`, leaving out e-mail addresses.
pub fn mentions(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut parts = text.split('@');
    let mut before = parts.next().unwrap_or_default();
    for part in parts {
        let name: String = part.chars().take_while(|c| !c.is_whitespace() && !"，,。：:！!？?".contains(*c)).collect();
        if !name.is_empty() && !before.ends_with(|c: char| c.is_ascii_alphanumeric()) {
            names.push(name);
        }
        before = part;
    }
    names
}

/// At most `most` characters, with an ellipsis where some were cut.
pub fn shorten(text: &str, most: usize) -> String {
    let mut short: String = text.chars().take(most).collect();
    if short.len() < text.len() {
        short.push('…');
    }
    short
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_characters_need_no_normalising() {
        let all: String = ('\0'..='\u{FFFF}').filter(|c| is_everyday(*c)).flat_map(|c| ['e', c]).collect();
        assert!(letters(&all) == normal_letters(&all));
    }

    #[test]
    fn a_long_text_survives_one_misread_character() {
        assert!(same_reading("这个周末我们去西湖边上走走吧", "这个周未我们去西湖边上走走吧"));
        assert!(same_reading("好的，明天见", "好的,明天 见"));
    }

    #[test]
    fn the_bounded_comparison_agrees_with_the_full_one() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let [a, b] = [(); 2].map(|()| (0..random.usize(..9)).map(|_| random.char('a'..='c')).collect::<String>());
            let most = random.usize(..5);
            assert_eq!(differ_by_at_most(&a, &b, most), strsim::levenshtein(&a, &b) <= most, "{a} {b} {most}");
        }
    }

    #[test]
    fn short_texts_and_digits_must_agree() {
        assert!(!same_reading("周末见", "周未见"));
        assert!(!same_reading("明天下午3点在公司楼下的咖啡店见", "明天下午8点在公司楼下的咖啡店见"));
        assert!(!same_reading("明天下午三点在公司楼下的咖啡店见", "明天下午二点在公司楼下的咖啡店见"));
        assert!(!same_reading("？", "！"));
    }

    #[test]
    fn emoji_fold_to_one_mark_that_still_counts() {
        assert_eq!(fold("小雨 🌸"), fold("小雨\u{FFFC}"));
        assert_ne!(fold("小雨🌸"), fold("小雨"));
    }

    #[test]
    fn invisible_characters_make_no_other_text() {
        for unseen in ['\u{AD}', '\u{3164}', '\u{200B}', '\u{202E}', '\u{2060}', '\u{FEFF}'] {
            let name = format!("小{unseen}雨");
            assert_eq!([fold(&name), letters(&name)], ["小雨", "小雨"], "{unseen:?}");
        }
    }

    #[test]
    fn an_emoji_of_several_characters_is_one_mark() {
        let scotland = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
        for emoji in ["👩\u{200D}👩\u{200D}👧", "❤\u{FE0F}", "👍🏽", "🇨🇳", scotland] {
            assert_eq!(fold(emoji), EMOJI.to_string(), "{emoji}");
        }
        assert_eq!(fold("1\u{FE0F}\u{20E3}"), "1");
    }

    #[test]
    fn an_address_is_no_mention() {
        assert_eq!(mentions("@退款助手\u{2005}发到 a@example.com，再告诉@老周"), ["退款助手", "老周"]);
    }
}
