//! Reads the input box: typed text against placeholder, tools and attachments.

use super::colours::{STRONG_INK, VIVID_CHROMA, is_green};
use super::measures::{AvatarPercent, Unit};
use super::send_button;
use crate::domain::text::EMOJI;
use crate::system::frame::colour;
use crate::system::geometry::Rect;
use crate::vision::highlight;
use crate::vision::lines::{Ink, into_lines};
use crate::vision::mask::Mask;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;
use crate::vision::tone::Tone;
use crate::vision::units::{Levels, MAJORITY, Pixels, Ratio, Share};

pub struct InputBox {
    pub text_area: Rect,
    /// The button, and whether it is on if its look tells.
    pub send: Option<(Rect, Option<bool>)>,
    /// An empty box with neither tools nor button could be any program's.
    pub has_controls: bool,
    typed: Vec<LineId>,
    /// It holds a picture, or a file with its icon.
    has_attachment: bool,
}

impl InputBox {
    pub fn find(planes: &Planes, area: Rect, ground: Tone, unit: Unit, requests: &mut Requests) -> Self {
        const SIDE_MARGIN: AvatarPercent = AvatarPercent(10);
        const TOP_MARGIN: AvatarPercent = AvatarPercent(6);
        const BUTTON_MARGIN: Pixels = 3;
        const TALLEST_LINE: AvatarPercent = AvatarPercent(46);
        const TOOLBAR_MARGIN: AvatarPercent = AvatarPercent(15);

        let area = area.inset(unit.of(SIDE_MARGIN), unit.of(TOP_MARGIN));
        let send = send_button::find(planes, area, ground, unit);
        let above_button = area.with_rows(area.top, send.map_or(area.bottom, |(button, _)| button.top - BUTTON_MARGIN));
        let plain = highlight::removed(planes, above_button, ground, unit.font())
            .or_else(|| without_caret(planes, above_button, ground, unit));
        let planes = plain.as_ref().unwrap_or(planes);
        let mut ink = Ink::new(planes, area, ground);
        let mut text_area = area;
        if let Some((button, _)) = send {
            ink.mask.clear(button.inset(-BUTTON_MARGIN, -BUTTON_MARGIN));
            text_area.bottom = button.top;
        }
        let (marks, pictures) = marks_and_pictures(&ink.mask, area, unit);
        let mut lines = into_lines(marks, unit.of(TALLEST_LINE));
        let last = lines.len().saturating_sub(1);
        let tools = [0, last].into_iter().find(|index| lines.get(*index).is_some_and(|line| is_toolbar(line, unit)));
        if let Some(index) = tools {
            let toolbar = bounds(&lines.remove(index));
            if toolbar.top - area.top < unit.0 {
                text_area.top = toolbar.bottom + unit.of(TOOLBAR_MARGIN);
            } else {
                text_area.bottom = text_area.bottom.min(toolbar.top - unit.of(TOOLBAR_MARGIN));
            }
        }
        // The placeholder's wording changes between versions; its grey does not.
        let is_typed = |line: &Rect| {
            ink.strength(*line) >= STRONG_INK
                || planes.mask(*line, |tone| tone.chroma > VIVID_CHROMA).count(*line) > unit.font().pow(2)
                || send.is_some_and(|(_, on)| on == Some(true))
        };
        let typed = lines
            .iter()
            .map(|line| bounds(line))
            .filter(|line| text_area.contains(line.centre()) && line.left < area.centre().x)
            .filter(is_typed);
        let typed = typed.map(|line| requests.add(planes, line, ground, unit.font())).collect();
        let has_attachment = pictures.iter().any(|picture| text_area.contains(picture.centre()));
        Self { text_area, send, has_controls: tools.is_some() || send.is_some(), typed, has_attachment }
    }

    pub fn text(&self, texts: &Texts) -> String {
        // Whatever is there, even if it reads as nothing, makes the box not empty.
        let line = |id: &LineId| {
            Some(texts[*id].text.clone()).filter(|text| !text.is_empty()).unwrap_or_else(|| EMOJI.to_string())
        };
        let attachment = (self.has_attachment && self.typed.is_empty()).then(|| EMOJI.to_string());
        self.typed.iter().map(line).chain(attachment).collect::<Vec<_>>().join("\n")
    }
}

