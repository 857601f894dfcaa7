//! Finds the chat's title by its place in the header, however short it is.

use std::ops::RangeInclusive;

use super::colours::{CLEAR_CONTRAST, SOLID_CONTRAST};
use super::measures::{AvatarPercent, Unit};
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::mask::Blob;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;
use crate::vision::units::{Levels, Pixels, Ratio, SOFT_EDGE, Share};

pub fn find(planes: &Planes, header: Rect, ground: Tone, unit: Unit) -> Option<Rect> {
    const SIDE_MARGIN: Pixels = 3;
    const TITLE_CONTRAST: Levels = 36;
    const TITLE_ZONE: Ratio = Ratio(6, 10);
    const GAP_WITHIN_A_LINE: AvatarPercent = AvatarPercent(3);
    const GAP_AFTER_THE_TITLE: AvatarPercent = AvatarPercent(75);
    const TALLEST_TITLE: AvatarPercent = AvatarPercent(50);
    const GAP_BELOW_THE_PIN: AvatarPercent = AvatarPercent(30);

    let area = header.inset(SIDE_MARGIN, SOFT_EDGE);
    let mut ink = Ink::with_contrast(planes, area, ground, TITLE_CONTRAST);
    for button in window_buttons(planes, area, ground, unit) {
        ink.mask.clear(button.inset(-SOFT_EDGE, -SOFT_EDGE));
    }
    // Buttons and icons keep to the right, at heights of their own.
    let left = area.with_columns(area.left, area.left + TITLE_ZONE.of(area.width()));
    let starts = ink
        .mask
        .row_counts(left)
        .bands(1, unit.of(GAP_WITHIN_A_LINE))
        .into_iter()
        .map(|rows| area.with_rows(rows.start, rows.end));
    let mut lines: Vec<Rect> = Vec::new();
    for line in starts.filter_map(|band| ink.clusters(band, unit.of(GAP_AFTER_THE_TITLE)).first().copied()) {
        match lines.last_mut() {
            Some(last) if line.bottom - last.top <= unit.of(TALLEST_TITLE) => *last = last.union(line),
            _ if line.left < left.right => lines.push(line),
            _ => {}
        }
    }
    // A detached window has its pin in a strip above the title.
    if lines.len() > 1
        && lines[0].width() <= lines[0].height()
        && lines[1].top - lines[0].bottom > unit.of(GAP_BELOW_THE_PIN)
    {
        lines.remove(0);
    }
    lines.first().map(|line| without_badge(planes, &ink, *line, ground, unit))
}

/// A grey badge such as "AI" can follow the title: a filled box, in fainter ink.
fn without_badge(planes: &Planes, ink: &Ink, line: Rect, ground: Tone, unit: Unit) -> Rect {
    const GAP_BEFORE_A_BADGE: AvatarPercent = AvatarPercent(6);
    const LOWEST_BADGE: AvatarPercent = AvatarPercent(20);
    const LEAST_FILLED: Share = 0.8;
    const BADGE_INK_PER_TITLE_INK: Share = 0.7;

    let mut parts = ink.clusters(line, unit.of(GAP_BEFORE_A_BADGE));
    let is_badge = |part: &mut Rect| {
        let filled = planes.mask(*part, |tone| tone.is_neutral() && tone.luma.abs_diff(ground.luma) >= CLEAR_CONTRAST);
        part.width() >= part.height()
            && part.height() > unit.of(LOWEST_BADGE)
            && filled.share(*part) > LEAST_FILLED
            && ink.strength(*part) < ink.strength(line) * BADGE_INK_PER_TITLE_INK
    };
    parts.pop_if(is_badge);
    parts.into_iter().reduce(Rect::union).unwrap_or(line)
}

/// The three equal discs of a Mac window.
fn window_buttons(planes: &Planes, header: Rect, ground: Tone, unit: Unit) -> Vec<Rect> {
    const CORNER_WIDTH: AvatarPercent = AvatarPercent(260);
    const DISC_SIZES: RangeInclusive<AvatarPercent> = AvatarPercent(15)..=AvatarPercent(55);
    const LEAST_GAP_PER_DISC: Ratio = Ratio(1, 3);
    const MOST_UNEQUAL: Pixels = 2;
    const BUTTONS: usize = 3;

    let corner = header.with_columns(header.left, header.left + unit.of(CORNER_WIDTH));
    let is_disc = |blob: &Blob| blob.is_square() && unit.range(DISC_SIZES).contains(&blob.rect.width());
    let blobs = planes.apart_from(corner, ground, SOLID_CONTRAST).blobs();
    let mut discs: Vec<Rect> = blobs.into_iter().filter(is_disc).map(|blob| blob.rect).collect();
    // Dense characters can be as solid, but they stand closer together.
    let all = discs.clone();
    discs.retain(|disc| {
        !all.iter().any(|other| other != disc && other.overlaps(disc.inset(-LEAST_GAP_PER_DISC.of(disc.width()), 0)))
    });
    let level_with = |one: &Rect| -> Vec<Rect> {
        let is_level = |disc: &Rect| {
            (disc.top - one.top).abs() <= MOST_UNEQUAL && (disc.width() - one.width()).abs() <= MOST_UNEQUAL
        };
        discs.iter().copied().filter(is_level).collect()
    };
    discs.iter().map(level_with).find(|row| row.len() == BUTTONS).unwrap_or_default()
}
