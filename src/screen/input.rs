//! Reads the input box: typed text against placeholder, and the Send button.

use super::avatars::Unit;
use super::lines::{Ink, STRONG};
use super::planes::{Planes, Tone};
use super::texts::{LineId, Requests, Texts};
use crate::domain::text::EMOJI;
use crate::system::geometry::Rect;

/// More lines than this add nothing: the copy-back check reads the box exactly.
const MOST_LINES: usize = 3;

pub struct InputBox {
    pub text_area: Rect,
    /// The button, and whether it is on if its look tells.
    pub send: Option<(Rect, Option<bool>)>,
    typed: Vec<LineId>,
}

impl InputBox {
    pub fn find(planes: &Planes, area: Rect, ground: Tone, unit: Unit, requests: &mut Requests) -> Self {
        let area = area.inset(unit.of(10), unit.of(6));
        let send = find_send(planes, area, ground, unit);
        let mut ink = Ink::new(planes, area, ground);
        let mut text_area = area;
        if let Some((button, _)) = send {
            ink.mask.clear(button.inset(-3, -3));
            text_area.bottom = button.top;
        }
        let mut marks = Vec::new();
        for blob in ink.mask.blobs() {
            let rect = blob.rect;
            let caret = rect.width() <= unit.of(10) && rect.height() >= unit.of(43);
            let outline = rect.width() * 2 > area.width() && (blob.density() < 0.12 || rect.height() <= unit.of(8));
            let at_edge = rect.left <= area.left || rect.right >= area.right || rect.bottom >= area.bottom;
            if !(caret || outline || at_edge) {
                marks.push(rect);
            }
        }
        let mut lines = into_lines(marks, unit);
        let last = lines.len().saturating_sub(1);
        if let Some(index) =
            [0, last].into_iter().find(|index| lines.get(*index).is_some_and(|line| is_toolbar(line, unit)))
        {
            let toolbar = bounds(&lines.remove(index));
            if toolbar.top - area.top < unit.0 {
                text_area.top = toolbar.bottom + unit.of(15);
            } else {
                text_area.bottom = text_area.bottom.min(toolbar.top - unit.of(15));
            }
        }
        // The placeholder's wording changes between versions; its grey does not.
        let is_typed = |line: &Rect| {
            ink.strength(*line) >= STRONG
                || planes.mask(*line, |tone| tone.chroma > 90).count(*line) > unit.font().pow(2)
                || send.is_some_and(|(_, on)| on == Some(true))
        };
        let typed = lines
            .iter()
            .map(|line| bounds(line))
            .filter(|line| text_area.contains(line.centre()) && line.left < area.centre().x)
            .filter(is_typed)
            .take(MOST_LINES);
        let typed = typed.map(|line| requests.add(planes, line, ground, unit.font())).collect();
        Self { text_area, send, typed }
    }

    pub fn text(&self, texts: &Texts) -> String {
        // Whatever is there, even if it reads as nothing, makes the box not empty.
        let line = |id: &LineId| {
            Some(texts[*id].text.clone()).filter(|text| !text.is_empty()).unwrap_or_else(|| EMOJI.to_string())
        };
        self.typed.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

fn find_send(planes: &Planes, area: Rect, ground: Tone, unit: Unit) -> Option<(Rect, Option<bool>)> {
    let corner =
        Rect::new(area.right - unit.of(520), area.bottom - unit.of(190), area.right, area.bottom).intersect(area);
    let blobs = planes.apart_from(corner, ground, planes.noise()).closed(2).opened(unit.of(10).max(3)).blobs();
    let button = blobs.into_iter().rfind(|blob| {
        let rect = blob.rect;
        (unit.of(50)..=unit.of(125)).contains(&rect.height())
            && rect.width() * 2 > rect.height() * 3
            && blob.density() > 0.7
    })?;
    let on = planes.is_green(button.rect);
    // The 3.x button has a green label whatever the box holds, so it says nothing.
    let label = planes.colour_mask(button.rect, super::planes::is_green).share(button.rect);
    Some((button.rect, (on || label < 0.01).then_some(on)))
}

fn bounds(marks: &[Rect]) -> Rect {
    marks.iter().copied().reduce(Rect::union).unwrap_or_default()
}

fn into_lines(mut marks: Vec<Rect>, unit: Unit) -> Vec<Vec<Rect>> {
    marks.sort_by_key(|mark| mark.top);
    let mut lines: Vec<(Rect, Vec<Rect>)> = Vec::new();
    for mark in marks {
        match lines.last_mut() {
            Some((line, marks)) if mark.top < line.bottom || mark.bottom - line.top <= unit.of(46) => {
                *line = line.union(mark);
                marks.push(mark);
            }
            _ => lines.push((mark, vec![mark])),
        }
    }
    lines.into_iter().map(|(_, marks)| marks).collect()
}

/// Icons: at least three squarish marks in a row, spaced wider than any text.
fn is_toolbar(marks: &[Rect], unit: Unit) -> bool {
    let mut marks = marks.to_vec();
    marks.sort_by_key(|mark| mark.left);
    let mut icons: Vec<Rect> = Vec::new();
    for mark in marks {
        match icons.last_mut() {
            Some(icon) if mark.left - icon.right < unit.of(22) => *icon = icon.union(mark),
            _ => icons.push(mark),
        }
    }
    let is_icon = |icon: &&Rect| icon.height() >= unit.of(30) && icon.width() <= icon.height() * 2;
    icons.iter().filter(is_icon).count() >= 3 && icons.iter().all(|icon| icon.width() <= unit.of(130))
}
