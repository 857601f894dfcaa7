//! Reads the chat list: the search field, and rows found by their avatars.

use super::avatars::{Unit, median};
use crate::channel::window::screen::Row;
use crate::system::frame::{channels, colour};
use crate::system::geometry::{Point, Rect};
use crate::vision::lines::{Ink, STRONG};
use crate::vision::mask::Mask;
use crate::vision::planes::{Planes, Tone, differs, is_green, is_red};
use crate::vision::texts::{LineId, Requests, Texts};

pub struct Sidebar {
    pub search: Option<Rect>,
    /// The field is in use, so the list may show results.
    pub searching: bool,
    /// Where the rows are.
    pub area: Rect,
    /// The list's own tone, that of a row neither pinned nor selected.
    plain: Tone,
}

/// The background of each row of pixels, which changes with pinned and selected chats.
pub struct Grounds {
    top: i32,
    tones: Vec<Tone>,
}

impl Grounds {
    /// From the margins, for rows that a field may fill.
    fn at_the_sides(planes: &Planes, list: Rect) -> Self {
        let inset = (list.width() / 60).max(3);
        let middle = list.left + list.width() * 3 / 4;
        Self::of(
            planes,
            list,
            [list.left + inset, list.left + inset + 1, list.right - inset, list.right - inset * 2, middle],
        )
    }

    /// From the whole width, of which neither text, avatar nor scroll bar takes half. The margin counts most.
    pub fn across(planes: &Planes, list: Rect) -> Self {
        let column = |index: usize| list.left + (list.width() * (index as i32 - 7) / 24).max(3);
        Self::of(planes, list, std::array::from_fn::<_, 31, _>(column))
    }

    fn of<const N: usize>(planes: &Planes, list: Rect, columns: [i32; N]) -> Self {
        let tone = |y: i32| {
            let tones = columns.map(|x| planes.at(x, y));
            let alike = |tone: &&Tone| tones.iter().filter(|other| other.luma.abs_diff(tone.luma) <= 2).count();
            *tones.iter().max_by_key(alike).unwrap_or(&tones[0])
        };
        Self { top: list.top, tones: (list.top..list.bottom.max(list.top + 1)).map(tone).collect() }
    }

    pub fn at(&self, y: i32) -> Tone {
        self.tones[((y - self.top).max(0) as usize).min(self.tones.len() - 1)]
    }

    pub fn apart(&self, planes: &Planes, area: Rect, tolerance: u8) -> Mask {
        planes.mask_by_row(area, |y| {
            let ground = self.at(y);
            move |tone| differs(tone, ground, tolerance)
        })
    }
}

impl Sidebar {
    pub fn find(planes: &Planes, list: Rect, header_bottom: Option<i32>) -> Self {
        let head = list.with_rows(list.top, header_bottom.unwrap_or(list.top + list.width() * 2 / 5).min(list.bottom));
        let blobs = Grounds::at_the_sides(planes, head).apart(planes, head, planes.noise()).closed(3).blobs();
        let is_field =
            |rect: &Rect| rect.width() * 2 > list.width() && rect.width() > rect.height() * 3 && rect.height() >= 14;
        let search = blobs.iter().map(|blob| blob.rect).find(is_field);
        let searching = search.is_some_and(|field| {
            // Between the magnifier and the button that clears the query.
            let text = field.inset(field.height(), field.height() / 6);
            let ink = Ink::new(planes, text, planes.ground(text));
            // An empty field shows its focus by a green caret or outline.
            let focused = planes.colour_mask(field, is_green).count(field) * 3 > field.height();
            focused || ink.mask.bounds(text).is_some_and(|written| ink.strength(written) >= STRONG)
        });
        // A pinned message makes the chat's header deeper than the list's.
        let level = header_bottom.filter(|bottom| search.is_none_or(|field| *bottom <= field.bottom + field.height()));
        let top = level.or(search.map(|field| field.bottom + field.height() * 2 / 5)).unwrap_or(list.top);
        let beside = search.map_or(head, |field| field.with_columns(list.left + 2, field.left - 1));
        Self { search, searching, area: list.with_rows(top, list.bottom), plain: planes.ground(beside) }
    }

