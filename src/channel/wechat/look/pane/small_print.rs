//! Reads what lies between messages: quotes, times and notices.

use super::finder::Finder;
use super::found::Found;
use crate::channel::window::screen::{Item, Position};
use crate::domain::message::Kind;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::requests::{LineId, Requests};

impl Finder<'_> {
    pub fn add_small_print(&self, found: &mut Vec<Found>, requests: &mut Requests) {
        let unit = self.gutters.unit;
        let mut labels: Vec<Found> = Vec::new();
        for index in 0..=found.len() {
            let top = found[..index].iter().map(|above| above.extent.bottom + 2).max().unwrap_or(self.area.top);
            let bottom = found.get(index).map_or(self.area.bottom, |below| below.extent.top - 2);
            let gap = self.gutters.between().with_rows(top, bottom.max(top));
            let mut marks = self.planes.mask(gap, |tone| tone.luma.abs_diff(self.ground.luma) >= 9 && tone.chroma < 70);
            for blob in
                self.planes.mask(gap, |tone| tone.chroma >= 90).blobs().iter().filter(|blob| blob.pixels > unit.0)
            {
                let inner = blob.rect.inset(unit.of(25), unit.of(25));
                marks.clear_around(inner, unit.of(25) + 3);
            }
            self.covers.iter().for_each(|cover| marks.clear(cover.inset(-unit.of(12), -unit.of(12))));
            for rows in marks.row_counts(gap).bands(2, unit.of(25)) {
                let Some(rect) = marks.bounds(gap.with_rows(rows.start, rows.end)) else { continue };
                if rect.height() < unit.of(18) || self.clipping(rect).any() || self.ink.count(rect) == 0 {
                    continue;
                }
                let above = index.checked_sub(1).map(|above| &mut found[above]);
                let quoting = above.filter(|above| {
                    rect.top - above.item.rect.bottom <= unit.of(40)
                        && rect.width() >= unit.0
                        && self.gutters.distance(above.item.side, rect) <= unit.of(75)
                });
                if let Some(above) = quoting {
                    above.small_print = self.small_lines(rect, requests);
                } else if (rect.centre().x - self.area.centre().x).abs() <= unit.of(50) {
                    let small_print = self.small_lines(rect, requests);
                    labels.push(Found { small_print, ..Found::new(Item::new(Position::System, Kind::Notice, rect)) });
                }
            }
        }
        found.extend(labels);
        found.sort_by_key(|found| found.extent.top);
    }

    /// Small text, straight on the pane or on a pill or box of its own.
    fn small_lines(&self, rect: Rect, requests: &mut Requests) -> Vec<(Rect, LineId)> {
        let unit = self.gutters.unit;
        let surface = self.planes.ground(rect);
        let boxed =
            surface.luma.abs_diff(self.ground.luma) >= 6 && rect.height() >= unit.of(48) && self.ink.share(rect) > 0.85;
        let (area, ground) = if boxed { (rect.inset(unit.of(7), unit.of(7)), surface) } else { (rect, self.ground) };
        let lines = Ink::with_contrast(self.planes, area, ground, 18).lines(unit.small_font());
        lines
            .into_iter()
            .take(6)
            .map(|line| (line, requests.add(self.planes, line, ground, unit.small_font())))
            .collect()
    }
}
