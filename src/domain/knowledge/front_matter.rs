//! The lines at a note's top that say who it is for. A note with none is for everyone, so whatever looks like a try
//! at them, and is not understood, is an error.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use yaml_rust2::parser::{Event, Parser};

use super::audience::{Audience, Listed, Name};
use super::private;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::{is_invisible, shorten};
use crate::domain::typed::{ending, plain};

/// What note-taking programs write, and nobody means as an audience.
const HARMLESS_KEYS: &str = "title|subtitle|description|summary|tag|tags|keywords|category|categories|topic|type|alias|\
    aliases|author|date|created|updated|modified|lastmod|lang|language|layout|slug|source|cssclass|cssclasses|\
    标题|标签|日期|作者|分类";
/// Beside `for`, these would seem to take someone out again.
const NARROWING_KEYS: &str =
    "except|exclude|excluding|not|not_for|not-for|not for|but|without|hide|hide_from|only|除了|排除|不给";
/// In a note with no front matter, `for:` within this many lines of text is taken for a try at one.
const OPENING_LINES: usize = 3;
const LONGEST_QUOTED_KEY: usize = 20;
const NOT_A_LIST: &str = "its `for` is not a list of names, such as `for: [lin, family]`";

/// Gives the audience, and the text after the front matter. Lines end in `\n`.
pub fn split<'a>(source: &str, note: &'a str, listed: &[Listed]) -> Result<(Audience, &'a str)> {
    let is_fence = |line: &str| line.trim().len() >= 3 && line.trim().chars().all(|c| c == '-');
    let note = note.trim_start_matches(|c: char| c.is_whitespace() || is_invisible(c));
    let Some((_, rest)) = note.split_once('\n').filter(|(first, _)| is_fence(first)) else {
        check_body(note, OPENING_LINES, listed)?;
        private::check(source, note, OPENING_LINES, listed)?;
        return Ok((Audience(vec![Name::Everyone]), note));
    };
    let lines: Vec<&str> = rest.split_inclusive('\n').collect();
    let end = lines.iter().position(|line| is_fence(line) || line.trim() == "...");
    let end = end.context("its front matter has no closing `---` line")?;
    let body = rest.get(lines[..=end].iter().map(|line| line.len()).sum()..).unwrap_or_default();
    let named = named_in(&lines[..end], listed)?;
    check_body(body, if named.is_some() { 0 } else { OPENING_LINES }, listed)?;
    if named.is_none() {
        private::check(source, body, OPENING_LINES, listed)?;
    }
    Ok((named.unwrap_or(Audience(vec![Name::Everyone])), body))
}

/// What follows `for:`, or a word that may stand for it, under whatever marks.
fn as_audience_line(line: &str) -> Option<String> {
    static KEY: LazyLock<Pattern> = LazyLock::new(|| {
        let word = "(?:only )?for(?: only)?|fro|audience|visible to|给|仅限|可见|对象";
        pattern(&format!(r"^[\W_]*(?:(?:{word})[\s\x22'*_`]*[:=]|for\s*(\[)[^\]]*\]\s*$)(.*)"))
    });
    if !line.contains([':', '：', '=', '[', '［']) {
        return None;
    }
    let line = plain(line).replace(is_invisible, "");
    let found = KEY.captures(&line)?;
    Some(format!("{}{}", found.get(1).map_or("", |bracket| bracket.as_str()), found[2].trim()))
}

/// "For: two people" in the middle of a menu is text, while `for: lin` anywhere was meant to keep something private.
fn check_body(body: &str, opening: usize, listed: &[Listed]) -> Result<()> {
    let is_rule = |line: &str| line.trim().chars().all(|c| "-+—–－=~`".contains(c));
    let mut since_a_rule = usize::MAX;
    for (index, line) in body.lines().filter(|line| !line.trim().is_empty()).enumerate() {
        since_a_rule = if is_rule(line) { 0 } else { since_a_rule.saturating_add(1) };
        let Some(value) = as_audience_line(line) else { continue };
        let mut names =
            value.split(|c: char| ",、;\"'*`>".contains(c)).map(|name| name.trim_matches([' ', '-', '.', '。']));
        let is_a_list =
            value.is_empty() || value.starts_with(['[', '【']) || names.any(|name| Name::of(name, listed).is_ok());
        ensure!(
            index >= opening && since_a_rule > OPENING_LINES && !is_a_list,
            "a line like `for:` stands outside its front matter, which goes at the top between two `---` lines"
        );
    }
    Ok(())
}

