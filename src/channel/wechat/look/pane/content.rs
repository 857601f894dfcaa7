//! Tells a bubble from a picture, and reads what is in it.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::calls;
use super::surface::Surface;
use crate::channel::wechat::look::colours::SOLID_CONTRAST;
use crate::channel::wechat::look::measures::{AvatarPercent, Unit};
use crate::channel::window::screen::{Clipping, Item, Line, Position};
use crate::domain::message::Kind;
use crate::domain::pattern::{Pattern, pattern};
use crate::system::geometry::Rect;
use crate::vision::highlight;
use crate::vision::lines::Ink;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::{Text, Texts};
use crate::vision::tone::Tone;
use crate::vision::units::{Levels, MAJORITY, OfFont, Pixels, Ratio, SOFT_EDGE, Share};

/// The most lines in full ink that a card has.
const MOST_HEADING_LINES: usize = 3;

/// A bubble's content, its lines waiting to be recognised.
pub struct Content {
    /// It has grey print or a thumbnail, as no plain bubble does.
    pub card: bool,
    lines: Vec<(Rect, LineId)>,
    /// What follows a first line that may be a loudspeaker and a length.
    voice_length: Option<LineId>,
    /// The grey line under that, which can be no transcript.
    voice_notice: Option<(Rect, LineId)>,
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
        const TOP_MARGIN: AvatarPercent = AvatarPercent(12);
        const SIDE_MARGIN: AvatarPercent = AvatarPercent(14);
        const HEADING_LINES_READ: usize = 2;
        const WIDEST_FILE_SIZE: OfFont = Ratio(5, 1);
        const WRAPPING_WIDTH_OF_PANE: Ratio = Ratio(42, 100);
        const WRAPPING_WIDTH: AvatarPercent = AvatarPercent(1100);
        const TEXT_PADDING: AvatarPercent = AvatarPercent(30);

        let Setting { side, clipped, ground, unit, .. } = *setting;
        let (body, font) = (surface.body, unit.font());
        let own = surface.green && side == Position::Out;
        let pointed = surface.tail == Some(side);
        if !own && !surface.is_plain(ground) && !pointed {
            return None;
        }
        let margin = |cut: bool| if cut { 0 } else { unit.of(TOP_MARGIN) };
        let inner = body
            .inset(unit.of(SIDE_MARGIN), 0)
            .with_rows(body.top + margin(clipped.top), body.bottom - margin(clipped.bottom));
        let unselected = highlight::removed(planes, inner, surface.fill, font);
        let planes = unselected.as_ref().unwrap_or(planes);
        let mut ink = Ink::new(planes, inner, surface.fill);
        setting.covers.iter().for_each(|cover| ink.mask.clear(*cover));
        let thumbnails = find_thumbnails(planes, inner, surface.fill, setting);
        for thumbnail in &thumbnails {
            ink.mask.clear(thumbnail.inset(-SOFT_EDGE, -SOFT_EDGE));
        }
        let mut lines = ink.lines(font);
        lines.retain(|line| !is_rule(&ink, *line, inner, unit));
        let written = lines.iter().copied().reduce(Rect::union);
        let covered = setting.covers.iter().any(|cover| cover.inset(-SOFT_EDGE, -SOFT_EDGE).overlaps(body));
        if !pointed && !clipped.top && !covered && !written.is_some_and(|text| fits_snugly(text, body, unit, clipped)) {
            return None;
        }
        lines.retain(|line| {
            !(clipped.top && line.top <= body.top + 1 || clipped.bottom && line.bottom >= body.bottom - 1)
        });

