//! Reads search results, whether they replace the list or float in a window of their own.

use super::lines::Ink;
use super::model::{SearchResult, Section};
use super::planes::Planes;
use super::texts::{LineId, Requests, Texts};
use crate::domain::text::fold;
use crate::system::geometry::Rect;

enum Band {
    /// Any line without an avatar: a heading, "View All", or a web suggestion.
    Plain(LineId),
    Entry(Rect, LineId),
}

pub struct Results(Vec<Band>);

impl Results {
    pub fn find(planes: &Planes, area: Rect, requests: &mut Requests) -> Self {
        let area = area.inset(area.width() / 40, 3);
        let ground = planes.ground(area);
        // The first result is highlighted, more faintly than this.
        let marks = planes.apart_from(area, ground, 34);
        let mut bands = Vec::new();
        for rows in marks.row_counts(area).bands(1, 3) {
            let Some(band) = marks.bounds(area.with_rows(rows.start, rows.end)).filter(|band| band.height() >= 7)
            else {
                continue;
            };
            let size = band.height();
            let avatar = band.with_columns(band.left, band.left + size);
            let beside = band.with_columns(avatar.right + size / 8, band.right);
            let surface = planes.ground(beside);
            let ink = Ink::new(planes, beside, surface);
            // A heading's first character is square too, but it is small and no gap follows it.
            let first = marks.column_counts(band).bands(1, size / 6).into_iter().next();
            let has_avatar = size >= 20 && first.is_some_and(|columns| (columns.len() as i32 - size).abs() * 6 <= size);
            let name = ink.lines(size * 2 / 5).into_iter().next().filter(|_| has_avatar);
            bands.push(match name {
                Some(name) => Band::Entry(
                    area.with_rows(band.top, band.bottom),
                    requests.add(planes, name, surface, size * 2 / 5),
                ),
                None => Band::Plain(requests.add(planes, band, ground, size)),
            });
        }
        Self(bands)
    }

    pub fn finish(self, texts: &Texts) -> Vec<SearchResult> {
        let mut section = Section::Other;
        let mut results = Vec::new();
        for band in self.0 {
            match band {
                Band::Plain(id) => section = section_named(&texts[id].text),
                Band::Entry(rect, id) => results.push(SearchResult { section, name: texts[id].text.clone(), rect }),
            }
        }
        results
    }
}

fn section_named(heading: &str) -> Section {
    match fold(heading).to_lowercase().as_str() {
        "联系人" | "聯絡人" | "朋友" | "contacts" => Section::Contacts,
        "群聊" | "群組" | "groupchats" => Section::Groups,
        _ => Section::Other,
    }
}
