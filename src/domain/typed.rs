//! Words as a phone's keyboard types them: in any case or width, with or without spaces and a full stop.

use unicode_normalization::UnicodeNormalization;

fn plain_character(c: char) -> char {
    let mut forms = c.nfkc();
    if let (Some(form), None) = (forms.next(), forms.next()) { form.to_ascii_lowercase() } else { c }
}

/// In lower case and half width, character for character, so that [`ending`] can find the original.
pub fn plain(text: &str) -> String {
    text.chars().map(plain_character).collect()
}

/// The end of `text` that `rest`, an end of its plain form, stands for.
pub fn ending<'a>(text: &'a str, rest: &str) -> &'a str {
    let mut characters = text.chars();
    characters.by_ref().take(text.chars().count().saturating_sub(rest.chars().count())).for_each(drop);
    characters.as_str()
}

/// What follows `word`, if `text` starts with it.
pub fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let mut rest = text.chars();
    word.chars().all(|c| rest.next().map(plain_character) == Some(plain_character(c))).then_some(rest.as_str())
}

/// The same, unless that would cut an English word in two.
pub fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let is_letter = |c: char| plain_character(c).is_ascii_alphabetic();
    after(text, word).filter(|rest| !(word.ends_with(is_letter) && rest.starts_with(is_letter)))
}

pub fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(plain_character(c), ':' | ',' | ';' | '、' | '。')
}

/// Plain, and without the marks around it.
pub fn bare(text: &str) -> String {
    plain(text).trim_matches(|c| is_separator(c) || matches!(c, '.' | '!' | '?' | '~' | '…')).to_owned()
}

/// The owner's own words after a command, as they wrote them. A full stop alone is none.
pub fn free_text(text: &str) -> &str {
    let text = text.trim_start_matches(is_separator).trim_end();
    if bare(text).is_empty() { "" } else { text.strip_prefix(". ").unwrap_or(text) }
}
