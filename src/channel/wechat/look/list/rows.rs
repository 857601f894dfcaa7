//! Reads the rows of the chat list: name, time and preview.

use super::avatars::find_avatars;
use super::badge::{badge_number, find_badge, without_badges};
use super::grounds::grounds_across;
use super::sidebar::Sidebar;
use crate::channel::wechat::look::measures::Unit;
use crate::channel::window::screen::Row;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;
use crate::vision::tone::{Tone, differs};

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

impl Sidebar {
    pub fn rows(&self, planes: &Planes, requests: &mut Requests) -> Rows {
        let grounds = grounds_across(planes, self.area);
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

/// The left edge of a bar that floats over the rows: an upright edge longer than any stroke of text.
fn scroll_bar(planes: &Planes, list: Rect, unit: Unit) -> Option<i32> {
    let is_edge = |x: &i32| {
        let steps: Vec<bool> =
            (list.top..list.bottom).map(|y| planes.at(*x, y).luma.abs_diff(planes.at(x - 2, y).luma) >= 8).collect();
        steps.split(|step| !step).any(|run| run.len() as i32 >= unit.of(50))
    };
    (list.right - unit.of(40)..list.right - 2).find(is_edge).map(|edge| edge - 1)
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
