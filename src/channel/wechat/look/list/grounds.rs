//! Where to sample the list's background, which changes with pinned and selected chats.

use crate::system::geometry::Rect;
use crate::vision::grounds::Grounds;
use crate::vision::planes::Planes;
use crate::vision::units::{Pixels, Ratio};

const LEAST_INSET: Pixels = 3;

/// From the margins, for rows that a field may fill.
pub fn grounds_at_the_sides(planes: &Planes, list: Rect) -> Grounds {
    const INSET_PER_WIDTH: Ratio = Ratio(1, 60);
    const FURTHER_IN: Ratio = Ratio(2, 1);
    const INNER_COLUMN: Ratio = Ratio(3, 4);
    let inset = INSET_PER_WIDTH.of(list.width()).max(LEAST_INSET);
    let middle = list.left + INNER_COLUMN.of(list.width());
    Grounds::sampled(
        planes,
        list,
        [list.left + inset, list.left + inset + 1, list.right - inset, list.right - FURTHER_IN.of(inset), middle],
    )
}

/// From the whole width, of which neither text, avatar nor scroll bar takes half. The margin counts most.
pub fn grounds_across(planes: &Planes, list: Rect) -> Grounds {
    const EXTRA_MARGIN_COLUMNS: i32 = 7;
    const STRIPS: i32 = 24;
    let column =
        |index: usize| list.left + (list.width() * (index as i32 - EXTRA_MARGIN_COLUMNS) / STRIPS).max(LEAST_INSET);
    Grounds::sampled(planes, list, std::array::from_fn::<_, { (EXTRA_MARGIN_COLUMNS + STRIPS) as usize }, _>(column))
}
