//! The background of an area that is striped, as a list is.

use super::mask::Mask;
use super::planes::Planes;
use super::tone::{Tone, differs};
use super::units::Levels;
use crate::system::geometry::Rect;

/// The background of each row of pixels.
pub struct Grounds {
    top: i32,
    tones: Vec<Tone>,
}

impl Grounds {
    /// Each row's ground is the tone that most of `columns` agree on.
    pub fn sampled<const N: usize>(planes: &Planes, area: Rect, columns: [i32; N]) -> Self {
        const ALIKE: Levels = 2;
        let tone = |y: i32| {
            let tones = columns.map(|x| planes.at(x, y));
            let alike = |tone: &&Tone| tones.iter().filter(|other| other.luma.abs_diff(tone.luma) <= ALIKE).count();
            *tones.iter().max_by_key(alike).unwrap_or(&tones[0])
        };
        Self { top: area.top, tones: (area.top..area.bottom.max(area.top + 1)).map(tone).collect() }
    }

    pub fn at(&self, y: i32) -> Tone {
        self.tones[((y - self.top).max(0) as usize).min(self.tones.len() - 1)]
    }

    pub fn apart(&self, planes: &Planes, area: Rect, tolerance: Levels) -> Mask {
        planes.mask_by_row(area, |y| {
            let ground = self.at(y);
            move |tone| differs(tone, ground, tolerance)
        })
    }
}
