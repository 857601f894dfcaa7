//! Yes-or-no pictures, and the shape operations that find structure in them.

use std::ops::Range;

use super::profile::Profile;
use super::units::{Ratio, Share};
use crate::system::geometry::Rect;

/// One flag for each pixel of a part of the frame. All coordinates are the frame's.
#[derive(Clone)]
pub struct Mask {
    area: Rect,
    /// One more than the width: the spare column stays clear, so that the whole mask can be
    /// shifted as one line without rows running into each other.
    stride: usize,
    flags: Vec<u8>,
}

/// A connected set of flagged pixels.
#[derive(Debug, Clone, Copy)]
pub struct Blob {
    pub rect: Rect,
    pub pixels: i32,
}

impl Blob {
    /// The share of its rectangle that the blob fills.
    pub fn density(self) -> Share {
        self.pixels as f32 / self.rect.area().max(1) as f32
    }

    pub fn is_square(self) -> bool {
        const MOST_UNEVEN: Ratio = Ratio(1, 7);
        const LEAST_DENSITY: Share = 0.7;
        let (width, height) = (self.rect.width(), self.rect.height());
        Ratio((width - height).abs(), width.max(height)) <= MOST_UNEVEN && self.density() > LEAST_DENSITY
    }
}

impl Mask {
    /// `fill_row` gets each row's `y` and its flags to set to 0 or 1.
    pub fn from_rows(area: Rect, mut fill_row: impl FnMut(i32, &mut [u8])) -> Self {
        let stride = area.width() as usize + 1;
        let mut flags = vec![0; stride * area.height() as usize];
        if !area.is_empty() {
            for (y, row) in (area.top..).zip(flags.chunks_mut(stride)) {
                fill_row(y, &mut row[..stride - 1]);
            }
        }
        Self { area, stride, flags }
    }

    fn span(&self, rect: Rect, y: i32) -> Range<usize> {
        let start = (y - self.area.top) as usize * self.stride + (rect.left - self.area.left) as usize;
        start..start + rect.width() as usize
    }

    fn rows(&self, rect: Rect) -> impl Iterator<Item = (i32, &[u8])> {
        let rect = rect.intersect(self.area);
        let rows = if rect.is_empty() { 0..0 } else { rect.top..rect.bottom };
        rows.map(move |y| (y, &self.flags[self.span(rect, y)]))
    }

    pub fn clear(&mut self, rect: Rect) {
        let rect = rect.intersect(self.area);
        for y in (rect.top..rect.bottom).filter(|_| !rect.is_empty()) {
            let span = self.span(rect, y);
            self.flags[span].fill(0);
        }
    }

    /// Clears a band of `thickness` around `rect`, which cuts it loose from whatever it touches.
    pub fn clear_around(&mut self, rect: Rect, thickness: i32) {
        let outer = rect.inset(-thickness, -thickness);
        self.clear(outer.with_rows(outer.top, rect.top));
        self.clear(outer.with_rows(rect.bottom, outer.bottom));
        self.clear(outer.with_columns(outer.left, rect.left));
        self.clear(outer.with_columns(rect.right, outer.right));
    }

    pub fn count(&self, rect: Rect) -> i32 {
        self.rows(rect).map(|(_, row)| sum(row)).sum()
    }

    /// The flagged share of `rect`.
    pub fn share(&self, rect: Rect) -> Share {
        self.count(rect) as f32 / rect.area().max(1) as f32
    }

    pub fn row_counts(&self, rect: Rect) -> Profile {
        let mut counts = vec![0; rect.height() as usize];
        for (y, row) in self.rows(rect) {
            counts[(y - rect.top) as usize] = sum(row);
        }
        Profile::new(rect.top, counts)
    }

    pub fn column_counts(&self, rect: Rect) -> Profile {
        let mut counts = vec![0; rect.width() as usize];
        let skipped = (self.area.left - rect.left).max(0) as usize;
        for (_, row) in self.rows(rect) {
            for (count, flag) in counts[skipped..].iter_mut().zip(row) {
                *count += i32::from(*flag);
            }
        }
        Profile::new(rect.left, counts)
    }

    /// The smallest rectangle around what is flagged within `rect`.
    pub fn bounds(&self, rect: Rect) -> Option<Rect> {
        let rows = self.row_counts(rect).extent(1)?;
        let rect = rect.with_rows(rows.start, rows.end);
        let columns = self.column_counts(rect).extent(1)?;
        Some(rect.with_columns(columns.start, columns.end))
    }

    /// The parts of `line` that gaps wider than `gap` set apart.
    pub fn clusters(&self, line: Rect, gap: i32) -> Vec<Rect> {
        let bands = self.column_counts(line).bands(1, gap);
        bands.into_iter().filter_map(|band| self.bounds(line.with_columns(band.start, band.end))).collect()
    }

    /// `rect` without the edge rows and columns that hold under half of the fullest one, which
    /// takes off whatever small thing sticks out of a block.
    pub fn core(&self, rect: Rect) -> Option<Rect> {
        let rows = self.row_counts(rect).bulk()?;
        let rect = rect.with_rows(rows.start, rows.end);
        let columns = self.column_counts(rect).bulk()?;
        Some(rect.with_columns(columns.start, columns.end))
    }

