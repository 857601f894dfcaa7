//! Tells a bubble from a picture, and reads what is in it.

use std::sync::LazyLock;

use regex::Regex;

use super::calls;
use super::surface::Surface;
use crate::channel::wechat::look::measures::Unit;
use crate::channel::window::screen::{Clipping, Item, Line, Position};
use crate::domain::message::Kind;
use crate::domain::text::pattern;
use crate::system::geometry::Rect;
use crate::vision::highlight;
use crate::vision::lines::Ink;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::{Text, Texts};
use crate::vision::tone::Tone;

/// The most lines in full ink that a card has.
const MOST_HEADING_LINES: usize = 3;

/// A bubble's content, its lines waiting to be recognised.
pub struct Content {
    card: bool,
    lines: Vec<(Rect, LineId)>,
    /// What follows a first line that may be a loudspeaker and a length.
    voice_length: Option<LineId>,
    /// The words of a lone line without what may be a telephone beside them.
    call_words: Vec<LineId>,
    /// The right edge of the text, if the bubble is wide enough to have wrapped it.
    wrap_edge: Option<i32>,
    font: i32,
}

pub struct Setting<'a> {
    pub side: Position,
    pub clipped: Clipping,
    pub ground: Tone,
    pub unit: Unit,
    pub pane_width: i32,
    /// Where overlays lie.
    pub covers: &'a [Rect],
}

impl Content {
    /// `None` when the surface is a picture that merely has a flat background.
    pub fn find(planes: &Planes, surface: &Surface, setting: &Setting, requests: &mut Requests) -> Option<Self> {
        let Setting { side, clipped, ground, unit, .. } = *setting;
        let (body, font) = (surface.body, unit.font());
        let own = surface.green && side == Position::Out;
        let pointed = surface.tail == Some(side);
        if !own && !surface.is_plain(ground) && !pointed {
            return None;
        }
        let margin = |cut: bool| if cut { 0 } else { unit.of(12) };
        let inner =
            body.inset(unit.of(14), 0).with_rows(body.top + margin(clipped.top), body.bottom - margin(clipped.bottom));
        let unselected = highlight::removed(planes, inner, surface.fill, font);
        let planes = unselected.as_ref().unwrap_or(planes);
        let mut ink = Ink::new(planes, inner, surface.fill);
        let mut solid = planes.apart_from(inner, surface.fill, 24);
        for cover in setting.covers {
            ink.mask.clear(*cover);
            solid.clear(*cover);
        }
        let solid = solid.opened(unit.of(25)).blobs();
        let thumbnails: Vec<Rect> =
            solid.iter().map(|blob| blob.rect).filter(|rect| rect.width().min(rect.height()) > unit.of(75)).collect();
        for thumbnail in &thumbnails {
            ink.mask.clear(thumbnail.inset(-2, -2));
        }
        let mut lines = ink.lines(font);
        let is_rule = |line: &Rect| {
            line.height() <= unit.of(14)
                && (line.width() >= inner.width()
                    || line.width() * 10 > inner.width() * 7 && ink.strength(*line) < 0.35)
        };
        lines.retain(|line| !is_rule(line));
        let written = lines.iter().copied().reduce(Rect::union);
        let covered = setting.covers.iter().any(|cover| cover.inset(-2, -2).overlaps(body));
        if !pointed && !clipped.top && !covered && !written.is_some_and(|text| fits_snugly(text, body, unit, clipped)) {
            return None;
        }
        lines.retain(|line| {
            !(clipped.top && line.top <= body.top + 1 || clipped.bottom && line.bottom >= body.bottom - 1)
        });

        // Cards set their summary and source in grey; a link in a message is blue instead.
        let strongest = lines.iter().map(|line| ink.strength(*line)).fold(0.0, f32::max);
        let is_grey = |line: &Rect| {
            // An icon may stand before it.
            let text = line.with_columns(line.left + (line.width() / 2).min(font * 2), line.right);
            let coloured = planes.colour_mask(text, |[red, _, blue]| blue > red.saturating_add(22)).count(text);
            line.height() * 2 > font
                && line.width() > font
                && ink.strength(text) < strongest * 0.62
                && coloured * 2 < ink.mask.count(text)
        };
        // Rendered Markdown has grey labels too, but among many full lines.
        let grey = lines.iter().filter(|line| is_grey(line)).count();
        let has_small_print =
            grey > 0 && (lines.len() - grey <= MOST_HEADING_LINES || lines.last().is_some_and(is_grey));
        let card =
            !own && (side == Position::Out || !surface.is_plain(ground) || !thumbnails.is_empty() || has_small_print);
        if card {
            // A heading is enough to say what it is; a file's size is on the next line.
            lines = lines
                .into_iter()
                .filter_map(|line| ink.clusters(line, font).into_iter().max_by_key(|part| part.width()))
                .collect();
            let heading = lines.iter().position(|line| !is_grey(line)).unwrap_or(0);
            let mut rest = lines.into_iter().skip(heading).peekable();
            lines = std::iter::from_fn(|| rest.next_if(|line| !is_grey(line))).take(2).collect();
            lines.extend(rest.next().filter(|line| line.width() < font * 5));
        }
        let voice_length = lines.first().and_then(|line| beside_loudspeaker(&ink, *line, side, font));
        let call_words = if let [only] = lines[..] { calls::beside_an_icon(&ink, only, font) } else { Vec::new() };
        let wide = body.width() * 100 >= setting.pane_width * 42 || body.width() >= unit.of(1100);
        Some(Self {
            card,
            call_words: call_words.into_iter().map(|words| requests.add(planes, words, surface.fill, font)).collect(),
            voice_length: voice_length.map(|length| requests.add(planes, length, surface.fill, font)),
            lines: lines.iter().map(|line| (*line, requests.add(planes, *line, surface.fill, font))).collect(),
            wrap_edge: wide.then(|| body.right - unit.of(30)),
            font,
        })
    }

