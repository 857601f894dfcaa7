//! Reads what lies between messages: quotes, times and notices.

use super::finder::Finder;
use super::found::Found;
use crate::channel::wechat::look::colours::VIVID_CHROMA;
use crate::channel::wechat::look::measures::{AvatarPercent, FURTHEST_BODY, LEAST_INK_IN_A_ROW};
use crate::channel::window::screen::{Item, Position};
use crate::domain::message::Kind;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::requests::{LineId, Requests};
use crate::vision::units::{Levels, Pixels, SOFT_EDGE, Share};

impl Finder<'_> {
    pub fn add_small_print(&self, found: &mut Vec<Found>, requests: &mut Requests) {
        const FAINTEST_MARK: Levels = 9;
        const MOST_CHROMA: Levels = 70;
        const PICTURE_RIM: AvatarPercent = AvatarPercent(25);
        const PICTURE_HALO: Pixels = 3;
        const OVERLAY_MARGIN: AvatarPercent = AvatarPercent(12);
        const GAP_BETWEEN_LINES: AvatarPercent = AvatarPercent(25);
        const LOWEST_PRINT: AvatarPercent = AvatarPercent(18);
        const GAP_ABOVE_A_QUOTE: AvatarPercent = AvatarPercent(40);
        const MOST_OFF_CENTRE: AvatarPercent = AvatarPercent(50);

        let unit = self.gutters.unit;
        let mut labels: Vec<Found> = Vec::new();
        for index in 0..=found.len() {
            let top = found[..index].iter().map(|above| above.extent.bottom + SOFT_EDGE).max().unwrap_or(self.area.top);
            let bottom = found.get(index).map_or(self.area.bottom, |below| below.extent.top - SOFT_EDGE);
            let gap = self.gutters.between().with_rows(top, bottom.max(top));
            let mut marks = self
                .planes
                .mask(gap, |tone| tone.luma.abs_diff(self.ground.luma) >= FAINTEST_MARK && tone.chroma < MOST_CHROMA);
            for blob in self
                .planes
                .mask(gap, |tone| tone.chroma >= VIVID_CHROMA)
                .blobs()
                .iter()
                .filter(|blob| blob.pixels > unit.0)
            {
                let inner = blob.rect.inset(unit.of(PICTURE_RIM), unit.of(PICTURE_RIM));
                marks.clear_around(inner, unit.of(PICTURE_RIM) + PICTURE_HALO);
            }
            self.covers
                .iter()
                .for_each(|cover| marks.clear(cover.inset(-unit.of(OVERLAY_MARGIN), -unit.of(OVERLAY_MARGIN))));
            for rows in marks.row_counts(gap).bands(LEAST_INK_IN_A_ROW, unit.of(GAP_BETWEEN_LINES)) {
                let Some(rect) = marks.bounds(gap.with_rows(rows.start, rows.end)) else { continue };
                if rect.height() < unit.of(LOWEST_PRINT) || self.clipping(rect).any() || self.ink.count(rect) == 0 {
                    continue;
                }
                let above = index.checked_sub(1).map(|above| &mut found[above]);
                let quoting = above.filter(|above| {
                    rect.top - above.item.rect.bottom <= unit.of(GAP_ABOVE_A_QUOTE)
                        && rect.width() >= unit.0
                        && self.gutters.distance(above.item.side, rect) <= unit.of(FURTHEST_BODY)
                });
                if let Some(above) = quoting {
                    above.small_print = self.small_lines(rect, requests);
                } else if (rect.centre().x - self.area.centre().x).abs() <= unit.of(MOST_OFF_CENTRE) {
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
        const BOX_CONTRAST: Levels = 6;
        const LOWEST_BOX: AvatarPercent = AvatarPercent(48);
        const LEAST_FILLED_BOX: Share = 0.85;
        const BOX_PADDING: AvatarPercent = AvatarPercent(7);
        const TEXT_CONTRAST: Levels = 18;
        const MOST_LINES: usize = 6;

        let unit = self.gutters.unit;
        let surface = self.planes.ground(rect);
        let boxed = surface.luma.abs_diff(self.ground.luma) >= BOX_CONTRAST
            && rect.height() >= unit.of(LOWEST_BOX)
            && self.ink.share(rect) > LEAST_FILLED_BOX;
        let (area, ground) =
            if boxed { (rect.inset(unit.of(BOX_PADDING), unit.of(BOX_PADDING)), surface) } else { (rect, self.ground) };
        let lines = Ink::with_contrast(self.planes, area, ground, TEXT_CONTRAST).lines(unit.small_font());
        lines
            .into_iter()
            .take(MOST_LINES)
            .map(|line| (line, requests.add(self.planes, line, ground, unit.small_font())))
            .collect()
    }
}
