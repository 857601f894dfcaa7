//! A mask summed along one axis.

use std::ops::Range;

use super::units::MAJORITY;

/// How many pixels are flagged in each row, or each column.
pub struct Profile {
    start: i32,
    counts: Vec<i32>,
}

impl Profile {
    pub fn new(start: i32, counts: Vec<i32>) -> Self {
        Self { start, counts }
    }

    pub fn at(&self, position: i32) -> i32 {
        usize::try_from(position - self.start).ok().and_then(|index| self.counts.get(index)).map_or(0, |count| *count)
    }

    /// From the first position with `least` pixels to the last.
    pub fn extent(&self, least: i32) -> Option<Range<i32>> {
        let first = self.counts.iter().position(|count| *count >= least)?;
        let last = self.counts.iter().rposition(|count| *count >= least)?;
        Some(self.start + first as i32..self.start + last as i32 + 1)
    }

    /// The extent of the positions that hold over half of the fullest one.
    pub fn bulk(&self) -> Option<Range<i32>> {
        self.extent(MAJORITY.of(*self.counts.iter().max()?) + 1)
    }

    /// The stretches with `least` pixels, joined across gaps of up to `gap`.
    pub fn bands(&self, least: i32, gap: i32) -> Vec<Range<i32>> {
        let mut bands: Vec<Range<i32>> = Vec::new();
        for (position, _) in (self.start..).zip(&self.counts).filter(|(_, count)| **count >= least) {
            match bands.last_mut() {
                Some(band) if position - band.end <= gap => band.end = position + 1,
                _ => bands.push(position..position + 1),
            }
        }
        bands
    }
}
