//! Rows of an avatar, a name and a preview: the chat list, and the results of a search.

use super::sheet::{AvatarPercent, Sheet, Unit, around, commonest};
use super::style::Preview;
use crate::channel::window::screen::{Row, SearchResult, Section};
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::mask::Blob;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;
use crate::vision::tone::differs;
use crate::vision::units::{INK_CONTRAST, Levels, Pixels, Ratio, Share};

const SMALLEST_AVATAR: Pixels = 20;
/// Above and below the avatar.
const PADDING: AvatarPercent = AvatarPercent(18);
/// At a row's end, where a time, a badge and a button come and go. The preview is read only up to there.
const CHANGING_END: AvatarPercent = AvatarPercent(350);
const GAP_IN_A_WORD: AvatarPercent = AvatarPercent(10);
const SAME_SHADE: Levels = 4;

pub struct List<'a> {
    sheet: Sheet<'a>,
    pub unit: Unit,
    /// Of the rows that are wholly in view.
    pub avatars: Vec<Rect>,
}

pub struct FoundRow {
    row: Row,
    name: LineId,
    preview: Option<LineId>,
    time: Option<LineId>,
    count: Option<LineId>,
}

impl<'a> List<'a> {
    pub fn find(planes: &'a Planes<'a>, area: Rect) -> Option<Self> {
        const LEAST_DENSITY: Share = 0.5;
        const TALLEST_TEXT: AvatarPercent = AvatarPercent(70);
        let mut sheet = Sheet::new(planes, area, |y| [commonest(planes, area.with_rows(y, y + 1)); 2]);
        let blobs = sheet.mask.blobs();
        let is_avatar = |blob: &&Blob| {
            let (rect, side) = (blob.rect, blob.rect.width());
            side >= SMALLEST_AVATAR
                && (side - rect.height()).abs() <= 1
                && rect.left < area.left + side
                && blob.density() > LEAST_DENSITY
        };
        let candidates: Vec<Rect> = blobs.iter().filter(is_avatar).map(|blob| blob.rect).collect();
        let like = |one: Rect| {
            let is_like =
                move |other: &Rect| (other.left - one.left).abs() <= 1 && (other.right - one.right).abs() <= 1;
            candidates.iter().copied().filter(is_like).collect::<Vec<_>>()
        };
        let usual = *candidates.iter().max_by_key(|one| (like(**one).len(), one.width()))?;
        let (unit, avatars) = (Unit(usual.width()), like(usual));
        // Buttons, frames and the scroll bar.
        for tall in
            blobs.iter().filter(|blob| blob.rect.left > usual.right && blob.rect.height() > unit.of(TALLEST_TEXT))
        {
            sheet.mask.clear(tall.rect);
        }
        let mut list = Self { sheet, unit, avatars };
        list.add_faint_avatars(usual);
        Some(list)
    }

    /// An avatar can be as pale as the list. Its row shows by a name, a time and a preview with a gap before them.
    fn add_faint_avatars(&mut self, usual: Rect) {
        const ABOVE_THE_NAME: AvatarPercent = AvatarPercent(10);
        let (unit, area) = (self.unit, self.sheet.area);
        let words = area.with_columns(usual.right + unit.of(PADDING), area.centre().x);
        for pair in self.sheet.lines(words, unit.font()).windows(2) {
            let top = pair[0].top - unit.of(ABOVE_THE_NAME);
            let avatar = usual.with_rows(top, top + unit.0);
            let gap = avatar.with_columns(avatar.right + 1, words.left);
            let end = pair[0].with_columns(area.centre().x, area.right);
            let has_a_time = || self.sheet.mask.bounds(end).is_some();
            if pair[1].bottom <= avatar.bottom + unit.of(PADDING)
                && !self.avatars.iter().any(|known| known.overlaps(avatar))
                && avatar.top > area.top + unit.of(PADDING)
                && avatar.bottom + unit.of(PADDING) < area.bottom
                && self.sheet.mask.count(gap) == 0
                && has_a_time()
            {
                self.avatars.push(avatar);
            }
        }
        self.avatars.sort_by_key(|avatar| avatar.top);
    }

    /// What stands beside an avatar: the line of the name, and the one below it.
    fn halves(&self, avatar: Rect) -> [Rect; 2] {
        let (area, padding) = (self.sheet.area, self.unit.of(PADDING));
        let beside = avatar.inset(0, -padding).with_columns(avatar.right + padding, area.right).intersect(area);
        let ink = self.sheet.mask.row_counts(beside);
        let middle = avatar.centre().y;
        let split =
            (middle - padding..middle + padding).min_by_key(|y| (ink.at(*y), (y - middle).abs())).unwrap_or(middle);
        [beside.with_rows(beside.top, split), beside.with_rows(split, beside.bottom)]
    }

    pub fn rows(&self, preview: Preview, requests: &mut Requests) -> Vec<FoundRow> {
        self.avatars.iter().filter_map(|avatar| self.row(*avatar, preview, requests)).collect()
    }

