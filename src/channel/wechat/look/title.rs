//! Finds the chat's title by its place in the header, however short it is.

use super::measures::Unit;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::mask::Blob;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;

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
    lines.first().map(|line| without_badge(planes, &ink, *line, ground, unit))
}

/// A grey badge such as "AI" can follow the title: a filled box, in fainter ink.
fn without_badge(planes: &Planes, ink: &Ink, line: Rect, ground: Tone, unit: Unit) -> Rect {
    let mut parts = ink.clusters(line, unit.of(6));
    let is_badge = |part: &mut Rect| {
        let filled = planes.mask(*part, |tone| tone.is_neutral() && tone.luma.abs_diff(ground.luma) >= 12);
        part.width() >= part.height()
            && part.height() > unit.of(20)
            && filled.share(*part) > 0.8
            && ink.strength(*part) < ink.strength(line) * 0.7
    };
    parts.pop_if(is_badge);
    parts.into_iter().reduce(Rect::union).unwrap_or(line)
}

/// The three equal discs of a Mac window.
fn window_buttons(planes: &Planes, header: Rect, ground: Tone, unit: Unit) -> Vec<Rect> {
    let corner = header.with_columns(header.left, header.left + unit.of(260));
    let is_disc = |blob: &Blob| blob.is_square() && (unit.of(15)..=unit.of(55)).contains(&blob.rect.width());
    let blobs = planes.apart_from(corner, ground, 24).blobs();
    let mut discs: Vec<Rect> = blobs.into_iter().filter(is_disc).map(|blob| blob.rect).collect();
    // Dense characters can be as solid, but they stand closer together.
    let all = discs.clone();
    discs.retain(|disc| !all.iter().any(|other| other != disc && other.overlaps(disc.inset(-disc.width() / 3, 0))));
    let level_with = |one: &Rect| -> Vec<Rect> {
        let is_level = |disc: &Rect| (disc.top - one.top).abs() <= 2 && (disc.width() - one.width()).abs() <= 2;
        discs.iter().copied().filter(is_level).collect()
    };
    discs.iter().map(level_with).find(|row| row.len() == 3).unwrap_or_default()
}
