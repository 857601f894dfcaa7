//! Finds the chat's title by its place in the header, however short it is.

use std::sync::LazyLock;

use regex::Regex;

use super::avatars::Unit;
use super::lines::Ink;
use super::planes::{Planes, Tone};
use crate::domain::text::pattern;
use crate::system::geometry::Rect;

pub fn find(planes: &Planes, header: Rect, ground: Tone, unit: Unit) -> Option<Rect> {
    let area = header.inset(3, 2);
    let mut ink = Ink::with_contrast(planes, area, ground, 36);
    for button in window_buttons(planes, area, ground, unit) {
        ink.mask.clear(button.inset(-2, -2));
    }
    // Buttons and icons keep to the right, at heights of their own.
    let left = area.with_columns(area.left, area.left + area.width() * 6 / 10);
    let starts =
        ink.mask.row_counts(left).bands(1, unit.of(3)).into_iter().map(|rows| area.with_rows(rows.start, rows.end));
    let mut lines: Vec<Rect> = Vec::new();
    for line in starts.filter_map(|band| ink.clusters(band, unit.of(75)).first().copied()) {
        match lines.last_mut() {
            Some(last) if line.bottom - last.top <= unit.of(50) => *last = last.union(line),
            _ if line.left < left.right => lines.push(line),
            _ => {}
        }
    }
    // A detached window has its pin in a strip above the title.
    if lines.len() > 1 && lines[0].width() <= lines[0].height() && lines[1].top - lines[0].bottom > unit.of(30) {
        lines.remove(0);
    }
    lines.first().copied()
}

/// The three equal discs of a Mac window.
fn window_buttons(planes: &Planes, header: Rect, ground: Tone, unit: Unit) -> Vec<Rect> {
    let corner = header.with_columns(header.left, header.left + unit.of(260));
    let blobs = planes.apart_from(corner, ground, 14).opened(unit.of(16).max(4)).blobs();
    let mut discs: Vec<Rect> = blobs.into_iter().filter(|blob| blob.is_square()).map(|blob| blob.rect).collect();
    discs.sort_by_key(|disc| disc.left);
    discs.truncate(3);
    let in_a_row = discs.len() == 3 && discs.iter().all(|disc| (disc.top - discs[0].top).abs() <= 2);
    if in_a_row { discs } else { Vec::new() }
}

/// Splits one trailing member count off a title.
pub fn split_count(title: &str) -> Option<(&str, u32)> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*?)\s*[(（]\s*([0-9]{1,4})\s*[)）]$"));
    let parts = COUNT.captures(title)?;
    Some((parts.get(1)?.as_str(), parts[2].parse().ok()?)).filter(|(name, _)| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::split_count;

    #[test]
    fn only_one_trailing_count_is_split_off() {
        assert_eq!(split_count("家(7)"), Some(("家", 7)));
        assert_eq!(split_count("家 （8）"), Some(("家", 8)));
        assert_eq!(split_count("三年(2)(41)"), Some(("三年(2)", 41)));
        assert_eq!(split_count("三年(2)班"), None);
        assert_eq!(split_count("(7)"), None);
    }
}
