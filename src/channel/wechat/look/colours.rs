//! WeChat's colours and inks.

use crate::system::geometry::Rect;
use crate::vision::planes::Planes;

/// Ink of at least this strength is the client's main text; weaker is its grey.
pub const STRONG: f32 = 0.64;

pub fn is_green([red, green, blue]: [u8; 3]) -> bool {
    green > 110 && green > red.saturating_add(24) && green > blue.saturating_add(24)
}

pub fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 170 && red > green.saturating_add(80) && red > blue.saturating_add(80) && green.abs_diff(blue) < 45
}

/// Whether most of `area` has WeChat's green hue, in any colour space.
pub fn is_mostly_green(planes: &Planes, area: Rect) -> bool {
    let strip = area.with_rows(area.top, area.bottom.min(area.top + 64));
    planes.colour_mask(strip, is_green).share(strip) > 0.55
}
