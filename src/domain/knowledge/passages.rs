//! Cutting a note into passages that make sense alone.

use std::sync::LazyLock;

use crate::domain::pattern::{Pattern, pattern};
use crate::domain::redact;
use crate::domain::text::shorten;

/// In characters, without the headings.
const LONGEST: usize = 700;
/// Paragraphs are joined until a passage is this long.
const LONG_ENOUGH: usize = 250;
const LONGEST_HEADING: usize = 150;

/// What a preview does not show is not for the agent either.
pub fn without_comments(body: &str) -> String {
    static COMMENT: LazyLock<Pattern> = LazyLock::new(|| pattern(r"(?s)<!--.*?(?:-->|\z)|%%.*?%%"));
    COMMENT.replace_all(body, "").trim().to_owned()
}

/// Each passage begins with the headings that it stands under, and a table's rows with its first two lines.
pub fn cut(body: &str) -> Vec<String> {
    let (mut passages, mut headings, mut lines) = (Vec::new(), Vec::<(usize, &str)>::new(), Vec::new());
    for line in body.lines() {
        let Some(level) = heading_level(line) else {
            lines.push(line);
            continue;
        };
        let is_left = headings.last().is_some_and(|(last, _)| *last >= level);
        passages.extend(section(&headings, &std::mem::take(&mut lines), is_left));
        headings.retain(|(above, _)| *above < level);
        headings.push((level, line.trim()));
    }
    passages.extend(section(&headings, &lines, true));
    passages
}

fn heading_level(line: &str) -> Option<usize> {
    let title = line.trim_start_matches('#');
    let is_one = title.starts_with(' ') && title.chars().count() <= LONGEST_HEADING;
    Some(line.len() - title.len()).filter(|level| is_one && (1..=6).contains(level))
}

/// A heading with nothing under it may be all there is to say, once it `is_left` behind.
fn section(headings: &[(usize, &str)], lines: &[&str], is_left: bool) -> Vec<String> {
    let above: String = headings.iter().map(|(_, heading)| format!("{heading}\n")).collect();
    let is_row = |line: &str| line.trim_start().starts_with('|');
    let (mut parts, mut part, mut length, mut table) = (Vec::new(), String::new(), 0, Vec::new());
    for line in lines {
        if !is_row(line) {
            table.clear();
        }
        for piece in pieces(line) {
            let more = piece.chars().count() + 1;
            if length > 0 && length + more > LONGEST || piece.trim().is_empty() && length >= LONG_ENOUGH {
                parts.push(std::mem::replace(&mut part, table.concat()));
                length = 0;
            }
            part += piece;
            part += "\n";
            length += more;
        }
        if is_row(line) && table.len() < 2 {
            table.push(shorten(line, LONGEST_HEADING) + "\n");
        }
    }
    parts.push(part);
    parts.retain(|part| !part.trim().is_empty());
    if parts.is_empty() && is_left && !above.is_empty() {
        parts.push(String::new());
    }
    parts.iter().map(|part| format!("{above}{}", part.trim()).trim_end().to_owned()).collect()
}

/// A long line is cut after a sentence if it can be, and never inside a value that redaction must see whole.
fn pieces(line: &str) -> Vec<&str> {
    let (mut pieces, mut rest) = (Vec::new(), line);
    while let Some((limit, _)) = rest.char_indices().nth(LONGEST) {
        let head = rest.get(..limit).unwrap_or_default();
        let after = |mark: &str| head.rfind(mark).map(|at| at + mark.len()).filter(|end| *end > limit / 3);
        let end = ["。", ". ", "！", "？", "；", "; ", "，", ", ", " "].into_iter().find_map(after).unwrap_or(limit);
        let around: String = rest.chars().take(LONGEST + redact::REACH).collect();
        let split = redact::find(&around).into_iter().find(|(value, _)| value.start < end && end < value.end);
        let (piece, more) = rest.split_at(split.map_or(end, |(value, _)| value.end));
        pieces.push(piece);
        rest = more;
    }
    pieces.push(rest);
    pieces
}
