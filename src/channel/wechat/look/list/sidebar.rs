//! Parts the sidebar into the search field and the area of the rows.

use super::grounds::grounds_at_the_sides;
use crate::channel::wechat::look::colours::{STRONG, is_green};
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;

pub struct Sidebar {
    pub search: Option<Rect>,
    /// The field is in use, so the list may show results.
    pub searching: bool,
    /// Where the rows are.
    pub area: Rect,
    /// The list's own tone, that of a row neither pinned nor selected.
    pub(super) plain: Tone,
}

impl Sidebar {
    pub fn find(planes: &Planes, list: Rect, header_bottom: Option<i32>) -> Self {
        let head = list.with_rows(list.top, header_bottom.unwrap_or(list.top + list.width() * 2 / 5).min(list.bottom));
        let blobs = grounds_at_the_sides(planes, head).apart(planes, head, planes.noise()).closed(3).blobs();
        let is_field =
            |rect: &Rect| rect.width() * 2 > list.width() && rect.width() > rect.height() * 3 && rect.height() >= 14;
        let search = blobs.iter().map(|blob| blob.rect).find(is_field);
        let searching = search.is_some_and(|field| {
            // Between the magnifier and the button that clears the query.
            let text = field.inset(field.height(), field.height() / 6);
            let ink = Ink::new(planes, text, planes.ground(text));
            // An empty field shows its focus by a green caret or outline.
            let focused = planes.colour_mask(field, is_green).count(field) * 3 > field.height();
            focused || ink.mask.bounds(text).is_some_and(|written| ink.strength(written) >= STRONG)
        });
        // A pinned message makes the chat's header deeper than the list's.
        let level = header_bottom.filter(|bottom| search.is_none_or(|field| *bottom <= field.bottom + field.height()));
        let top = level.or(search.map(|field| field.bottom + field.height() * 2 / 5)).unwrap_or(list.top);
        let beside = search.map_or(head, |field| field.with_columns(list.left + 2, field.left - 1));
        Self { search, searching, area: list.with_rows(top, list.bottom), plain: planes.ground(beside) }
    }
}
