//! Outlined text fields: the input box, and the search field above the list.

use super::sheet::{AvatarPercent, Sheet, Unit};
use crate::domain::text::EMOJI;
use crate::system::frame::colour;
use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;
use crate::vision::units::{Levels, MAJORITY, Pixels, Ratio};

const FAINTEST_OUTLINE: Levels = 0;
const LOWEST_FIELD: Pixels = 16;
const OUTLINE: AvatarPercent = AvatarPercent(13);

/// The first field that is over half as wide as `area`. A filled one counts only if it `may_be_filled`.
pub fn field(planes: &Planes, area: Rect, may_be_filled: bool) -> Option<Rect> {
    let blobs = planes.apart_from(area, planes.ground(area), FAINTEST_OUTLINE).blobs();
    let found = blobs.into_iter().find(|blob| {
        let is_outlined = || {
            let (rect, y) = (blob.rect, blob.rect.centre().y);
            planes.at(rect.left, y) != planes.ground(rect)
        };
        Ratio(blob.rect.width(), area.width()) > MAJORITY
            && blob.rect.height() >= LOWEST_FIELD
            && (may_be_filled || is_outlined())
    });
    found.map(|blob| blob.rect)
}

/// Whether its outline has the colour that shows the focus.
pub fn has_the_caret(planes: &Planes, field: Rect) -> bool {
    !planes.at(field.left, field.centre().y).is_neutral()
}

/// What a field holds, leaving out its caret and its grey hint.
pub struct Typed(Vec<LineId>);

impl Typed {
    pub fn find(planes: &Planes, field: Rect, unit: Unit, requests: &mut Requests) -> Self {
        let inside = field.inset(unit.of(OUTLINE), unit.of(OUTLINE));
        let ground = planes.frame.at(inside.left, inside.centre().y);
        let plain = without_caret(planes, inside, unit);
        let sheet = Sheet::new(plain.as_ref().unwrap_or(planes), inside, |_| [ground; 2]);
        let lines = sheet.lines(inside, unit.font());
        let is_hint = matches!(lines[..], [only] if only.width() > unit.0 && sheet.is_grey(only));
        Self(lines.into_iter().filter(|_| !is_hint).map(|line| sheet.request(requests, line, unit.font())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whatever is there, even if it reads as nothing, makes the field not empty.
    pub fn text(&self, texts: &Texts) -> String {
        let line = |id: &LineId| Some(texts[*id].text.clone()).filter(|text| !text.is_empty()).unwrap_or(EMOJI.into());
        self.0.iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// The caret blinks, and the reading must not. It is a stroke of one tone, taller than any letter. A scroll bar's
/// thumb goes with it.
fn without_caret(planes: &Planes, inside: Rect, unit: Unit) -> Option<Planes<'static>> {
    const SHORTEST_CARET: AvatarPercent = AvatarPercent(47);
    let ground = planes.at(inside.left, inside.centre().y);
    let mut strokes = Vec::new();
    for x in inside.left..inside.right {
        let (column, mut top): (Vec<_>, _) =
            ((inside.top..inside.bottom).map(|y| planes.at(x, y)).collect(), inside.top);
        for run in column.chunk_by(|a, b| a == b) {
            let stroke = Rect::sized(x, top, 1, run.len() as i32);
            strokes.extend((run[0] != ground && stroke.height() >= unit.of(SHORTEST_CARET)).then_some(stroke));
            top = stroke.bottom;
        }
    }
    strokes.first()?;
    let (mut plain, paper) = (planes.to_owned(), colour(planes.colour_of(ground, inside)));
    strokes.into_iter().for_each(|stroke| plain.repaint(stroke, |_, _| Some(paper)));
    Some(plain)
}