    pub fn rows(&self, planes: &Planes, requests: &mut Requests) -> Rows {
        let grounds = Grounds::across(planes, self.area);
        let avatars = find_avatars(planes, &grounds, self.area);
        let unit = avatars.first().map(|avatar| Unit(avatar.width()));
        let right = unit.and_then(|unit| scroll_bar(planes, self.area, unit)).unwrap_or(self.area.right);
        let plain = without_badges(planes, &avatars, &grounds);
        let mut row = |avatar: &Rect| {
            let (badge, ground) = (find_badge(planes, *avatar, Unit(avatar.width())), grounds.at(avatar.centre().y));
            let found = self.row(plain.as_ref().unwrap_or(planes), *avatar, right, ground, requests)?;
            let count = badge.and_then(|badge| badge_number(planes, badge, Unit(avatar.width()), requests));
            Some(FoundRow { row: Row { unread: badge.is_some(), ..found.row }, count, ..found })
        };
        let (found, avatars) = avatars.iter().filter_map(|avatar| Some((row(avatar)?, *avatar))).unzip();
        Rows { found, unit, avatars }
    }

    /// `right` is where a scroll bar begins.
    fn row(
        &self,
        planes: &Planes,
        avatar: Rect,
        right: i32,
        ground: Tone,
        requests: &mut Requests,
    ) -> Option<FoundRow> {
        let unit = Unit(avatar.width());
        let text = self.area.with_columns(avatar.right + unit.of(19), (self.area.right - unit.of(18)).min(right));
        let middle = avatar.top + unit.of(54);
        let upper = Rect::new(text.left, avatar.top - unit.of(6), text.right, middle).intersect(self.area);
        let lower = text.with_rows(middle, avatar.bottom + unit.of(8)).intersect(self.area);
        let ground = if upper.is_empty() { ground } else { planes.ground(upper.union(lower)) };
        let ink = Ink::with_contrast(planes, upper.union(lower), ground, 22);
        let (name, time) = split_time(&ink, upper, unit);
        let clipped = avatar.top < self.area.top || avatar.bottom > self.area.bottom;
        if name.is_none() && planes.apart_from(avatar, ground, 12).share(avatar.intersect(self.area)) < 0.3 {
            return None;
        }
        let whole = |line: &Rect| line.top > self.area.top && line.bottom < self.area.bottom;
        let mut read =
            |line: Option<Rect>, font| line.filter(whole).map(|line| requests.add(planes, line, ground, font));
        let mut preview = ink.clusters(lower, unit.of(45));
        // The crossed bell of a muted chat.
        preview.pop_if(|last| last.left > text.right - unit.of(55));
        let (name, time) = (read(name, unit.of(36)), read(time, unit.of(27)));
        let preview = read(preview.into_iter().reduce(Rect::union), unit.of(31));
        let rect = self.area.with_rows(avatar.top - unit.of(30), avatar.bottom + unit.of(30)).intersect(self.area);
        Some(FoundRow {
            row: Row { shaded: differs(ground, self.plain, 4), clipped, rect, ..Row::default() },
            name,
            time,
            preview,
            count: None,
        })
    }
}

pub struct Rows {
    found: Vec<FoundRow>,
    pub unit: Option<Unit>,
    pub avatars: Vec<Rect>,
}

struct FoundRow {
    row: Row,
    name: Option<LineId>,
    time: Option<LineId>,
    preview: Option<LineId>,
    count: Option<LineId>,
}

impl Rows {
    pub fn finish(self, texts: &Texts) -> Vec<Row> {
        let text = |id: Option<LineId>| id.map(|id| texts[id].text.clone()).unwrap_or_default();
        let finish = |found: FoundRow| Row {
            name: Some(text(found.name)).filter(|name| !name.is_empty()),
            confidence: found.name.map_or(0.0, |id| texts[id].confidence),
            preview: text(found.preview),
            time: text(found.time),
            unread_count: text(found.count).parse().ok(),
            ..found.row
        };
        self.found.into_iter().map(finish).collect()
    }
}

/// A badge overhangs its avatar as far as the name, and one of two digits further. `None` if there is none.
fn without_badges(planes: &Planes, avatars: &[Rect], grounds: &Grounds) -> Option<Planes<'static>> {
    let mut plain: Option<Planes> = None;
    for avatar in avatars {
        let unit = Unit(avatar.width());
        let Some(badge) = find_badge(planes, *avatar, unit) else { continue };
        let overhang = badge.inset(-2, -2).with_columns(avatar.right + unit.of(12), badge.right + 2);
        let paper = colour(planes.colour_of(grounds.at(avatar.centre().y), overhang.inset(-unit.0, -2)));
        // Its digits end before the name begins, and the name may be drawn over its rim.
        let is_badge = |x: i32, y: i32| {
            let [red, green, _] = channels(planes.frame.at(x, y));
            x < avatar.right + unit.of(24) || red > green.saturating_add(12) && red > 110
        };
        plain.get_or_insert_with(|| planes.to_owned()).repaint(overhang, |x, y| is_badge(x, y).then_some(paper));
    }
    plain
}

