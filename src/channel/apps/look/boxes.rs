//! What is drawn in a frame among the messages: pictures, files, blocks of code and the app's own panels.

use super::sheet::{AvatarPercent, Sheet, Unit};
use crate::system::geometry::Rect;
use crate::vision::requests::{LineId, Requests};
use crate::vision::units::{Levels, MAJORITY, Ratio};

const FAINTEST_FRAME: Levels = 10;
const FRAME: AvatarPercent = AvatarPercent(13);
/// Taller than a line of text.
const LOWEST: AvatarPercent = AvatarPercent(70);

pub enum Content {
    Picture { place: Rect, name: Option<LineId> },
    File { name: Option<LineId> },
    Code(Vec<(Rect, LineId)>),
}

/// Those whose left side is at `from` or beyond.
pub fn find(sheet: &Sheet, from: i32, unit: Unit) -> Vec<Rect> {
    const NARROWEST: AvatarPercent = AvatarPercent(300);
    let (faint, pane) = (sheet.apart(FAINTEST_FRAME), sheet.area);
    let is_box = |rect: &Rect| {
        let is_cut = rect.top <= pane.top || rect.bottom >= pane.bottom;
        let has_a_side = || {
            let side = faint.row_counts(rect.with_columns(rect.left, rect.left + unit.of(FRAME))).bands(1, 0);
            side.iter().any(|run| run.len() as i32 >= rect.height() - 2 * unit.of(FRAME))
        };
        let has_an_edge = || faint.row_counts(*rect).extent(rect.width() - 4 * unit.of(FRAME)).is_some();
        rect.left >= from
            && rect.width() >= unit.of(NARROWEST)
            && (is_cut || rect.height() >= unit.of(LOWEST))
            && has_a_side()
            && has_an_edge()
    };
    let mut boxes: Vec<Rect> = Vec::new();
    for rect in faint.blobs().into_iter().map(|blob| blob.rect).filter(is_box) {
        match boxes.last_mut() {
            Some(outer) if outer.overlaps(rect) => *outer = outer.union(rect),
            _ => boxes.push(rect),
        }
    }
    boxes
}

pub fn content(outer: &Sheet, frame: Rect, unit: Unit, requests: &mut Requests) -> Content {
    const SMALLEST_PICTURE: AvatarPercent = AvatarPercent(250);
    const SAME_FILL: Levels = 2;
    let (planes, inside) = (outer.planes, frame.inset(unit.of(FRAME), unit.of(FRAME)));
    let mut sheet = Sheet::new(planes, inside, |y| [planes.frame.at(inside.left, y); 2]);
    let (head, foot) = (planes.at(inside.left, inside.top), planes.at(inside.right - 1, inside.bottom - 1));
    if head != foot {
        // Code stands under a bar of another shade.
        let top = (inside.top..inside.bottom).find(|y| planes.at(inside.right - 1, *y) == foot).unwrap_or(inside.top);
        let code = Sheet::plain(planes, inside.with_rows(top, inside.bottom));
        let lines = code.lines(code.area, unit.font());
        return Content::Code(
            lines.into_iter().map(|line| (line, code.request(requests, line, unit.font()))).collect(),
        );
    }
    let mut large: Vec<_> = sheet.apart(SAME_FILL).blobs();
    large.retain(|blob| blob.rect.height() >= unit.of(LOWEST));
    large.iter().for_each(|blob| sheet.mask.clear(blob.rect));
    // A link may stand above the name.
    let name = sheet.lines(inside, unit.font()).into_iter().find(|line| sheet.is_colourless(*line));
    let name = name.map(|line| sheet.request(requests, line, unit.font()));
    let is_picture = |rect: &Rect| {
        rect.width().max(rect.height()) > unit.of(SMALLEST_PICTURE) || Ratio(rect.width(), inside.width()) > MAJORITY
    };
    match large.iter().map(|blob| blob.rect).filter(is_picture).max_by_key(|rect| rect.area()) {
        Some(place) => Content::Picture { place, name },
        None => Content::File { name },
    }
}
