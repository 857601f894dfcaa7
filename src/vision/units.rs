//! What the numbers of pixel work are measured in, and the few that all of it shares.

use std::cmp::Ordering;

pub type Pixels = i32;
/// Of brightness or colourfulness, or a difference in either, out of 255.
pub type Levels = u8;
/// From 0 to 1.
pub type Share = f32;
/// A multiple of the height of a Chinese character.
pub type OfFont = Ratio;
/// A multiple of the square that a Chinese character fills.
pub type OfFontArea = Ratio;

/// How many levels there are.
pub const LEVELS: usize = 256;
pub const WHITE: Levels = 255;
pub const PERCENT: i32 = 100;
pub const MAJORITY: Ratio = Ratio(1, 2);
/// How far smoothing and compression spread an edge.
pub const SOFT_EDGE: Pixels = 2;
/// What sets ordinary text apart from its ground.
pub const INK_CONTRAST: Levels = 30;
pub const SMALLEST_FONT: Pixels = 4;

/// A part and its whole, which is not negative. Ratios compare exactly, with no division.
#[derive(Debug, Clone, Copy)]
pub struct Ratio(pub i32, pub i32);

impl Ratio {
    /// Rounded towards zero.
    #[inline]
    pub const fn of(self, whole: i32) -> i32 {
        whole * self.0 / self.1
    }

    #[inline]
    pub const fn of_rounded_up(self, whole: i32) -> i32 {
        (whole * self.0 + self.1 - 1) / self.1
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Ratio {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (i64::from(self.0) * i64::from(other.1)).partial_cmp(&(i64::from(other.0) * i64::from(self.1)))
    }
}

#[cfg(test)]
mod tests {
    use super::Ratio;

    #[test]
    fn a_comparison_loses_nothing_to_rounding() {
        assert_eq!(Ratio(1, 3).of(10), 3);
        assert_eq!(Ratio(1, 3).of_rounded_up(10), 4);
        assert!(Ratio(3, 10) < Ratio(1, 3));
        assert_eq!(Ratio(2, 6), Ratio(1, 3));
    }

    #[test]
    fn an_empty_whole_can_be_compared() {
        assert!(Ratio(1, 0) > Ratio(9, 1));
    }
}