    /// Only what a `size` by `size` square fits into: text, rules and outlines go.
    pub fn opened(mut self, size: i32) -> Self {
        let steps = doubling_steps(size as usize);
        let shifts = || steps.iter().flat_map(|step| [*step, step * self.stride]);
        let length = self.flags.len();
        let mut scratch = vec![0; length];
        for shift in shifts().map(|shift| shift.min(length)) {
            for ((out, here), ahead) in scratch.iter_mut().zip(&self.flags).zip(&self.flags[shift..]) {
                *out = here & ahead;
            }
            scratch[length - shift..].fill(0);
            std::mem::swap(&mut self.flags, &mut scratch);
        }
        for shift in shifts().map(|shift| shift.min(length)) {
            scratch[..shift].copy_from_slice(&self.flags[..shift]);
            for ((out, here), behind) in scratch[shift..].iter_mut().zip(&self.flags[shift..]).zip(&self.flags) {
                *out = here | behind;
            }
            std::mem::swap(&mut self.flags, &mut scratch);
        }
        self
    }

    /// With the gaps narrower than `size` filled.
    pub fn closed(self, size: i32) -> Self {
        self.inverted().opened(size).inverted()
    }

    fn inverted(mut self) -> Self {
        for row in self.flags.chunks_mut(self.stride) {
            row[..self.stride - 1].iter_mut().for_each(|flag| *flag ^= 1);
        }
        self
    }

    /// The connected shapes, from the top down.
    pub fn blobs(&self) -> Vec<Blob> {
        let mut blobs: Vec<Blob> = Vec::new();
        let mut parents: Vec<usize> = Vec::new();
        let mut above: Vec<(Range<i32>, usize)> = Vec::new();
        for (y, row) in self.rows(self.area) {
            let mut current = Vec::new();
            let mut first_above = 0;
            for run in runs(row, self.area.left) {
                let mut id = blobs.len();
                parents.push(id);
                blobs.push(Blob { rect: Rect::new(run.start, y, run.end, y + 1), pixels: run.end - run.start });
                while above.get(first_above).is_some_and(|(other, _)| other.end < run.start) {
                    first_above += 1;
                }
                for (_, other) in above[first_above..].iter().take_while(|(other, _)| other.start <= run.end) {
                    let other = root(&mut parents, *other);
                    if other != id {
                        let (kept, merged) = (other.min(id), other.max(id));
                        blobs[kept].rect = blobs[kept].rect.union(blobs[merged].rect);
                        blobs[kept].pixels += blobs[merged].pixels;
                        parents[merged] = kept;
                        id = kept;
                    }
                }
                current.push((run, id));
            }
            above = current;
        }
        blobs.into_iter().enumerate().filter(|(id, _)| parents[*id] == *id).map(|(_, blob)| blob).collect()
    }
}

fn sum(row: &[u8]) -> i32 {
    row.iter().map(|flag| i32::from(*flag)).sum()
}

/// Shifts that together cover `size` pixels in logarithmic time.
fn doubling_steps(size: usize) -> Vec<usize> {
    let mut steps = Vec::new();
    let mut covered = 1;
    while covered < size {
        let step = covered.min(size - covered);
        steps.push(step);
        covered += step;
    }
    steps
}

fn runs(row: &[u8], origin: i32) -> impl Iterator<Item = Range<i32>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start = position + leading(&row[position..], 0);
        position = start + leading(&row[start..], 1);
        (start < position).then(|| origin + start as i32..origin + position as i32)
    })
}

/// How many flags at the start equal `value`. Most of a row is one long run, so go by words.
fn leading(flags: &[u8], value: u8) -> usize {
    const WORD_BYTES: usize = 16;
    let whole = flags.as_chunks::<WORD_BYTES>().0.iter().take_while(|chunk| **chunk == [value; WORD_BYTES]).count()
        * WORD_BYTES;
    whole + flags[whole..].iter().take_while(|flag| **flag == value).count()
}

fn root(parents: &mut [usize], mut id: usize) -> usize {
    while parents[id] != id {
        parents[id] = parents[parents[id]];
        id = parents[id];
    }
    id
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(rows: &[&str]) -> Mask {
        let area = Rect::sized(10, 20, rows[0].len() as i32, rows.len() as i32);
        Mask::from_rows(area, |y, flags| {
            for (flag, cell) in flags.iter_mut().zip(rows[(y - 20) as usize].bytes()) {
                *flag = u8::from(cell == b'#');
            }
        })
    }

    fn rects(mask: &Mask) -> Vec<Rect> {
        mask.blobs().iter().map(|blob| blob.rect.shifted(-10, -20)).collect()
    }

    #[test]
    fn opening_cuts_a_thin_bridge_and_keeps_the_blocks_whole() {
        let bridged = mask(&["###...###", "#########", "###...###"]);
        assert_eq!(rects(&bridged), [Rect::new(0, 0, 9, 3)]);
        assert_eq!(rects(&bridged.opened(3)), [Rect::new(0, 0, 3, 3), Rect::new(6, 0, 9, 3)]);
    }

    #[test]
    fn rows_do_not_run_into_each_other() {
        assert_eq!(rects(&mask(&["#..#", "#..#", "#..#"]).opened(2)), []);
    }

    #[test]
    fn arms_that_meet_lower_down_are_one_blob() {
        let blobs = mask(&["#.#.#", "#.#.#", "#####"]).blobs();
        assert_eq!(blobs.iter().map(|blob| blob.pixels).collect::<Vec<_>>(), [11]);
    }
}
