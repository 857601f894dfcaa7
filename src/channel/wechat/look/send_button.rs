//! Finds the Send button in the input box.

use std::ops::RangeInclusive;

use super::colours::{is_green, is_mostly_green};
use super::measures::{AvatarPercent, PINHOLE, Unit};
use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;
use crate::vision::units::{Pixels, Ratio, Share};

/// The button, and whether it is on if its look tells.
pub fn find(planes: &Planes, area: Rect, ground: Tone, unit: Unit) -> Option<(Rect, Option<bool>)> {
    const CORNER_WIDTH: AvatarPercent = AvatarPercent(520);
    const CORNER_HEIGHT: AvatarPercent = AvatarPercent(190);
    const THICKEST_STROKE: AvatarPercent = AvatarPercent(10);
    const STROKE_AT_LEAST: Pixels = 3;
    const HEIGHTS: RangeInclusive<AvatarPercent> = AvatarPercent(50)..=AvatarPercent(125);
    const LEAST_WIDTH_PER_HEIGHT: Ratio = Ratio(3, 2);
    const LEAST_DENSITY: Share = 0.7;
    const LEAST_GREEN_LABEL: Share = 0.01;

    let corner =
        Rect::new(area.right - unit.of(CORNER_WIDTH), area.bottom - unit.of(CORNER_HEIGHT), area.right, area.bottom)
            .intersect(area);
    let blobs = planes
        .apart_from(corner, ground, planes.noise())
        .closed(PINHOLE)
        .opened(unit.of(THICKEST_STROKE).max(STROKE_AT_LEAST))
        .blobs();
    let button = blobs.into_iter().rfind(|blob| {
        let rect = blob.rect;
        unit.range(HEIGHTS).contains(&rect.height())
            && Ratio(rect.width(), rect.height()) > LEAST_WIDTH_PER_HEIGHT
            && blob.density() > LEAST_DENSITY
    })?;
    let on = is_mostly_green(planes, button.rect);
    // The 3.x button has a green label whatever the box holds, so it says nothing.
    let label = planes.colour_mask(button.rect, is_green).share(button.rect);
    Some((button.rect, (on || label < LEAST_GREEN_LABEL).then_some(on)))
}
