//! The messages: each runs from its heading to the next heading or notice.

use super::boxes::{self, Content};
use super::heading::Heading;
use super::sheet::{AvatarPercent, Sheet, Unit, around};
use super::style::Style;
use crate::channel::window::screen::{Item, Line, Position};
use crate::domain::message::Kind;
use crate::domain::text::is_chinese;
use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;

/// How far from the avatars' column a line or a box may begin, and still be flush with it.
const FLUSH: AvatarPercent = AvatarPercent(50);

const WIDEST_SPACE: AvatarPercent = AvatarPercent(20);
const BELOW_THE_THUMB: AvatarPercent = AvatarPercent(20);

/// Wider than the corner of a shaded row.
const NARROWEST_IN_AN_AVATAR: AvatarPercent = AvatarPercent(13);

/// An item whose lines have yet to be recognised.
struct Found {
    item: Item,
    /// Each with whether it is quoted.
    lines: Vec<(Rect, LineId, bool)>,
    sender: Option<LineId>,
    detail: Option<LineId>,
}

impl Found {
    fn new(item: Item) -> Self {
        Self { item, lines: Vec::new(), sender: None, detail: None }
    }
}

pub struct Pane {
    found: Vec<Found>,
    /// Where lines wrap.
    right: i32,
    unit: Unit,
    pub avatars: Vec<Rect>,
    /// A name is in neither of the described colours.
    pub has_unknown_side: bool,
}

/// What goes on below the last heading or notice.
enum Open {
    /// A message with no line yet, and its sender.
    Headed(Box<Item>, Option<LineId>),
    Message,
    Notice,
}

struct Finder<'a> {
    sheet: Sheet<'a>,
    /// Right of the avatars, and left of the buttons.
    words: Rect,
    style: &'a Style,
    requests: &'a mut Requests,
    open: Open,
    pane: Pane,
}

impl Pane {
    pub fn find(planes: &Planes, area: Rect, unit: Unit, style: &Style, requests: &mut Requests) -> Self {
        let left = avatars_end(planes, area, unit);
        let mut sheet = Sheet::new(planes, area, |y| [planes.frame.at(left, y), planes.frame.at(area.left + 1, y)]);
        let thumb = scroll_thumb(&sheet, unit);
        let end = thumb.map_or(area.right, |thumb| thumb.left);
        let words = area.with_columns(left, end - (style.controls * unit.0 as f32) as i32);
        let boxes = boxes::find(&sheet, left, unit);
        // A panel can be wider than the pane, and then the strip of buttons is out of view.
        let has_a_strip = boxes.iter().all(|frame| frame.right <= words.right);
        let jump = jump_button(&sheet, area.with_columns(words.right, end), unit).filter(|_| has_a_strip);
        jump.into_iter().for_each(|button| sheet.mask.clear(button));
        let is_scrolled_back =
            jump.is_some() || thumb.is_some_and(|thumb| area.bottom - thumb.bottom > unit.of(BELOW_THE_THUMB));
        let gutter = area.with_columns(area.left, left);
        let bands = sheet.mask.row_counts(gutter).bands(unit.of(NARROWEST_IN_AN_AVATAR), 0);
        let avatars = bands.into_iter().filter_map(|band| sheet.mask.bounds(gutter.with_rows(band.start, band.end)));
        let pane =
            Self { found: Vec::new(), right: words.right, unit, avatars: avatars.collect(), has_unknown_side: false };

        let is_a_panel = |frame: Rect| {
            let beside = frame.with_columns(frame.right, words.right);
            frame.left > left + unit.of(FLUSH) || frame.right > end - unit.of(FLUSH) || sheet.mask.count(beside) > 0
        };
        let mut parts: Vec<(Rect, Part)> =
            boxes.iter().map(|frame| (*frame, if is_a_panel(*frame) { Part::Panel } else { Part::Box })).collect();
        boxes.iter().for_each(|frame| sheet.mask.clear(words.with_rows(frame.top, frame.bottom)));
        let bars = quote_bars(&sheet, words, unit);
        bars.iter().for_each(|bar| sheet.mask.clear(*bar));
        let is_quoted = |line: Rect| bars.iter().any(|bar| (bar.top..bar.bottom).contains(&line.centre().y));
        // A line may reach a little way into the strip.
        let whole = |line: Rect| {
            let mut parts = sheet.clusters(line.with_columns(line.left, end), unit.of(WIDEST_SPACE));
            parts.retain(|part| part.left < words.right);
            around(&parts).unwrap_or(line)
        };
        let lines = sheet.lines(words, unit.font()).into_iter().map(whole);
        parts.extend(lines.map(|line| (line, if is_quoted(line) { Part::Quote } else { Part::Line })));
        parts.sort_by_key(|(rect, _)| rect.top);

        // Until the first heading, it is the end of a message whose side cannot be seen.
        let mut cut = Item::new(Position::In, Kind::Text, Rect::default());
        cut.clipped.top = true;
        let mut finder = Finder { sheet, words, style, requests, open: Open::Headed(cut.into(), None), pane };
        parts.into_iter().for_each(|(rect, part)| finder.take(rect, part));
        let mut pane = finder.pane;
        // An edge can fall between two lines, and then only the scroll bar and the button show that there is more.
        if let Some(first) = pane.found.first_mut().filter(|first| first.item.side == Position::System) {
            first.item.clipped.top |= thumb.is_some();
        }
        if let Some(last) = pane.found.last_mut() {
            last.item.clipped.bottom |= is_scrolled_back;
        }
        pane
    }