    pub fn fill_in(&self, item: &mut Item, texts: &Texts) {
        static LENGTH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(\d{1,2})\s*["”“″'’]+$"#));
        static FILE_SIZE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d+(\.\d+)?\s*([KMG]B?|B)$"));
        let mut lines = self.read_lines(texts);
        let length = self.voice_length.and_then(|id| LENGTH.captures(&texts[id].text));
        item.kind = if let (Some(length), Some(first)) = (length, lines.first_mut()) {
            (first.text, first.wraps, first.confidence) = (format!("{}\"", &length[1]), false, 1.0);
            Kind::Voice
        } else if let Some(words) = self.call(texts) {
            lines.iter_mut().for_each(|line| (line.text, line.confidence) = (words.text.clone(), words.confidence));
            Kind::Other
        } else if !self.card {
            Kind::Text
        } else if lines.pop_if(|line| FILE_SIZE.is_match(&line.text)).is_some() {
            Kind::File
        } else {
            Kind::Card
        };
        item.set_lines(lines);
        if item.kind != Kind::Text {
            item.detail = item.text.take();
            item.mentions.clear();
        } else if item.text.is_none() && !item.clipped.any() {
            item.confidence = 0.0;
        }
    }

    fn call<'a>(&self, texts: &'a Texts) -> Option<&'a Text> {
        let whole = &texts[self.lines.first()?.1];
        let mut words = self.call_words.iter().map(|id| &texts[*id]);
        words.find(|words| calls::is_record(&words.text, &whole.text, whole.confidence))
    }

    fn read_lines(&self, texts: &Texts) -> Vec<Line> {
        static ENTRY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\p{L}{1,12}[:：]|\d{1,2}[.、]\D|[•·] ?\S)"));
        // A full line may also have been ended by hand. In a list, the next entry shows that it was.
        let begins_an_entry = |id: &LineId| ENTRY.is_match(&texts[*id].text);
        let entries = self.lines.iter().filter(|(_, id)| begins_an_entry(id)).count();
        let is_list = entries >= 3 && entries * 2 > self.lines.len();
        let mut lines = Vec::new();
        for (index, (rect, id)) in self.lines.iter().enumerate() {
            let next = self.lines.get(index + 1);
            // It wrapped if the next line's first word would not have fitted.
            let word =
                next.map_or(0, |(_, id)| texts[*id].text.chars().take_while(char::is_ascii_graphic).count() as i32);
            let needed = (self.font * (word + 1) * 6 / 10).max(self.font * 2);
            let blank_line_follows = next.is_some_and(|(below, _)| below.top - rect.bottom > self.font * 3 / 2);
            let entry_follows = is_list && next.is_some_and(|(_, id)| begins_an_entry(id));
            let wraps =
                !blank_line_follows && !entry_follows && self.wrap_edge.is_some_and(|edge| rect.right + needed > edge);
            lines.push(Line { text: texts[*id].text.clone(), confidence: texts[*id].confidence, rect: *rect, wraps });
        }
        lines
    }
}

/// A text bubble is its text plus an even padding.
fn fits_snugly(text: Rect, body: Rect, unit: Unit, clipped: Clipping) -> bool {
    let padding = unit.of(18)..=unit.of(62);
    padding.contains(&(text.left - body.left))
        && (unit.of(18)..=unit.of(110)).contains(&(body.right - text.right))
        && padding.contains(&(text.top - body.top))
        && (clipped.bottom || padding.contains(&(body.bottom - text.bottom)))
}

/// The short text beside a lone icon on the avatar's side of a line.
fn beside_loudspeaker(ink: &Ink, line: Rect, side: Position, font: i32) -> Option<Rect> {
    let mut parts = ink.clusters(line, font * 4 / 10);
    if parts.len() < 2 || line.width() > font * 4 {
        return None;
    }
    let icon = if side == Position::Out { parts.pop()? } else { parts.remove(0) };
    let length = parts.into_iter().reduce(Rect::union)?;
    (icon.width() <= font * 12 / 10 && icon.height() > length.height()).then_some(length)
}
