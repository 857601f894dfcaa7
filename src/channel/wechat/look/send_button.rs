//! Finds the Send button in the input box.

use super::colours::{is_green, is_mostly_green};
use super::measures::Unit;
use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;

/// The button, and whether it is on if its look tells.
pub fn find(planes: &Planes, area: Rect, ground: Tone, unit: Unit) -> Option<(Rect, Option<bool>)> {
    let corner =
        Rect::new(area.right - unit.of(520), area.bottom - unit.of(190), area.right, area.bottom).intersect(area);
    let blobs = planes.apart_from(corner, ground, planes.noise()).closed(2).opened(unit.of(10).max(3)).blobs();
    let button = blobs.into_iter().rfind(|blob| {
        let rect = blob.rect;
        (unit.of(50)..=unit.of(125)).contains(&rect.height())
            && rect.width() * 2 > rect.height() * 3
            && blob.density() > 0.7
    })?;
    let on = is_mostly_green(planes, button.rect);
    // The 3.x button has a green label whatever the box holds, so it says nothing.
    let label = planes.colour_mask(button.rect, is_green).share(button.rect);
    Some((button.rect, (on || label < 0.01).then_some(on)))
}
