//! Puts the stages together: structure first, then recognition of whatever lines are new.

use std::path::Path;

use anyhow::Result;

use super::input::InputBox;
use super::list::{Results, Sidebar};
use super::measures::{AvatarPercent, Unit};
use super::menu::Menu;
use super::pane::Pane;
use super::{layout, login, title};
use crate::channel::window::recent_frames::RecentFrames;
use crate::channel::window::screen::{Line, Look, Overlay, OverlayKind, Places, Screen, SearchResult, State};
use crate::domain::text::EMOJI;
use crate::system::frame::Frame;
use crate::vision::planes::Planes;
use crate::vision::recognise::Recogniser;
use crate::vision::requests::Requests;
use crate::vision::texts::CachedRecogniser;
use crate::vision::units::{Pixels, Ratio};
use crate::vision::{emoji, noise};

// Readings are compared with texts in which `EMOJI` stands for an emoji.
const _: () = assert!(emoji::MARK == EMOJI);

pub struct Reader {
    recogniser: CachedRecogniser,
    latest: RecentFrames,
}

impl Reader {
    pub fn load(model: &Path) -> Result<Self> {
        Ok(Self { recogniser: CachedRecogniser::new(Recogniser::load(model)?), latest: RecentFrames::default() })
    }

    /// Makes the next frame a first read.
    #[cfg(feature = "internal")]
    pub fn forget(&mut self) {
        self.recogniser.forget();
        self.latest = RecentFrames::default();
    }

    fn read_anew(&mut self, frame: &Frame) -> Result<Screen> {
        const AVATAR_PER_HEADER: Ratio = Ratio(55, 100);
        const SMALLEST_GUESSED_AVATAR: Pixels = 28;
        const LARGEST_GUESSED_AVATAR: Pixels = 120;
        const LOWEST_INPUT_BOX: AvatarPercent = AvatarPercent(70);

        if noise::is_garbled(frame) {
            return Ok(Screen::default());
        }
        let planes = &Planes::new(frame);
        let Some(layout) = layout::find(planes) else { return Ok(Screen::default()) };
        if layout.list.is_none() && layout.input.is_none() && login::is_shown(planes, layout.ground) {
            return Ok(Screen { state: State::Login, ..Screen::default() });
        }
        let mut requests = Requests::default();
        let sidebar = layout.list.map(|list| Sidebar::find(planes, list, layout.header.map(|header| header.bottom)));
        let searching = sidebar.as_ref().is_some_and(|sidebar| sidebar.searching);
        let results =
            sidebar.as_ref().filter(|_| searching).map(|sidebar| Results::find(planes, sidebar.area, &mut requests));
        let rows = sidebar.as_ref().filter(|_| !searching).map(|sidebar| sidebar.rows(planes, &mut requests));
        let list_unit = rows.as_ref().and_then(|rows| rows.unit);
        let guess = list_unit.or(layout.header.map(|header| {
            Unit(AVATAR_PER_HEADER.of(header.height()).clamp(SMALLEST_GUESSED_AVATAR, LARGEST_GUESSED_AVATAR))
        }));
        let pane = Pane::find(planes, layout.messages, layout.ground, guess, &mut requests);
        let unit = pane.unit;
        let title = layout.header.and_then(|header| title::find(planes, header, layout.ground, unit));

        let has_search = sidebar.as_ref().is_some_and(|sidebar| sidebar.search.is_some());
        let input = layout.input.filter(|area| area.height() >= unit.of(LOWEST_INPUT_BOX));
        let input = input.map(|area| InputBox::find(planes, area, layout.ground, unit, &mut requests));
        let is_chat = pane.has_bubbles() || title.is_some() && input.as_ref().is_some_and(|input| input.has_controls);
        // Many programs have a field above a list, but not beside a rail of icons.
        let has_rail = layout.list.is_some_and(|list| list.left > 0);
        let state = match () {
            () if searching && (is_chat || has_rail) => State::Search,
            () if is_chat => State::Chat,
            () if has_rail && has_search || list_unit.is_some() && (has_rail || has_search) => State::NoChat,
            () => return Ok(Screen::default()),
        };
        let (title, input) = (title.filter(|_| is_chat), input.filter(|_| is_chat));
        let title_line = title.map(|line| requests.add(planes, line, layout.ground, unit.font()));
        let drawer = layout.drawer.map(|rect| Overlay { kind: OverlayKind::Drawer, rect });
        let overlays: Vec<Overlay> = pane.overlays.iter().copied().chain(drawer).filter(|_| is_chat).collect();
        let avatars = rows.iter().flat_map(|rows| &rows.avatars).chain(&pane.avatars).copied().collect();

        let texts = self.recogniser.read(requests)?;
        let send = input.as_ref().and_then(|input| input.send);
        let mut screen = Screen {
            state,
            title: title_line.map(|id| texts[id].text.clone()).filter(|title| !title.is_empty()),
            title_confidence: title_line.map_or(0.0, |id| texts[id].confidence),
            messages: if is_chat { pane.finish(&texts) } else { Vec::new() },
            input: input.as_ref().map(|input| input.text(&texts)).unwrap_or_default(),
            input_visible: input.is_some(),
            send_enabled: send.and_then(|(_, on)| on),
            chats: rows.map(|rows| rows.finish(&texts)).unwrap_or_default(),
            results: results.map(|results| results.finish(&texts)).unwrap_or_default(),
            doubtful: overlays.iter().any(|overlay| !overlay.kind.keeps_to_an_edge()),
            overlays,
            places: Places {
                avatars,
                title,
                search: sidebar.as_ref().and_then(|sidebar| sidebar.search),
                list: sidebar.map(|sidebar| sidebar.area),
                messages: is_chat.then_some(layout.messages),
                input: input.map(|input| input.text_area),
                send: send.map(|(button, _)| button),
            },
            ..Screen::default()
        };
        screen.tell_group();
        Ok(screen)
    }
}

impl Look for Reader {
    fn rest(&mut self) {
        self.recogniser.rest();
    }

    fn read(&mut self, frame: &Frame) -> Result<Screen> {
        let digest = frame.digest();
        if let Some(screen) = self.latest.get(digest) {
            return Ok(screen);
        }
        let screen = self.read_anew(frame)?;
        Ok(self.latest.keep(digest, screen))
    }

    fn read_results(&mut self, frame: &Frame) -> Result<Vec<SearchResult>> {
        let mut requests = Requests::default();
        let results = Results::find(&Planes::new(frame), frame.bounds(), &mut requests);
        Ok(results.finish(&self.recogniser.read(requests)?))
    }

    fn read_menu(&mut self, frame: &Frame) -> Result<Vec<Line>> {
        let mut requests = Requests::default();
        let menu = Menu::find(&Planes::new(frame), &mut requests);
        Ok(menu.finish(&self.recogniser.read(requests)?))
    }
}