    fn row(&self, avatar: Rect, preview: Preview, requests: &mut Requests) -> Option<FoundRow> {
        let (sheet, unit, area) = (&self.sheet, self.unit, self.sheet.area);
        let [upper, lower] = self.halves(avatar);
        let badge = self.badge(lower);
        let (icon, after_icon) = self.group_icon(sheet.mask.bounds(upper)?);
        let mut words = sheet.clusters(after_icon, unit.of(GAP_IN_A_WORD));
        let is_time = |word: &Rect| word.left > area.centre().x && sheet.is_grey(*word);
        let in_name = words.windows(2).take_while(|pair| pair[1].left - pair[0].right < unit.0 && !is_time(&pair[1]));
        let count = (in_name.count() + 1).min(words.len());
        let mut time = words.split_off(count);
        time.retain(is_time);
        let time = around(&time);
        // A contact who types gets dots after their name, and a muted chat a grey icon.
        while words.len() > 1 && words.last().is_some_and(|last| self.is_dots(*last) || self.is_icon(*last)) {
            words.pop();
        }
        let mut shown = sheet.clusters(lower, 0);
        shown.retain(|piece| piece.right < area.right - unit.of(CHANGING_END));
        let mut request = |line: Rect| sheet.request(requests, line, unit.font());
        let (name, shown, time) = (request(around(&words)?), around(&shown).map(&mut request), time.map(&mut request));
        let row = Row {
            unread: badge.is_some(),
            shaded: differs(sheet.ground(avatar), sheet.planes.at(area.left + 1, avatar.centre().y), SAME_SHADE),
            group: Some(icon),
            previews_last_line: preview == Preview::LastLine,
            rect: area.with_rows(upper.top, lower.bottom),
            ..Row::default()
        };
        Some(FoundRow { row, name, preview: shown, time, count: badge.and_then(|badge| self.count(badge, requests)) })
    }

    fn is_icon(&self, rect: Rect) -> bool {
        const SMALLEST_ICON: AvatarPercent = AvatarPercent(35);
        rect.width().min(rect.height()) >= self.unit.of(SMALLEST_ICON) && self.sheet.is_grey(rect)
    }

    /// Whether the line begins with a grey icon, and what follows that.
    fn group_icon(&self, line: Rect) -> (bool, Rect) {
        const ICON: AvatarPercent = AvatarPercent(53);
        let end = line.left + self.unit.of(ICON);
        match self.sheet.mask.bounds(line.with_columns(line.left, end)).filter(|start| self.is_icon(*start)) {
            Some(_) => (true, line.with_columns(end, line.right)),
            None => (false, line),
        }
    }

    fn is_dots(&self, word: Rect) -> bool {
        const TALLEST: AvatarPercent = AvatarPercent(32);
        const MOSTLY: Ratio = Ratio(3, 5);
        const THICKER_THAN_A_STROKE: AvatarPercent = AvatarPercent(10);
        let ink = self.sheet.planes.apart_from(word, self.sheet.ground(word), INK_CONTRAST);
        let solid = ink.clone().opened(self.unit.of(THICKER_THAN_A_STROKE));
        word.height() <= self.unit.of(TALLEST) && Ratio(solid.count(word), ink.count(word)) > MOSTLY
    }

    /// Unlike an emoji, it is of one flat colour.
    fn badge(&self, lower: Rect) -> Option<Rect> {
        const SMALLEST: AvatarPercent = AvatarPercent(35);
        const LEAST_FILLED: Share = 0.45;
        let (planes, ground) = (self.sheet.planes, self.sheet.ground(lower));
        let end = lower.with_columns(lower.right - self.unit.of(CHANGING_END), lower.right);
        let fill = planes.commonest(end, |tone| differs(tone, ground, INK_CONTRAST))?;
        let reach = end.with_rows(end.top - self.unit.of(PADDING), end.bottom);
        let is_badge = |blob: &Blob| {
            blob.rect.width().min(blob.rect.height()) >= self.unit.of(SMALLEST) && blob.density() > LEAST_FILLED
        };
        planes.mask(reach, |tone| tone.luma == fill.luma).blobs().into_iter().rfind(is_badge).map(|blob| blob.rect)
    }

    fn count(&self, badge: Rect, requests: &mut Requests) -> Option<LineId> {
        let (planes, inside) = (self.sheet.planes, badge.inset(badge.height() / 4, badge.height() / 7));
        let fill = planes.ground(badge);
        // Its round corners reach in, and show the row.
        let is_inside = |rect: &Rect| rect.height() > inside.height() / 3;
        let blobs = Ink::new(planes, inside, fill).mask.blobs();
        let digits = around(&blobs.into_iter().map(|blob| blob.rect).filter(is_inside).collect::<Vec<_>>())?;
        Some(requests.add_plain(planes, digits, fill, digits.height()))
    }

    /// Only a person's avatar has a dot in its corner. The rest are rooms, which opening would join.
    pub fn results(&self, requests: &mut Requests) -> Vec<(Section, LineId, Rect)> {
        const FROM_THE_CORNER: AvatarPercent = AvatarPercent(12);
        let result = |avatar: &Rect| {
            let [upper, _] = self.halves(*avatar);
            let name = self.sheet.mask.bounds(upper.with_columns(upper.left, upper.right - self.unit.0))?;
            let inset = self.unit.of(FROM_THE_CORNER) + 1;
            let has_a_dot = self.sheet.mask.count(Rect::sized(avatar.right - inset, avatar.bottom - inset, 1, 1)) > 0;
            let section = if has_a_dot { Section::Contacts } else { Section::Other };
            Some((section, self.sheet.request(requests, name, name.height()), name))
        };
        self.avatars.iter().filter_map(result).collect()
    }
}

impl FoundRow {
    pub fn finish(self, texts: &Texts) -> Row {
        let text = |line: Option<LineId>| line.map(|id| texts[id].text.clone()).unwrap_or_default();
        Row {
            name: Some(text(Some(self.name))).filter(|name| !name.is_empty()),
            confidence: texts[self.name].confidence,
            preview: text(self.preview),
            time: text(self.time),
            unread_count: text(self.count).trim_end_matches('+').parse().ok(),
            ..self.row
        }
    }
}

pub fn finish_result((section, name, rect): (Section, LineId, Rect), texts: &Texts) -> SearchResult {
    SearchResult { section, name: texts[name].text.clone(), rect }
}
