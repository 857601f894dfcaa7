//! Finds the rows of the chat list by their avatars.

use crate::channel::wechat::look::measures::{AvatarPercent, LIST_PINHOLE};
use crate::system::geometry::Rect;
use crate::vision::grounds::Grounds;
use crate::vision::median::median;
use crate::vision::planes::Planes;
use crate::vision::units::{Levels, PERCENT, Pixels, Ratio};

/// The pitch is kept in such parts of a pixel, or its error would add up from row to row.
const SUBPIXELS: i32 = 16;

/// Where each row's avatar is, or would be: rows are evenly spaced, so those found place the rest.
pub fn find_avatars(planes: &Planes, grounds: &Grounds, area: Rect) -> Vec<Rect> {
    const MOST_STRAY_PER_SIZE: Ratio = Ratio(1, 10);
    const LEAST_IN_VIEW: Pixels = 4;
    /// A distance this much short of a whole row still counts as one.
    const ROW_SLACK: Ratio = Ratio(1, 4);

    let squares = find_squares(planes, grounds, area);
    let (Some(size), Some(left)) =
        (median(squares.iter().map(|rect| rect.width())), median(squares.iter().map(|rect| rect.left)))
    else {
        return Vec::new();
    };
    let fits = |rect: &&Rect| {
        Ratio((rect.width() - size).abs(), size) <= MOST_STRAY_PER_SIZE
            && Ratio((rect.left - left).abs(), size) <= MOST_STRAY_PER_SIZE
    };
    let mut tops: Vec<i32> = squares.iter().filter(fits).map(|rect| rect.bottom - size).collect();
    tops.sort_unstable();
    let pitch = row_pitch(&tops, size);
    let (Some(first), Some(last)) = (tops.first().copied(), tops.last().copied()) else { return Vec::new() };

    let mut all: Vec<i32> = (1..)
        .map(|row| first - row * pitch / SUBPIXELS)
        .take_while(|top| top + size > area.top + LEAST_IN_VIEW)
        .collect();
    for pair in tops.windows(2) {
        let rows = ((pair[1] - pair[0]) * SUBPIXELS + ROW_SLACK.of(pitch)) / pitch;
        all.extend((0..rows.max(1)).map(|row| pair[0] + row * pitch / SUBPIXELS));
    }
    all.extend((0..).map(|row| last + row * pitch / SUBPIXELS).take_while(|top| *top < area.bottom - LEAST_IN_VIEW));
    all.sort_unstable();
    all.into_iter().map(|top| Rect::sized(left, top, size, size)).collect()
}

fn find_squares(planes: &Planes, grounds: &Grounds, area: Rect) -> Vec<Rect> {
    const AVATAR_ZONE: Ratio = Ratio(2, 5);
    const AVATAR_CONTRAST: Levels = 7;
    const THICKEST_STROKE_PER_WIDTH: Ratio = Ratio(1, 22);
    const STROKE_AT_LEAST: Pixels = 6;
    const SMALLEST_AVATAR: Pixels = 22;
    const MOST_UNEVEN: Ratio = Ratio(1, 9);
    const WIDEST_MARGIN_PER_SIZE: Ratio = Ratio(2, 3);

    let strip = area.with_columns(area.left, area.left + AVATAR_ZONE.of(area.width()));
    let solid = grounds
        .apart(planes, strip, AVATAR_CONTRAST)
        .closed(LIST_PINHOLE)
        .opened(THICKEST_STROKE_PER_WIDTH.of(area.width()).max(STROKE_AT_LEAST));
    let blobs = solid.blobs();
    let cores = blobs.iter().filter_map(|blob| solid.core(blob.rect));
    cores
        .filter(|rect| {
            rect.width() >= SMALLEST_AVATAR
                && Ratio((rect.width() - rect.height()).abs(), rect.width()) <= MOST_UNEVEN
                && Ratio(rect.left - area.left, rect.width()) < WIDEST_MARGIN_PER_SIZE
        })
        .collect()
}

/// From one row to the next, in `SUBPIXELS`.
fn row_pitch(tops: &[i32], size: Pixels) -> i32 {
    const MIDDLING_PITCH: AvatarPercent = AvatarPercent(177);
    const USUAL_PITCH_PER_SIZE: Ratio = Ratio(18, 10);

    // Two avatars several rows apart give the pitch too, since it lies between 1.55 and 1.95 avatars.
    let rows_in =
        |distance: i32| ((distance * PERCENT + size * (MIDDLING_PITCH.0 / 2)) / (size * MIDDLING_PITCH.0)).max(1);
    let distances = || tops.windows(2).map(|pair| pair[1] - pair[0]);
    let nearest = distances().map(rows_in).min();
    let pitches = distances()
        .filter(|distance| Some(rows_in(*distance)) == nearest)
        .map(|distance| distance * SUBPIXELS / rows_in(distance));
    median(pitches).unwrap_or(USUAL_PITCH_PER_SIZE.of(size * SUBPIXELS)).max(size * SUBPIXELS)
}
