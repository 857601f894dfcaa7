//! Reads the rows of the chat list: name, time and preview.

use super::avatars::find_avatars;
use super::badge::{badge_number, find_badge, without_badges};
use super::grounds::grounds_across;
use super::sidebar::Sidebar;
use crate::channel::wechat::look::colours::CLEAR_CONTRAST;
use crate::channel::wechat::look::measures::{AvatarPercent, Unit};
use crate::channel::window::screen::Row;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;
use crate::vision::tone::{Tone, differs};
use crate::vision::units::{Levels, SOFT_EDGE, Share};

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
        const TEXT_INDENT: AvatarPercent = AvatarPercent(19);
        const RIGHT_MARGIN: AvatarPercent = AvatarPercent(18);
        const PREVIEW_TOP: AvatarPercent = AvatarPercent(54);
        const TEXT_ABOVE_AVATAR: AvatarPercent = AvatarPercent(6);
        const TEXT_BELOW_AVATAR: AvatarPercent = AvatarPercent(8);
        const TEXT_CONTRAST: Levels = 22;
        const LEAST_AVATAR_IN_VIEW: Share = 0.3;
        const GAP_BEFORE_THE_BELL: AvatarPercent = AvatarPercent(45);
        const BELL_ZONE: AvatarPercent = AvatarPercent(55);
        const NAME_FONT: AvatarPercent = AvatarPercent(36);
        const TIME_FONT: AvatarPercent = AvatarPercent(27);
        const PREVIEW_FONT: AvatarPercent = AvatarPercent(31);
        const ROW_PADDING: AvatarPercent = AvatarPercent(30);
        const SHADE_CONTRAST: Levels = 4;

        let unit = Unit(avatar.width());
        let text = self
            .area
            .with_columns(avatar.right + unit.of(TEXT_INDENT), (self.area.right - unit.of(RIGHT_MARGIN)).min(right));
        let middle = avatar.top + unit.of(PREVIEW_TOP);
        let upper =
            Rect::new(text.left, avatar.top - unit.of(TEXT_ABOVE_AVATAR), text.right, middle).intersect(self.area);
        let lower = text.with_rows(middle, avatar.bottom + unit.of(TEXT_BELOW_AVATAR)).intersect(self.area);
        let ground = if upper.is_empty() { ground } else { planes.ground(upper.union(lower)) };
        let ink = Ink::with_contrast(planes, upper.union(lower), ground, TEXT_CONTRAST);
        let (name, time) = split_time(&ink, upper, unit);
        let clipped = avatar.top < self.area.top || avatar.bottom > self.area.bottom;
        if name.is_none()
            && planes.apart_from(avatar, ground, CLEAR_CONTRAST).share(avatar.intersect(self.area))
                < LEAST_AVATAR_IN_VIEW
        {
            return None;
        }
        let whole = |line: &Rect| line.top > self.area.top && line.bottom < self.area.bottom;
        let mut read =
            |line: Option<Rect>, font| line.filter(whole).map(|line| requests.add(planes, line, ground, font));
        let mut preview = ink.clusters(lower, unit.of(GAP_BEFORE_THE_BELL));
        // The crossed bell of a muted chat.
        preview.pop_if(|last| last.left > text.right - unit.of(BELL_ZONE));
        let (name, time) = (read(name, unit.of(NAME_FONT)), read(time, unit.of(TIME_FONT)));
        let preview = preview.into_iter().reduce(Rect::union).filter(whole);
        let preview = preview.map(|line| requests.add_for_a_glance(planes, line, ground, unit.of(PREVIEW_FONT)));
        let rect = self
            .area
            .with_rows(avatar.top - unit.of(ROW_PADDING), avatar.bottom + unit.of(ROW_PADDING))
            .intersect(self.area);
        Some(FoundRow {
            row: Row { shaded: differs(ground, self.plain, SHADE_CONTRAST), clipped, rect, ..Row::default() },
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
    const BAR_CONTRAST: Levels = 8;
    const SHORTEST_BAR: AvatarPercent = AvatarPercent(50);
    const BAR_ZONE: AvatarPercent = AvatarPercent(40);

    let is_edge = |x: &i32| {
        let steps: Vec<bool> = (list.top..list.bottom)
            .map(|y| planes.at(*x, y).luma.abs_diff(planes.at(x - SOFT_EDGE, y).luma) >= BAR_CONTRAST)
            .collect();
        steps.split(|step| !step).any(|run| run.len() as i32 >= unit.of(SHORTEST_BAR))
    };
    (list.right - unit.of(BAR_ZONE)..list.right - SOFT_EDGE).find(is_edge).map(|edge| edge - 1)
}

/// The name, and the time that shares its line. A cut name can come as close as a space, so the
/// time is told by being flush right and fainter.
fn split_time(ink: &Ink, line: Rect, unit: Unit) -> (Option<Rect>, Option<Rect>) {
    const GAP_BETWEEN_PARTS: AvatarPercent = AvatarPercent(5);
    const START_OF_THE_NAME: AvatarPercent = AvatarPercent(70);
    const FLUSH_RIGHT: AvatarPercent = AvatarPercent(40);
    const TALLEST_DOTS: AvatarPercent = AvatarPercent(12);
    const WIDEST_GAP_IN_A_TIME: AvatarPercent = AvatarPercent(22);
    const GAP_AFTER_AN_ELLIPSIS: AvatarPercent = AvatarPercent(7);
    const TIME_INK_PER_NAME_INK: Share = 0.8;
    const GAP_BETWEEN_DIGITS: AvatarPercent = AvatarPercent(13);
    const TIME_PAST_THE_CENTRE: AvatarPercent = AvatarPercent(30);
    const FURTHEST_NAME: AvatarPercent = AvatarPercent(50);

    let mut parts = ink.clusters(line, unit.of(GAP_BETWEEN_PARTS));
    let name_strength = parts.first().map_or(0.0, |first| {
        ink.strength(
            first.with_columns(first.left, first.left + unit.of(START_OF_THE_NAME)).with_rows(line.top, line.bottom),
        )
    });
    let mut time: Option<Rect> = None;
    while let Some(part) = parts.last().copied() {
        let belongs = match time {
            None => part.right > line.right - unit.of(FLUSH_RIGHT),
            Some(time) => {
                let gap = time.left - part.right;
                let dots = part.height() < unit.of(TALLEST_DOTS) && part.top > time.centre().y;
                gap < unit.of(WIDEST_GAP_IN_A_TIME)
                    && !(dots && gap > unit.of(GAP_AFTER_AN_ELLIPSIS))
                    && (ink.strength(part) < name_strength * TIME_INK_PER_NAME_INK || gap < unit.of(GAP_BETWEEN_DIGITS))
            }
        };
        if !belongs || part.left < line.centre().x - unit.of(TIME_PAST_THE_CENTRE) {
            break;
        }
        time = Some(time.map_or(part, |time| time.union(part)));
        parts.pop();
    }
    let name = parts.into_iter().reduce(Rect::union).filter(|name| name.left < line.left + unit.of(FURTHEST_NAME));
    (name, time)
}