        let strongest = lines.iter().map(|line| ink.strength(*line)).fold(0.0, f32::max);
        let is_grey = |line: &Rect| is_small_print(planes, &ink, *line, strongest, font);
        // Rendered Markdown has grey labels too, but among many full lines.
        let grey = lines.iter().filter(|line| is_grey(line)).count();
        let has_small_print =
            grey > 0 && (lines.len() - grey <= MOST_HEADING_LINES || lines.last().is_some_and(is_grey));
        let card =
            !own && (side == Position::Out || !surface.is_plain(ground) || !thumbnails.is_empty() || has_small_print);
        let grey_foot = lines.last().copied().filter(is_grey);
        if card {
            // A heading is enough to say what it is; a file's size is on the next line.
            lines = lines
                .into_iter()
                .filter_map(|line| ink.clusters(line, font).into_iter().max_by_key(|part| part.width()))
                .collect();
            let heading = lines.iter().position(|line| !is_grey(line)).unwrap_or(0);
            let mut rest = lines.into_iter().skip(heading).peekable();
            lines = std::iter::from_fn(|| rest.next_if(|line| !is_grey(line))).take(HEADING_LINES_READ).collect();
            lines.extend(rest.next().filter(|line| line.width() < WIDEST_FILE_SIZE.of(font)));
        }
        let voice_length = lines.first().and_then(|line| beside_loudspeaker(&ink, *line, side, font));
        let call_words = if let [only] = lines[..] { calls::beside_an_icon(&ink, only, font) } else { Vec::new() };
        let wide = Ratio(body.width(), setting.pane_width) >= WRAPPING_WIDTH_OF_PANE
            || body.width() >= unit.of(WRAPPING_WIDTH);
        Some(Self {
            card,
            voice_notice: voice_length
                .and(grey_foot)
                .map(|line| (line, requests.add(planes, line, surface.fill, font))),
            call_words: call_words.into_iter().map(|words| requests.add(planes, words, surface.fill, font)).collect(),
            voice_length: voice_length.map(|length| requests.add(planes, length, surface.fill, font)),
            lines: lines.iter().map(|line| (*line, requests.add(planes, *line, surface.fill, font))).collect(),
            wrap_edge: wide.then(|| body.right - unit.of(TEXT_PADDING)),
            font,
        })
    }

    pub fn may_be_voice(&self) -> bool {
        self.voice_length.is_some()
    }

    pub fn fill_in(&self, item: &mut Item, texts: &Texts) {
        static LENGTH: LazyLock<Pattern> = LazyLock::new(|| pattern(r#"^(\d{1,2})\s*["”“″'’]+$"#));
        static FILE_SIZE: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^\d+(\.\d+)?\s*([KMG]B?|B)$"));
        let mut lines = self.read_lines(texts);
        let length = self.voice_length.and_then(|id| LENGTH.captures(&texts[id].text));
        item.kind = if let (Some(length), Some(first)) = (length, lines.first_mut()) {
            (first.text, first.wraps, first.confidence) = (format!("{}\"", &length[1]), false, 1.0);
            if let Some((rect, id)) = self.voice_notice {
                lines.truncate(1);
                lines.push(Line::of(&texts[id], rect, false));
            }
            // Speech has no line breaks, though its bubble is too narrow for that to show.
            lines.iter_mut().skip(1).for_each(|line| line.wraps = true);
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
        if item.kind == Kind::Text && item.text.is_none() && !item.clipped.any() {
            item.confidence = 0.0;
        }
    }

    fn call<'a>(&self, texts: &'a Texts) -> Option<&'a Text> {
        let whole = &texts[self.lines.first()?.1];
        let mut words = self.call_words.iter().map(|id| &texts[*id]);
        words.find(|words| calls::is_record(&words.text, &whole.text, whole.confidence))
    }

    fn read_lines(&self, texts: &Texts) -> Vec<Line> {
        const FEWEST_ENTRIES: usize = 3;
        const LETTER_WIDTH: OfFont = Ratio(6, 10);
        const LEAST_ROOM: OfFont = Ratio(2, 1);
        const BLANK_LINE: OfFont = Ratio(3, 2);

        static ENTRY: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^(?:\p{L}{1,12}[:：]|\d{1,2}[.、]\D|[•·] ?\S)"));
        // A full line may also have been ended by hand. In a list, the next entry shows that it was.
        let begins_an_entry = |id: &LineId| ENTRY.is_match(&texts[*id].text);
        let entries = self.lines.iter().filter(|(_, id)| begins_an_entry(id)).count();
        let is_list = entries >= FEWEST_ENTRIES && Ratio(entries as i32, self.lines.len() as i32) > MAJORITY;
        let mut lines = Vec::new();
        for (index, (rect, id)) in self.lines.iter().enumerate() {
            let next = self.lines.get(index + 1);
            // It wrapped if the next line's first word would not have fitted.
            let word =
                next.map_or(0, |(_, id)| texts[*id].text.chars().take_while(char::is_ascii_graphic).count() as i32);
            let needed = LETTER_WIDTH.of(self.font * (word + 1)).max(LEAST_ROOM.of(self.font));
            let blank_line_follows = next.is_some_and(|(below, _)| below.top - rect.bottom > BLANK_LINE.of(self.font));
            let entry_follows = is_list && next.is_some_and(|(_, id)| begins_an_entry(id));
            let wraps =
                !blank_line_follows && !entry_follows && self.wrap_edge.is_some_and(|edge| rect.right + needed > edge);
            lines.push(Line::of(&texts[*id], *rect, wraps));
        }
        lines
    }
}

