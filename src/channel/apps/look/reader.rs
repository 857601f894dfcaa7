//! Puts the stages together: structure first, then recognition of whatever lines are new.

use std::path::Path;

use anyhow::Result;

use super::input::{self, Typed};
use super::layout;
use super::list::{self, List};
use super::pane::Pane;
use super::sheet::{Sheet, Unit};
use super::style::Style;
use crate::channel::window::recent_frames::RecentFrames;
use crate::channel::window::screen::{Look, Places, Screen, SearchResult, State};
use crate::system::frame::Frame;
use crate::system::geometry::Rect;
use crate::vision::planes::Planes;
use crate::vision::recognise::Recogniser;
use crate::vision::requests::Requests;
use crate::vision::texts::CachedRecogniser;

pub struct Reader {
    recogniser: CachedRecogniser,
    style: Style,
    latest: RecentFrames,
}

impl Reader {
    pub fn load(model: &Path, style: Style) -> Result<Self> {
        Ok(Self { recogniser: CachedRecogniser::new(Recogniser::load(model)?), style, latest: RecentFrames::default() })
    }

    fn read_anew(&mut self, frame: &Frame) -> Result<Screen> {
        let (planes, mut requests) = (&Planes::new(frame), Requests::default());
        let Some(columns) = layout::columns(planes) else { return Ok(Screen::default()) };
        let (search, list_area) = below_the_field(planes, columns.list);
        let list = List::find(planes, list_area);
        // A search may have emptied the list. A field is about as tall as an avatar.
        let Some(unit) = list.as_ref().map(|list| list.unit).or(search.map(|field| Unit(field.height()))) else {
            return Ok(Screen::default());
        };
        let rows = list.as_ref().map(|list| list.rows(self.style.preview, &mut requests)).unwrap_or_default();
        // Its icon takes about a square.
        let query =
            search.map(|field| field.with_columns(field.left + field.height() - field.height() / 4, field.right));
        let is_searching =
            query.is_some_and(|query| !Typed::find(planes, query, unit, &mut Requests::default()).is_empty());

        let chat = layout::chat(planes, columns.chat, unit);
        let title = chat.as_ref().and_then(|chat| {
            let banner = Sheet::plain(planes, chat.banner);
            layout::title(&banner, unit).map(|line| (line, banner.request(&mut requests, line, line.height())))
        });
        let field = chat.as_ref().and_then(|chat| input::field(planes, chat.input, true));
        let typed = field.map(|field| Typed::find(planes, field, unit, &mut requests));
        let group = chat.as_ref().is_some_and(|chat| chat.has_members);
        let pane = chat.as_ref().map(|chat| Pane::find(planes, chat.messages, unit, &self.style, &mut requests));

        let texts = self.recogniser.read(requests)?;
        let chats: Vec<_> = rows.into_iter().map(|row| row.finish(&texts)).collect();
        let name = title.map(|(_, id)| texts[id].text.clone()).filter(|title| !title.is_empty());
        // The members can be hidden.
        let group = group || chats.iter().any(|row| row.shaded && row.group == Some(true) && row.name == name);
        let avatars = list.iter().flat_map(|list| &list.avatars).chain(pane.iter().flat_map(|pane| &pane.avatars));
        let places = Places {
            title: title.map(|(line, _)| line),
            search,
            list: Some(list_area),
            messages: chat.as_ref().map(|chat| chat.messages),
            input: field,
            send: None,
            avatars: avatars.copied().collect(),
        };
        let sides_are_unknown = pane.as_ref().is_some_and(|pane| pane.has_unknown_side);
        Ok(Screen {
            state: match () {
                () if is_searching => State::Search,
                () if chat.is_some() => State::Chat,
                () => State::NoChat,
            },
            title: name,
            title_confidence: title.map_or(0.0, |(_, id)| texts[id].confidence),
            group,
            messages: pane.map(|pane| pane.finish(&texts, group)).unwrap_or_default(),
            input: typed.map(|typed| typed.text(&texts)).unwrap_or_default(),
            input_visible: field.is_some(),
            chats,
            doubtful: sides_are_unknown,
            sides_are_unknown,
            offline: layout::shows_a_dot(planes, columns.rail, unit, &self.style.offline),
            search_has_the_caret: search.is_some_and(|field| input::has_the_caret(planes, field)),
            places,
            ..Screen::default()
        })
    }
}

/// The search field, and what is left of `area` below it.
fn below_the_field(planes: &Planes, area: Rect) -> (Option<Rect>, Rect) {
    let field = input::field(planes, area.with_rows(area.top, area.centre().y), false);
    (field, area.with_rows(field.map_or(area.top, |field| field.bottom), area.bottom))
}

impl Look for Reader {
    fn read(&mut self, frame: &Frame) -> Result<Screen> {
        let digest = frame.digest();
        if let Some(screen) = self.latest.get(digest) {
            return Ok(screen);
        }
        let screen = self.read_anew(frame)?;
        Ok(self.latest.keep(digest, screen))
    }

    fn rest(&mut self) {
        self.recogniser.rest();
    }

    fn read_results(&mut self, frame: &Frame) -> Result<Vec<SearchResult>> {
        let (planes, mut requests) = (&Planes::new(frame), Requests::default());
        let found = List::find(planes, frame.bounds()).map(|list| list.results(&mut requests)).unwrap_or_default();
        let texts = self.recogniser.read(requests)?;
        Ok(found.into_iter().map(|found| list::finish_result(found, &texts)).collect())
    }
}
