//! Hides whatever in a picture could be read or recognised.

use super::mask::Mask;
use super::units::Pixels;
use crate::system::frame::{Colour, Frame};
use crate::system::geometry::Rect;

/// The frame with only its flat surfaces left, and a block of `cover` wherever there was detail.
pub fn without_detail(frame: &Frame, cover: Colour) -> Frame {
    const MOST_BLOCKS_ACROSS: i32 = 70;
    const SMALLEST_BLOCK: Pixels = 14;
    let bounds = frame.bounds();
    // Exactly, so that the softest picture counts as detail.
    let changes = |x: i32, y: i32, dx: i32, dy: i32| frame.at(x, y) != frame.at(x + dx, y + dy);
    let edges = |dx: i32, dy: i32| {
        Mask::from_rows(bounds, |y, flags| {
            for (x, flag) in (0..).zip(flags) {
                *flag = u8::from(changes(x, y, dx, dy));
            }
        })
    };
    let (across, down) = (edges(1, 0), edges(0, 1));
    // At least a character in size, so that the blocks' outline spells nothing.
    let cell = (bounds.width().max(bounds.height()) / MOST_BLOCKS_ACROSS).max(SMALLEST_BLOCK);
    let mut covered = frame.clone();
    for top in (0..bounds.bottom).step_by(cell as usize) {
        for left in (0..bounds.right).step_by(cell as usize) {
            let rect = Rect::sized(left, top, cell, cell).intersect(bounds);
            // A straight divider or a box's side changes along one axis only.
            if across.count(rect.inset(-1, -1)) > 0 && down.count(rect.inset(-1, -1)) > 0 {
                covered.fill(rect, cover);
            }
        }
    }
    covered
}
