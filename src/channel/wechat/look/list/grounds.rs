//! Where to sample the list's background, which changes with pinned and selected chats.

use crate::system::geometry::Rect;
use crate::vision::grounds::Grounds;
use crate::vision::planes::Planes;

/// From the margins, for rows that a field may fill.
pub fn grounds_at_the_sides(planes: &Planes, list: Rect) -> Grounds {
    let inset = (list.width() / 60).max(3);
    let middle = list.left + list.width() * 3 / 4;
    Grounds::sampled(
        planes,
        list,
        [list.left + inset, list.left + inset + 1, list.right - inset, list.right - inset * 2, middle],
    )
}

/// From the whole width, of which neither text, avatar nor scroll bar takes half. The margin counts most.
pub fn grounds_across(planes: &Planes, list: Rect) -> Grounds {
    let column = |index: usize| list.left + (list.width() * (index as i32 - 7) / 24).max(3);
    Grounds::sampled(planes, list, std::array::from_fn::<_, 31, _>(column))
}