/// The left edge of a bar that floats over the rows: an upright edge longer than any stroke of text.
fn scroll_bar(planes: &Planes, list: Rect, unit: Unit) -> Option<i32> {
    let is_edge = |x: &i32| {
        let steps: Vec<bool> =
            (list.top..list.bottom).map(|y| planes.at(*x, y).luma.abs_diff(planes.at(x - 2, y).luma) >= 8).collect();
        steps.split(|step| !step).any(|run| run.len() as i32 >= unit.of(50))
    };
    (list.right - unit.of(40)..list.right - 2).find(is_edge).map(|edge| edge - 1)
}

/// Where each row's avatar is, or would be: rows are evenly spaced, so those found place the rest.
fn find_avatars(planes: &Planes, grounds: &Grounds, area: Rect) -> Vec<Rect> {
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

/// The name, and the time that shares its line. A cut name can come as close as a space, so the
/// time is told by being flush right and fainter.
fn split_time(ink: &Ink, line: Rect, unit: Unit) -> (Option<Rect>, Option<Rect>) {
    let mut parts = ink.clusters(line, unit.of(5));
    let name_strength = parts.first().map_or(0.0, |first| {
        ink.strength(first.with_columns(first.left, first.left + unit.of(70)).with_rows(line.top, line.bottom))
    });
    let mut time: Option<Rect> = None;
    while let Some(part) = parts.last().copied() {
        let belongs = match time {
            None => part.right > line.right - unit.of(40),
            Some(time) => {
                let gap = time.left - part.right;
                let dots = part.height() < unit.of(12) && part.top > time.centre().y;
                gap < unit.of(22)
                    && !(dots && gap > unit.of(7))
                    && (ink.strength(part) < name_strength * 0.8 || gap < unit.of(13))
            }
        };
        if !belongs || part.left < line.centre().x - unit.of(30) {
            break;
        }
        time = Some(time.map_or(part, |time| time.union(part)));
        parts.pop();
    }
    let name = parts.into_iter().reduce(Rect::union).filter(|name| name.left < line.left + unit.of(50));
    (name, time)
}

/// A red disc on the avatar's top right corner. It overhangs, as no red avatar does.
fn find_badge(planes: &Planes, avatar: Rect, unit: Unit) -> Option<Rect> {
    let corner = Point { x: avatar.right, y: avatar.top };
    let around =
        Rect::new(corner.x - unit.of(50), corner.y - unit.of(30), corner.x + unit.of(42), corner.y + unit.of(32));
    let mut red = planes.colour_mask(around, is_red);
    let whole = red.bounds(around)?;
    red.clear(avatar.inset(-1, -1));
    let beyond_both_edges = |rect: &Rect| rect.top < avatar.top - 1 && rect.right > avatar.right + 1;
    let overhang =
        red.bounds(around).filter(|rect| beyond_both_edges(rect) && red.count(around) >= unit.of(7).pow(2))?;
    // On a red avatar, only the overhang says how large the disc is.
    let across = (overhang.bottom - overhang.top).max(unit.of(20));
    Some(whole.intersect(Rect::new(
        overhang.left.min(overhang.right - across),
        overhang.top,
        overhang.right,
        overhang.top + across,
    )))
}

fn badge_number(planes: &Planes, badge: Rect, unit: Unit, requests: &mut Requests) -> Option<LineId> {
    if badge.height() < unit.of(33) {
        return None;
    }
    let ground = planes.commonest(badge.with_columns(badge.centre().x, badge.right), |tone| tone.chroma > 80)?;
    let white = planes.sharp_mask(badge, |tone| tone.luma > ground.luma.saturating_add(35));
    // What touches the edge is the list or the avatar, showing in the disc's corners.
    let is_digit = |rect: &Rect| rect.height() * 4 > badge.height() && badge.inset(1, 1).intersect(*rect) == *rect;
    let digits = white.blobs().into_iter().map(|blob| blob.rect).filter(is_digit).reduce(Rect::union)?;
    Some(requests.add_plain(planes, digits, ground, digits.height() * 5 / 4))
}