    pub fn finish(self, texts: &Texts, group: bool) -> Vec<Item> {
        let finish = |Found { mut item, lines, sender, detail }: Found| {
            let line = |(index, (rect, id, is_quoted)): (usize, &(Rect, LineId, bool))| {
                let next = lines.get(index + 1).filter(|next| next.2 == *is_quoted);
                let wraps = next.is_some_and(|next| wraps(*rect, (next.0, &texts[next.1].text), self.right, self.unit));
                let begins_a_quote = *is_quoted && (index == 0 || !lines[index - 1].2);
                let text = format!("{}{}", if begins_a_quote { "> " } else { "" }, texts[*id].text);
                Line { text, confidence: texts[*id].confidence, rect: *rect, wraps }
            };
            if !lines.is_empty() {
                item.set_lines(lines.iter().enumerate().map(line).collect());
            }
            let text = |id: LineId| Some(texts[id].text.clone()).filter(|text| !text.is_empty());
            Item { sender: sender.filter(|_| group).and_then(text), detail: detail.and_then(text), ..item }
        };
        self.found.into_iter().map(finish).collect()
    }
}

enum Part {
    Line,
    Quote,
    Box,
    /// The app's own, such as a room's subject.
    Panel,
}

impl Finder<'_> {
    fn take(&mut self, rect: Rect, part: Part) {
        let (area, unit) = (self.sheet.area, self.pane.unit);
        match part {
            Part::Panel => self.begin_notice(rect),
            Part::Box => self.take_box(rect),
            _ if rect.top <= area.top + 1 => {}
            _ if rect.bottom >= area.bottom => {
                self.pane.found.last_mut().into_iter().for_each(|last| last.item.clipped.bottom = true)
            }
            Part::Quote => self.take_line(rect, true),
            // Whatever stands right under a heading is its message.
            Part::Line
                if matches!(&self.open, Open::Headed(item, _) if !item.clipped.top) && !self.has_avatar(rect) =>
            {
                self.take_line(rect, false)
            }
            Part::Line => {
                let is_flush = rect.left <= self.words.left + unit.of(FLUSH);
                match Heading::of(&self.sheet, rect, unit) {
                    Some(heading) if is_flush => self.take_heading(rect, &heading),
                    Some(_) => self.begin_notice(rect),
                    None => self.take_line(rect, false),
                }
            }
        }
    }

    /// Whether an avatar begins level with the line.
    fn has_avatar(&self, line: Rect) -> bool {
        let half = self.pane.unit.0 / 2;
        let is_level = |avatar: &Rect| {
            let top = if avatar.top <= self.sheet.area.top { avatar.bottom - 2 * half } else { avatar.top };
            (top - half / 2..top + half).contains(&line.centre().y)
        };
        self.pane.avatars.iter().any(is_level)
    }

    fn take_heading(&mut self, line: Rect, heading: &Heading) {
        let (unit, has_avatar) = (self.pane.unit, self.has_avatar(line));
        let side = heading.side(&self.sheet, has_avatar, unit, self.style);
        if !has_avatar && (side.is_none() || heading.name.is_none() && heading.time.width() > 2 * unit.0) {
            return self.begin_notice(line);
        }
        self.pane.has_unknown_side |= side.is_none();
        let mut label = Found::new(Item::new(Position::System, Kind::Time, line));
        label.lines.push((heading.time, self.sheet.request(self.requests, heading.time, unit.font()), false));
        self.pane.found.push(label);
        let name = heading.name.filter(|_| side == Some(Position::In));
        let message = Item {
            failed: side == Some(Position::Out) && heading.has_failed(&self.sheet),
            edited: heading.is_edited(&self.sheet),
            ..Item::new(side.unwrap_or(Position::In), Kind::Text, line)
        };
        self.open = Open::Headed(message.into(), name.map(|name| self.sheet.request(self.requests, name, unit.font())));
    }

    fn begin_notice(&mut self, rect: Rect) {
        self.pane.found.push(Found::new(Item::new(Position::System, Kind::Notice, rect)));
        self.open = Open::Notice;
    }

    /// The message that `rect` is a part of, or `None` under a notice.
    fn message(&mut self, rect: Rect) -> Option<&mut Found> {
        match std::mem::replace(&mut self.open, Open::Message) {
            Open::Headed(item, sender) => self.pane.found.push(Found { sender, ..Found::new(Item { rect, ..*item }) }),
            Open::Message => {}
            Open::Notice => self.open = Open::Notice,
        }
        let last = self.pane.found.last_mut()?;
        last.item.rect = last.item.rect.union(rect);
        (last.item.side != Position::System).then_some(last)
    }

    fn take_line(&mut self, line: Rect, is_quoted: bool) {
        if self.message(line).is_some() {
            let id = self.sheet.request(self.requests, line, self.pane.unit.font());
            self.pane.found.last_mut().into_iter().for_each(|last| last.lines.push((line, id, is_quoted)));
        }
    }

    fn take_box(&mut self, frame: Rect) {
        let area = self.sheet.area;
        let is_cut = frame.top <= area.top || frame.bottom >= area.bottom;
        let content = (!is_cut).then(|| boxes::content(&self.sheet, frame, self.pane.unit, self.requests));
        let Some(found) = self.message(frame) else { return };
        found.item.clipped.bottom |= frame.bottom >= area.bottom;
        match content {
            Some(Content::Code(lines)) => found.lines.extend(lines.into_iter().map(|(line, id)| (line, id, false))),
            _ if !found.lines.is_empty() => {}
            Some(Content::Picture { place, name }) => {
                (found.item.kind, found.item.rect, found.detail) = (Kind::Image, place, name)
            }
            Some(Content::File { name }) => (found.item.kind, found.detail) = (Kind::File, name),
            None => {}
        }
    }
}

