//! Finds the rows of the chat list by their avatars.

use crate::system::geometry::Rect;
use crate::vision::grounds::Grounds;
use crate::vision::median::median;
use crate::vision::planes::Planes;

/// Where each row's avatar is, or would be: rows are evenly spaced, so those found place the rest.
pub fn find_avatars(planes: &Planes, grounds: &Grounds, area: Rect) -> Vec<Rect> {
    let strip = area.with_columns(area.left, area.left + area.width() * 2 / 5);
    let solid = grounds.apart(planes, strip, 7).closed(3).opened((area.width() / 22).max(6));
    let blobs = solid.blobs();
    let cores = blobs.iter().filter_map(|blob| solid.core(blob.rect));
    let squares: Vec<Rect> = cores
        .filter(|rect| {
            rect.width() >= 22
                && (rect.width() - rect.height()).abs() * 9 <= rect.width()
                && (rect.left - area.left) * 3 < rect.width() * 2
        })
        .collect();
    let (Some(size), Some(left)) =
        (median(squares.iter().map(|rect| rect.width())), median(squares.iter().map(|rect| rect.left)))
    else {
        return Vec::new();
    };
    let fits = |rect: &&Rect| (rect.width() - size).abs() * 10 <= size && (rect.left - left).abs() * 10 <= size;
    let mut tops: Vec<i32> = squares.iter().filter(fits).map(|rect| rect.bottom - size).collect();
    tops.sort_unstable();
    // Two avatars several rows apart give the pitch too, since it lies between 1.55 and 1.95 avatars.
    let rows_in = |distance: i32| ((distance * 100 + size * 88) / (size * 177)).max(1);
    let distances = || tops.windows(2).map(|pair| pair[1] - pair[0]);
    let nearest = distances().map(rows_in).min();
    let pitches = distances()
        .filter(|distance| Some(rows_in(*distance)) == nearest)
        .map(|distance| distance * 16 / rows_in(distance));
    let pitch = median(pitches).unwrap_or(size * 16 * 18 / 10).max(size * 16);
    let (Some(first), Some(last)) = (tops.first().copied(), tops.last().copied()) else { return Vec::new() };

    let mut all: Vec<i32> =
        (1..).map(|row| first - row * pitch / 16).take_while(|top| top + size > area.top + 4).collect();
    for pair in tops.windows(2) {
        let rows = ((pair[1] - pair[0]) * 16 + pitch / 4) / pitch;
        all.extend((0..rows.max(1)).map(|row| pair[0] + row * pitch / 16));
    }
    all.extend((0..).map(|row| last + row * pitch / 16).take_while(|top| *top < area.bottom - 4));
    all.sort_unstable();
    all.into_iter().map(|top| Rect::sized(left, top, size, size)).collect()
}
