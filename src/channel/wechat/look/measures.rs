//! The unit that WeChat's lengths are given in, and the measures that several files share.
//!
//! The unit is an avatar's size, since that grows with both the display's scale and the text size.

use std::ops::RangeInclusive;

use crate::vision::units::{PERCENT, Pixels, SMALLEST_FONT};

/// Between an avatar and its message.
pub const MESSAGE_GAP: AvatarPercent = AvatarPercent(32);
/// From its avatar, with its tail.
pub const FURTHEST_MESSAGE: AvatarPercent = AvatarPercent(70);
/// From its avatar, for a bubble without its tail, or a quote.
pub const FURTHEST_BODY: AvatarPercent = AvatarPercent(75);
pub const NARROWEST_MESSAGE: AvatarPercent = AvatarPercent(60);
/// The top of a bubble, in which its tail lies.
pub const TAIL_ZONE: AvatarPercent = AvatarPercent(110);
pub const NARROWEST_OVERLAY: AvatarPercent = AvatarPercent(130);
/// A gap narrower than this is noise in a surface.
pub const PINHOLE: Pixels = 2;
/// The same in the sidebar.
pub const LIST_PINHOLE: Pixels = 3;
/// Fewer are a stray pixel.
pub const LEAST_INK_IN_A_ROW: Pixels = 2;

/// A length in hundredths of an avatar's size.
#[derive(Debug, Clone, Copy)]
pub struct AvatarPercent(pub i32);

/// An avatar's height, to measure other things by.
#[derive(Debug, Clone, Copy)]
pub struct Unit(pub Pixels);

impl Unit {
    /// To the nearest pixel.
    pub fn of(self, length: AvatarPercent) -> Pixels {
        (self.0 * length.0 + PERCENT / 2) / PERCENT
    }

    pub fn range(self, lengths: RangeInclusive<AvatarPercent>) -> RangeInclusive<Pixels> {
        self.of(*lengths.start())..=self.of(*lengths.end())
    }

    /// The height of a Chinese character in a message.
    pub fn font(self) -> Pixels {
        const FONT: AvatarPercent = AvatarPercent(38);
        self.of(FONT).max(SMALLEST_FONT)
    }

    /// The same in times, notices and names.
    pub fn small_font(self) -> Pixels {
        const SMALL_FONT: AvatarPercent = AvatarPercent(33);
        self.of(SMALL_FONT).max(SMALLEST_FONT)
    }
}
