//! Reads the window of a menu: a flat surface, perhaps in a shadow, with a line for each entry.

use crate::channel::window::screen::Line;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::median::median;
use crate::vision::planes::Planes;
use crate::vision::profile::Profile;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;
use crate::vision::tone::Tone;
use crate::vision::units::{INK_CONTRAST, OfFont, Pixels, Ratio};

/// Lower marks are the rules between groups of entries.
const LOWEST_ROW: Pixels = 7;
/// Keeps an outline and round corners out.
const RIM: Pixels = 4;

#[derive(Default)]
pub struct Menu(Vec<(Rect, LineId)>);

/// One entry's marks, with any icon and shortcut.
struct Row<'a> {
    ink: Ink<'a>,
    rect: Rect,
}

impl Menu {
    pub fn find(planes: &Planes, requests: &mut Requests) -> Self {
        const GAP_BEFORE_A_SHORTCUT: OfFont = Ratio(2, 1);

        let (surface, ground) = surface(planes);
        let rows = rows(planes, surface.inset(RIM, RIM / 2), ground);
        let Some(font) = median(rows.iter().map(|row| row.rect.height())) else { return Self::default() };
        let left = edge_of_icons(&rows, font).unwrap_or(surface.left);
        let label = |row: &Row| {
            let beside_icon = row.rect.with_columns(left.max(row.rect.left), row.rect.right);
            let words = *row.ink.clusters(beside_icon, GAP_BEFORE_A_SHORTCUT.of(font)).first()?;
            Some((words, requests.add_plain(planes, words, row.ink.ground, font)))
        };
        Self(rows.iter().filter_map(label).collect())
    }

    pub fn finish(self, texts: &Texts) -> Vec<Line> {
        self.0.into_iter().map(|(rect, id)| Line::of(&texts[id], rect, false)).collect()
    }
}

/// What lies between the lines down its sides, if it has any, and its tone.
fn surface(planes: &Planes) -> (Rect, Tone) {
    const UNBROKEN: Ratio = Ratio(19, 20);

    let bounds = planes.frame.bounds();
    let ground = planes.ground(bounds.inset(bounds.width() / 8, bounds.height() / 8));
    let (middle, centre) = (bounds.inset(0, bounds.height() / 4), bounds.centre().x);
    let columns = planes.apart_from(middle, ground, INK_CONTRAST).column_counts(middle);
    let is_a_side = |x: &i32| Ratio(columns.at(*x), middle.height()) >= UNBROKEN;
    let left = (bounds.left..centre).rfind(is_a_side).map_or(bounds.left, |side| side + 1);
    let right = (centre..bounds.right).find(is_a_side).unwrap_or(bounds.right);
    (bounds.with_columns(left, right), ground)
}

fn rows<'a>(planes: &'a Planes<'a>, area: Rect, ground: Tone) -> Vec<Row<'a>> {
    /// Between the dot of an i and its stem, or two parts of a character.
    const GAP_WITHIN_A_ROW: Pixels = 2;
    const LIT_ROW: Ratio = Ratio(7, 10);

    let marks = planes.apart_from(area, ground, INK_CONTRAST);
    let row = |band: Rect| {
        // The entry under the pointer has a ground of its own.
        let is_lit = Ratio(marks.count(band), band.area()) > LIT_ROW;
        let (inside, ground) =
            if is_lit { (marks.bounds(band)?.inset(RIM, 1), planes.ground(band)) } else { (band, ground) };
        let ink = Ink::new(planes, inside, ground);
        let rect = ink.mask.bounds(inside)?;
        // The outline above and below, with its shadow, runs from side to side.
        (rect.height() >= LOWEST_ROW && rect.width() < inside.width()).then_some(Row { ink, rect })
    };
    let bands = marks.row_counts(area).bands(1, GAP_WITHIN_A_ROW);
    bands.into_iter().filter_map(|band| row(area.with_rows(band.start, band.end))).collect()
}

/// Where the column of icons ends, if there is one. It is narrow, and a gap follows it that no row reaches into.
fn edge_of_icons(rows: &[Row], font: Pixels) -> Option<Pixels> {
    const GAP_AFTER_ICONS: OfFont = Ratio(1, 4);
    const WIDEST_ICONS: OfFont = Ratio(3, 2);

    let all = rows.iter().map(|row| row.rect).reduce(Rect::union)?;
    let columns: Vec<Profile> = rows.iter().map(|row| row.ink.mask.column_counts(all)).collect();
    let together = (all.left..all.right).map(|x| columns.iter().map(|counts| counts.at(x)).sum()).collect();
    match &Profile::new(all.left, together).bands(1, GAP_AFTER_ICONS.of(font))[..] {
        [icons, words, ..] if icons.end - icons.start <= WIDEST_ICONS.of(font) => Some((icons.end + words.start) / 2),
        _ => None,
    }
}
