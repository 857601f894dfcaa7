//! Reads search results, whether they replace the list, lie over it or float in a window of their own.

use super::grounds::grounds_across;
use crate::channel::window::screen::{SearchResult, Section};
use crate::domain::text::fold;
use crate::system::geometry::Rect;
use crate::vision::grounds::Grounds;
use crate::vision::lines::Ink;
use crate::vision::planes::Planes;
use crate::vision::requests::{LineId, Requests};
use crate::vision::texts::Texts;
use crate::vision::tone::{Tone, differs};
use crate::vision::units::{INK_CONTRAST, Levels, Pixels, Ratio};

enum Band {
    /// A line with no picture: a heading, or "View All".
    Plain(LineId),
    /// A name beside an avatar.
    Entry(Rect, LineId),
    /// Words beside a small icon, which search the web.
    Suggestion(Rect, LineId),
    /// A divider, or a row of the chat list that shows below the results. No heading holds past it.
    Break,
}

pub struct Results(Vec<Band>);

impl Results {
    pub fn find(planes: &Planes, area: Rect, requests: &mut Requests) -> Self {
        const SIDE_MARGIN_PER_WIDTH: Ratio = Ratio(1, 30);
        const TOP_MARGIN: Pixels = 3;
        const GAP_WITHIN_A_BAND: Pixels = 3;
        const LOWEST_BAND: Pixels = 7;
        /// These three are parts of the band's height.
        const GAP_AFTER_A_PICTURE: Ratio = Ratio(1, 6);
        const MOST_UNEVEN_PICTURE: Ratio = Ratio(1, 5);
        const PICTURE_MARGIN: Ratio = Ratio(1, 8);

        let area = area.inset(SIDE_MARGIN_PER_WIDTH.of(area.width()), TOP_MARGIN);
        let grounds = grounds_across(planes, area);
        let marks = grounds.apart(planes, area, INK_CONTRAST);
        let (mut bands, mut above) = (Vec::new(), None::<Rect>);
        for rows in marks.row_counts(area).bands(1, GAP_WITHIN_A_BAND) {
            let Some(band) =
                marks.bounds(area.with_rows(rows.start, rows.end)).filter(|band| band.height() >= LOWEST_BAND)
            else {
                continue;
            };
            if above.replace(band).is_some_and(|above| has_divider(&grounds, above, band)) {
                bands.push(Band::Break);
            }
            let (size, ground) = (band.height(), grounds.at(band.centre().y));
            let row = area.with_rows(band.top, band.bottom);
            // A heading's first character is square too, but no gap follows it.
            let parts = marks.column_counts(band).bands(1, GAP_AFTER_A_PICTURE.of(size));
            let picture = parts.first().filter(|first| {
                parts.len() > 1 && Ratio((first.len() as i32 - size).abs(), size) <= MOST_UNEVEN_PICTURE
            });
            let beside = picture.map(|picture| band.with_columns(picture.end + PICTURE_MARGIN.of(size), band.right));
            let found = beside.and_then(|beside| beside_picture(planes, row, beside, ground, requests));
            bands.push(found.unwrap_or_else(|| Band::Plain(requests.add(planes, band, ground, size))));
        }
        Self(bands)
    }

    pub fn finish(self, texts: &Texts) -> Vec<SearchResult> {
        let mut section = Section::Other;
        let mut results = Vec::new();
        for band in self.0 {
            let found = |section, rect, id: LineId| SearchResult { section, name: texts[id].text.clone(), rect };
            match band {
                Band::Plain(id) => section = section_named(&texts[id].text),
                Band::Break => section = Section::Other,
                Band::Entry(rect, id) => results.push(found(section, rect, id)),
                Band::Suggestion(rect, id) => {
                    section = Section::Other;
                    results.push(found(section, rect, id));
                }
            }
        }
        results
    }
}

fn beside_picture(planes: &Planes, row: Rect, beside: Rect, ground: Tone, requests: &mut Requests) -> Option<Band> {
    /// Like the next four, a part of the row's height.
    const NAME_FONT: Ratio = Ratio(2, 5);
    const LOWEST_SUGGESTION: Ratio = Ratio(6, 10);
    const GAP_AFTER_AN_ICON: Ratio = Ratio(1, 4);
    const GAP_BEFORE_A_TIME: Ratio = Ratio(1, 4);
    const FLUSH_RIGHT: Ratio = Ratio(1, 2);
    const TIME_WIDTH_PER_HEIGHT: Ratio = Ratio(3, 2);

    let (size, ink) = (row.height(), Ink::new(planes, beside, ground));
    let all = ink.mask.bounds(beside)?;
    let first_line = *ink.lines(NAME_FONT.of(size)).first()?;
    let is_one_line = ink.mask.row_counts(all).bands(1, 1).len() == 1;
    if is_one_line && Ratio(all.height(), size) > LOWEST_SUGGESTION {
        let is_apart = all.left - beside.left > GAP_AFTER_AN_ICON.of(size);
        return is_apart.then(|| Band::Suggestion(row, requests.add(planes, all, ground, all.height())));
    }
    let parts = ink.clusters(first_line, GAP_BEFORE_A_TIME.of(size));
    let has_time = parts.len() > 1
        && parts.last().is_some_and(|last| {
            row.right - last.right < FLUSH_RIGHT.of(size) && last.width() > TIME_WIDTH_PER_HEIGHT.of(last.height())
        });
    let name = *ink.clusters(first_line, size).first()?;
    Some(if has_time { Band::Break } else { Band::Entry(row, requests.add(planes, name, ground, NAME_FONT.of(size))) })
}

/// A strip between two rows that has the ground of neither, and is thicker than a rule.
fn has_divider(grounds: &Grounds, above: Rect, below: Rect) -> bool {
    const DIVIDER_CONTRAST: Levels = 6;
    const THICKEST_RULE_PER_ROW: Ratio = Ratio(1, 8);
    const RULE_AT_LEAST: Pixels = 3;

    let own = [above, below].map(|band| grounds.at(band.centre().y));
    let foreign =
        (above.bottom..below.top).filter(|y| own.iter().all(|own| differs(grounds.at(*y), *own, DIVIDER_CONTRAST)));
    foreign.count() as i32 > THICKEST_RULE_PER_ROW.of(above.height().max(below.height())).max(RULE_AT_LEAST)
}

fn section_named(heading: &str) -> Section {
    match fold(heading).to_lowercase().as_str() {
        "联系人" | "聯絡人" | "朋友" | "contacts" => Section::Contacts,
        "群聊" | "群組" | "groupchats" => Section::Groups,
        _ => Section::Other,
    }
}
