//! Parts the sidebar into the search field and the area of the rows.

use super::grounds::grounds_at_the_sides;
use crate::channel::wechat::look::colours::{STRONG_INK, is_green};
use crate::channel::wechat::look::measures::LIST_PINHOLE;
use crate::system::geometry::Rect;
use crate::vision::lines::Ink;
use crate::vision::planes::Planes;
use crate::vision::tone::Tone;
use crate::vision::units::{MAJORITY, Pixels, Ratio, SOFT_EDGE};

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
        const HEAD_HEIGHT_PER_WIDTH: Ratio = Ratio(2, 5);
        const FIELD_WIDTH_PER_HEIGHT: Ratio = Ratio(3, 1);
        const LOWEST_FIELD: Pixels = 14;
        const PADDING_PER_FIELD_HEIGHT: Ratio = Ratio(1, 6);
        const GREEN_PIXELS_PER_FIELD_HEIGHT: Ratio = Ratio(1, 3);
        const MARGIN_PER_FIELD_HEIGHT: Ratio = Ratio(2, 5);

        let head = list.with_rows(
            list.top,
            header_bottom.unwrap_or(list.top + HEAD_HEIGHT_PER_WIDTH.of(list.width())).min(list.bottom),
        );
        let blobs = grounds_at_the_sides(planes, head).apart(planes, head, planes.noise()).closed(LIST_PINHOLE).blobs();
        let is_field = |rect: &Rect| {
            Ratio(rect.width(), list.width()) > MAJORITY
                && Ratio(rect.width(), rect.height()) > FIELD_WIDTH_PER_HEIGHT
                && rect.height() >= LOWEST_FIELD
        };
        let search = blobs.iter().map(|blob| blob.rect).find(is_field);
        let searching = search.is_some_and(|field| {
            // Between the magnifier and the button that clears the query.
            let text = field.inset(field.height(), PADDING_PER_FIELD_HEIGHT.of(field.height()));
            let ink = Ink::new(planes, text, planes.ground(text));
            // An empty field shows its focus by a green caret or outline.
            let focused =
                Ratio(planes.colour_mask(field, is_green).count(field), field.height()) > GREEN_PIXELS_PER_FIELD_HEIGHT;
            focused || ink.mask.bounds(text).is_some_and(|written| ink.strength(written) >= STRONG_INK)
        });
        // A pinned message makes the chat's header deeper than the list's.
        let level = header_bottom.filter(|bottom| search.is_none_or(|field| *bottom <= field.bottom + field.height()));
        let top =
            level.or(search.map(|field| field.bottom + MARGIN_PER_FIELD_HEIGHT.of(field.height()))).unwrap_or(list.top);
        let beside = search.map_or(head, |field| field.with_columns(list.left + SOFT_EDGE, field.left - 1));
        Self { search, searching, area: list.with_rows(top, list.bottom), plain: planes.ground(beside) }
    }
}
