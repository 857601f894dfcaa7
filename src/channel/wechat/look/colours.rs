//! WeChat's colours and inks.

use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::units::{Levels, Pixels, Share};

/// Ink of at least this strength is the client's main text; weaker is its grey.
pub const STRONG_INK: Share = 0.64;
/// Sets anything that is drawn apart from its ground, whatever the noise.
pub const CLEAR_CONTRAST: Levels = 12;
/// Sets a thumbnail or a button apart from its ground, but not its shadow.
pub const SOLID_CONTRAST: Levels = 24;
/// How far a coloured surface strays from its own tone; further than a grey one.
pub const COLOURED_FILL_TOLERANCE: Levels = 18;
/// Only emoji and pictures are this colourful.
pub const VIVID_CHROMA: Levels = 90;

pub fn is_green([red, green, blue]: [u8; 3]) -> bool {
    const LEAST_GREEN: Levels = 110;
    const GREEN_LEAD: Levels = 24;
    green > LEAST_GREEN && green > red.saturating_add(GREEN_LEAD) && green > blue.saturating_add(GREEN_LEAD)
}

pub fn is_red([red, green, blue]: [u8; 3]) -> bool {
    const LEAST_RED: Levels = 170;
    const RED_LEAD: Levels = 80;
    /// Green and blue this far apart make another colour of it.
    const ORANGE_OR_PINK: Levels = 45;

    red > LEAST_RED
        && red > green.saturating_add(RED_LEAD)
        && red > blue.saturating_add(RED_LEAD)
        && green.abs_diff(blue) < ORANGE_OR_PINK
}

/// Whether most of `area` has WeChat's green hue, in any colour space.
pub fn is_mostly_green(planes: &Planes, area: Rect) -> bool {
    const SAMPLED_HEIGHT: Pixels = 64;
    const MOSTLY: Share = 0.55;
    let strip = area.with_rows(area.top, area.bottom.min(area.top + SAMPLED_HEIGHT));
    planes.colour_mask(strip, is_green).share(strip) > MOSTLY
}