/// A text bubble is its text plus an even padding.
fn fits_snugly(text: Rect, body: Rect, unit: Unit, clipped: Clipping) -> bool {
    const PADDING: RangeInclusive<AvatarPercent> = AvatarPercent(18)..=AvatarPercent(62);
    const RIGHT_PADDING: RangeInclusive<AvatarPercent> = AvatarPercent(18)..=AvatarPercent(110);
    let padding = unit.range(PADDING);
    padding.contains(&(text.left - body.left))
        && unit.range(RIGHT_PADDING).contains(&(body.right - text.right))
        && padding.contains(&(text.top - body.top))
        && (clipped.bottom || padding.contains(&(body.bottom - text.bottom)))
}

/// The short text beside a lone icon on the avatar's side of a line.
fn beside_loudspeaker(ink: &Ink, line: Rect, side: Position, font: i32) -> Option<Rect> {
    const GAP_BESIDE_THE_LOUDSPEAKER: OfFont = Ratio(4, 10);
    const WIDEST_VOICE_LINE: OfFont = Ratio(4, 1);
    const WIDEST_LOUDSPEAKER: OfFont = Ratio(12, 10);

    let mut parts = ink.clusters(line, GAP_BESIDE_THE_LOUDSPEAKER.of(font));
    if parts.len() <= 1 || line.width() > WIDEST_VOICE_LINE.of(font) {
        return None;
    }
    let icon = if side == Position::Out { parts.pop()? } else { parts.remove(0) };
    let length = parts.into_iter().reduce(Rect::union)?;
    (icon.width() <= WIDEST_LOUDSPEAKER.of(font) && icon.height() > length.height()).then_some(length)
}

fn find_thumbnails(planes: &Planes, area: Rect, fill: Tone, setting: &Setting) -> Vec<Rect> {
    const THICKEST_STROKE: AvatarPercent = AvatarPercent(25);
    const SMALLEST_THUMBNAIL: AvatarPercent = AvatarPercent(75);

    let mut solid = planes.apart_from(area, fill, SOLID_CONTRAST);
    setting.covers.iter().for_each(|cover| solid.clear(*cover));
    let blocks = solid.opened(setting.unit.of(THICKEST_STROKE)).blobs().into_iter().map(|blob| blob.rect);
    blocks.filter(|rect| rect.width().min(rect.height()) > setting.unit.of(SMALLEST_THUMBNAIL)).collect()
}

fn is_rule(ink: &Ink, line: Rect, inner: Rect, unit: Unit) -> bool {
    const THICKEST_RULE: AvatarPercent = AvatarPercent(14);
    const SHORTEST_FAINT_RULE: Ratio = Ratio(7, 10);
    const FAINT_RULE_INK: Share = 0.35;

    line.height() <= unit.of(THICKEST_RULE)
        && (line.width() >= inner.width()
            || Ratio(line.width(), inner.width()) > SHORTEST_FAINT_RULE && ink.strength(line) < FAINT_RULE_INK)
}

/// Cards set their summary and source in grey; a link in a message is blue instead.
fn is_small_print(planes: &Planes, ink: &Ink, line: Rect, strongest: Share, font: Pixels) -> bool {
    const WIDEST_SOURCE_ICON: OfFont = Ratio(2, 1);
    const LINK_BLUE_LEAD: Levels = 22;
    const LOWEST_SMALL_PRINT: OfFont = Ratio(1, 2);
    const GREY_INK_PER_FULL_INK: Share = 0.62;

    // An icon may stand before it.
    let text = line.with_columns(line.left + (line.width() / 2).min(WIDEST_SOURCE_ICON.of(font)), line.right);
    let coloured = planes.colour_mask(text, |[red, _, blue]| blue > red.saturating_add(LINK_BLUE_LEAD)).count(text);
    Ratio(line.height(), font) > LOWEST_SMALL_PRINT
        && line.width() > font
        && ink.strength(text) < strongest * GREY_INK_PER_FULL_INK
        && Ratio(coloured, ink.mask.count(text)) < MAJORITY
}