fn named_in(header: &[&str], listed: &[Listed]) -> Result<Option<Audience>> {
    let mut entries = entries(header)?;
    let values: Vec<String> = entries.extract_if(.., |(key, _)| key == "for").map(|(_, value)| value).collect();
    let is_in = |list: &str, key: &str| list.split('|').any(|known| known == key);
    let quoted = |key: &str| shorten(key, LONGEST_QUOTED_KEY);
    let tries = header.iter().filter(|line| values.is_empty() || !line.trim_start().starts_with('#'));
    let tries = tries.filter(|line| as_audience_line(line).is_some()).count();
    let Some(value) = values.first() else {
        if let Some(key) = entries.iter().map(|(key, _)| key).find(|key| !is_in(HARMLESS_KEYS, key)) {
            bail!("its front matter has `{}` but no `for`, so add one such as `for: everyone`", quoted(key));
        }
        ensure!(tries == 0, NOT_A_LIST);
        let is_private = |value: &str| value.split([',', '，', '、', '\n', '#', '/']).any(private::is_a_label);
        if let Some((key, _)) = entries.iter().find(|(_, value)| is_private(value)) {
            bail!("its `{key}` marks it as private, so say in front matter who it is `for`");
        }
        return Ok(None);
    };
    ensure!(values.len() == 1 && tries <= 1, "its front matter says twice who it is for");
    if let Some((key, _)) = entries.iter().find(|(key, _)| is_in(NARROWING_KEYS, key)) {
        bail!("`{key}` has no effect, so list in `for` exactly who may see it");
    }
    let audience = Audience::of(&items(value).context(NOT_A_LIST)?, listed)?;
    ensure!(!audience.0.is_empty(), "its `for` is empty, so name someone or write `for: nobody`");
    Ok(Some(audience))
}

/// Each key in lower case, with its value and the lines that continue it. Only `for` has to be good YAML.
fn entries(header: &[&str]) -> Result<Vec<(String, String)>> {
    let mut entries: Vec<(String, String)> = Vec::new();
    for line in header.iter().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
        let lower = plain(line);
        match entries.last_mut() {
            Some((_, value)) if lower.starts_with([' ', '\t', '-', '[', ']']) => *value += line,
            _ => {
                let (key, value) = lower.split_once(':').context("a line of its front matter is not `key: value`")?;
                entries.push((key.trim().trim_matches(['"', '\'']).to_owned(), ending(line, value).to_owned()));
            }
        }
    }
    Ok(entries)
}

/// The strings of a YAML list, or the one string in its place. Events are read, so that `007` and `no` stay text.
fn items(value: &str) -> Option<Vec<String>> {
    let half_width = |c| match c {
        '［' | '【' => '[',
        '］' | '】' => ']',
        '，' | '、' => ',',
        '“' | '”' | '＂' => '"',
        '‘' | '’' => '\'',
        '－' => '-',
        '\t' | '\u{A0}' | '\u{3000}' => ' ',
        _ => c,
    };
    let yaml: String = value.chars().map(half_width).collect();
    let (mut parser, mut items) = (Parser::new_from_str(&yaml), Vec::new());
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(items),
            Event::Scalar(text, _, 0, None) => items.push(text),
            // YAML takes `!sam` for a tag, where the owner meant "not Sam".
            Event::Scalar(..) | Event::Alias(_) | Event::MappingStart(..) | Event::SequenceStart(_, Some(_)) => {
                return None;
            }
            _ => {}
        }
    }
}
