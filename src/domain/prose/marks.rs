//! The characters that prose is made of, and where the less usual ones may stand.

use std::sync::LazyLock;

use icu_properties::props::{ExtendedPictographic, GeneralCategory, GeneralCategoryGroup};
use icu_properties::{CodePointMapData, CodePointSetData};

use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::is_emoji;

const PUNCTUATION: &str =
    ".,!?:;'\"()-+%&@~。、“”‘’„«»「」『』《》〈〉【】〔〕—–‐―〜·•・‧¿¡،؛؟।॥°′±×÷−≈≠≤≥√∞⁄‰→←↑↓※○●◎△▽□";
const OPENING: &str = "(「『《〈【〔«:";

/// Harmless marks, put together as only programs do.
const SYNTAX: [&str; 7] = [
    // A tag, an entity, a call.
    r"<[^\s,。]{1,24}>",
    r"&(?:[a-z]{2,6}|#x?[0-9a-fA-F]+);",
    r#"[A-Za-z]\((?:\)|["'])"#,
    // A key with its value, and a path.
    r"[A-Za-z]{2}:+[A-Za-z][a-z]",
    r"/(?:Users|home|tmp|var|etc|mnt|private|root|opt)/",
    // A rule or a banner, and what is struck out.
    r"(?m)^ *(?:-{3}|[+%@:~]{2,} *[A-Za-z]|[+%@:~]{3})|[%@$]{2}|:{3}",
    r"(?:^|\s)~~[^~\s]",
];

pub fn are_punctuation(text: &str) -> bool {
    static PROGRAM: LazyLock<Pattern> = LazyLock::new(|| pattern(&SYNTAX.map(|part| format!("(?:{part})")).join("|")));
    let lone_star = text.matches('*').count() == 1;
    let padded: Vec<char> = format!("\n{text}\n").chars().collect();
    padded.array_windows().all(|&[before, mark, after]| fits(before, mark, after, lone_star)) && !PROGRAM.is_match(text)
}

fn fits(before: char, mark: char, after: char, lone_star: bool) -> bool {
    let is_inside_a_word = before.is_alphanumeric() && after.is_alphanumeric();
    let is_spaced = before == ' ' && after == ' ';
    match mark {
        '_' | '^' => is_inside_a_word,
        // Typed for an apostrophe.
        '`' => before.is_ascii_alphabetic() && after.is_ascii_lowercase(),
        '*' => is_spaced || before.is_ascii_digit() && after.is_ascii_digit() || lone_star && before != '\n',
        '#' => before != '#' && after != '#' && (before.is_alphanumeric() || after.is_alphanumeric()),
        '<' => is_spaced || after.is_ascii_digit() || "=-$¥".contains(after),
        '>' => !"\n>".contains(before) && !"\n>".contains(after),
        '=' => after != '=' && !(before.is_ascii_alphabetic() && (after.is_ascii_alphabetic() || after == '"')),
        // Not a command, a path or a closing tag.
        '/' => {
            let starts_a_word = (before.is_whitespace() || "~。".contains(before)) && after.is_ascii_alphabetic();
            !(starts_a_word || after == '/' || OPENING.contains(before))
        }
        // Not an escape.
        '\\' => is_inside_a_word && !"nrtuxbf".contains(after),
        _ => mark.is_alphanumeric() || mark.is_whitespace() || PUNCTUATION.contains(mark) || is_picture_or_sign(mark),
    }
}

fn is_picture_or_sign(c: char) -> bool {
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    is_emoji(c)
        || CodePointSetData::new::<ExtendedPictographic>().contains(c)
        || category == GeneralCategory::CurrencySymbol
        || GeneralCategoryGroup::Mark.contains(category)
}