/// What is in the box, without its caret, scroll bar and outline.
fn marks_and_pictures(ink: &Mask, area: Rect, unit: Unit) -> (Vec<Rect>, Vec<Rect>) {
    const WIDEST_SCROLL_BAR: AvatarPercent = AvatarPercent(35);
    const SHORTEST_SCROLL_BAR: AvatarPercent = AvatarPercent(50);
    const NARROWEST_OUTLINE: AvatarPercent = AvatarPercent(300);
    const DENSEST_OUTLINE: Share = 0.12;
    const THICKEST_OUTLINE: AvatarPercent = AvatarPercent(8);
    const LOWEST_PICTURE: AvatarPercent = AvatarPercent(78);
    const NARROWEST_PICTURE: AvatarPercent = AvatarPercent(50);

    let (mut marks, mut pictures) = (Vec::new(), Vec::new());
    for blob in ink.blobs() {
        let rect = blob.rect;
        let caret = is_caret(rect, unit);
        let scroll_bar = rect.width() <= unit.of(WIDEST_SCROLL_BAR)
            && rect.height() >= unit.of(SHORTEST_SCROLL_BAR)
            && area.right - rect.right < unit.0;
        let wide = Ratio(rect.width(), area.width()) > MAJORITY
            || rect.width() > unit.of(NARROWEST_OUTLINE) && rect.height() > unit.0;
        let outline = wide && (blob.density() < DENSEST_OUTLINE || rect.height() <= unit.of(THICKEST_OUTLINE));
        let at_edge = rect.left <= area.left || rect.right >= area.right || rect.bottom >= area.bottom;
        match () {
            () if caret || scroll_bar || outline || at_edge => {}
            () if rect.height() > unit.of(LOWEST_PICTURE) && rect.width() > unit.of(NARROWEST_PICTURE) => {
                pictures.push(rect)
            }
            () => marks.push(rect),
        }
    }
    marks.retain(|mark| !pictures.iter().any(|picture| picture.contains(mark.centre())));
    (marks, pictures)
}

fn is_caret(rect: Rect, unit: Unit) -> bool {
    const WIDEST_CARET: AvatarPercent = AvatarPercent(10);
    const SHORTEST_CARET: AvatarPercent = AvatarPercent(43);
    rect.width() <= unit.of(WIDEST_CARET) && rect.height() >= unit.of(SHORTEST_CARET)
}

/// The green caret can touch the last character, whose reading would then change as it blinks.
fn without_caret(planes: &Planes, area: Rect, ground: Tone, unit: Unit) -> Option<Planes<'static>> {
    const TOUCHING_DISTANCE: AvatarPercent = AvatarPercent(15);
    const CARET_TINT: Levels = 12;
    let caret = planes.colour_mask(area, is_green).blobs().into_iter().find(|blob| is_caret(blob.rect, unit))?.rect;
    let before = caret.with_columns(caret.left - unit.of(TOUCHING_DISTANCE), caret.left - 1);
    Ink::new(planes, before, ground).mask.bounds(before)?;
    let (mut plain, paper) = (planes.to_owned(), colour(planes.colour_of(ground, area)));
    let is_tinted = |x, y| planes.at(x, y).chroma > ground.chroma + CARET_TINT;
    plain.repaint(caret.inset(-1, -1), |x, y| is_tinted(x, y).then_some(paper));
    Some(plain)
}

fn bounds(marks: &[Rect]) -> Rect {
    marks.iter().copied().reduce(Rect::union).unwrap_or_default()
}

/// Icons: at least three squarish marks in a row, spaced wider than any text.
fn is_toolbar(marks: &[Rect], unit: Unit) -> bool {
    const GAP_BETWEEN_ICONS: AvatarPercent = AvatarPercent(22);
    const LOWEST_ICON: AvatarPercent = AvatarPercent(30);
    const ICON_WIDTH_PER_HEIGHT: Ratio = Ratio(2, 1);
    const FEWEST_ICONS: usize = 3;
    const WIDEST_ICON: AvatarPercent = AvatarPercent(130);

    let mut marks = marks.to_vec();
    marks.sort_by_key(|mark| mark.left);
    let mut icons: Vec<Rect> = Vec::new();
    for mark in marks {
        match icons.last_mut() {
            Some(icon) if mark.left - icon.right < unit.of(GAP_BETWEEN_ICONS) => *icon = icon.union(mark),
            _ => icons.push(mark),
        }
    }
    let is_icon =
        |icon: &&Rect| icon.height() >= unit.of(LOWEST_ICON) && icon.width() <= ICON_WIDTH_PER_HEIGHT.of(icon.height());
    icons.iter().filter(is_icon).count() >= FEWEST_ICONS
        && icons.iter().all(|icon| icon.width() <= unit.of(WIDEST_ICON))
}