/// A column just right of the avatars, which shows each row's shade.
fn avatars_end(planes: &Planes, area: Rect, unit: Unit) -> i32 {
    const BESIDE: AvatarPercent = AvatarPercent(16);
    const WITH_NONE_IN_VIEW: AvatarPercent = AvatarPercent(160);
    const FROM_THE_EDGE: AvatarPercent = AvatarPercent(70);
    let grounds = |y: i32| [area.right - unit.of(FROM_THE_EDGE), area.left + 1].map(|x| planes.frame.at(x, y));
    let blobs = Sheet::new(planes, area.with_columns(area.left, area.left + 2 * unit.0), grounds).mask.blobs();
    let is_avatar = |rect: &Rect| {
        rect.left < area.left + unit.0 && (rect.width() - unit.0).abs() <= 1 && (rect.height() - unit.0).abs() <= 1
    };
    let avatar = blobs.into_iter().map(|blob| blob.rect).find(is_avatar);
    avatar.map_or(area.left + unit.of(WITH_NONE_IN_VIEW), |avatar| avatar.right + unit.of(BESIDE))
}

fn scroll_thumb(sheet: &Sheet, unit: Unit) -> Option<Rect> {
    const BAR: AvatarPercent = AvatarPercent(45);
    let bar = sheet.area.with_columns(sheet.area.right - unit.of(BAR), sheet.area.right);
    let rows = sheet.mask.row_counts(bar).bands(2, 0).into_iter().find(|rows| rows.len() as i32 >= unit.0)?;
    sheet.mask.bounds(bar.with_rows(rows.start, rows.end))
}

/// The button that leads back to the end. A row's own button is only a few dots.
fn jump_button(sheet: &Sheet, strip: Rect, unit: Unit) -> Option<Rect> {
    const SMALLEST_ARROW: AvatarPercent = AvatarPercent(22);
    const BEYOND_ANY_LINE: AvatarPercent = AvatarPercent(30);
    const RADIUS: AvatarPercent = AvatarPercent(65);
    let corner = Rect::new(strip.left + unit.of(BEYOND_ANY_LINE), strip.bottom - 3 * unit.0, strip.right, strip.bottom);
    let is_in_it =
        |rect: &Rect| corner.contains(rect.centre()) && rect.width().min(rect.height()) >= unit.of(SMALLEST_ARROW);
    let largest =
        sheet.mask.blobs().into_iter().map(|blob| blob.rect).filter(is_in_it).max_by_key(|rect| rect.area())?;
    let centre = largest.centre();
    Some(Rect::sized(centre.x, centre.y, 0, 0).inset(-unit.of(RADIUS), -unit.of(RADIUS)))
}

fn quote_bars(sheet: &Sheet, words: Rect, unit: Unit) -> Vec<Rect> {
    const WIDEST: AvatarPercent = AvatarPercent(13);
    const SHORTEST: AvatarPercent = AvatarPercent(50);
    let is_bar = |rect: &Rect| {
        let is_flush = (words.left..words.left + unit.of(FLUSH)).contains(&rect.left);
        is_flush && rect.width() <= unit.of(WIDEST) && rect.height() >= unit.of(SHORTEST)
    };
    sheet.mask.blobs().into_iter().map(|blob| blob.rect).filter(is_bar).collect()
}

/// Whether the next line's first word had no room on this one.
fn wraps(line: Rect, (next, text): (Rect, &str), right: i32, unit: Unit) -> bool {
    const SLACK: AvatarPercent = AvatarPercent(100);
    let first_word = text.chars().take_while(|c| !c.is_whitespace() && !is_chinese(*c)).count();
    let width = next.width() * first_word as i32 / text.chars().count().max(1) as i32;
    next.top - line.bottom < unit.font() && line.right + width + unit.of(SLACK) > right
}
