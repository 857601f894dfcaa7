//! The simulated client's state, and how it answers keys.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::font::Font;
use super::look::Style;
use super::menu_state::Menus;
use super::speech::{Speech, Transcribing};
use crate::channel::window::screen::Section;
use crate::desktop::Key;
use crate::domain::message::Kind;
use crate::system::frame::Frame;
use crate::system::geometry::Point;

const LABEL_GAP: SignedDuration = SignedDuration::from_mins(5);

#[derive(Debug, Clone, PartialEq)]
pub struct Bubble {
    pub own: bool,
    pub kind: Kind,
    pub text: String,
    pub sender: Option<String>,
    pub quote: Option<String>,
    pub at: Timestamp,
    pub labelled: bool,
    pub failed: bool,
    /// A spinner stands beside it until then.
    pub sending_until: Timestamp,
    pub speech: Speech,
    /// A picture without one is drawn as waves of colour, with `text` on them.
    pub picture: Option<Arc<Frame>>,
}

impl Bubble {
    pub fn new(own: bool, kind: Kind, text: &str) -> Self {
        Self {
            own,
            kind,
            text: text.to_owned(),
            sender: None,
            quote: None,
            at: Timestamp::MIN,
            labelled: false,
            failed: false,
            sending_until: Timestamp::MIN,
            speech: Speech::default(),
            picture: None,
        }
    }

    /// An incoming picture.
    pub fn picture(picture: Frame) -> Self {
        Self { picture: Some(picture.into()), ..Self::new(false, Kind::Image, "") }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chat {
    pub name: String,
    pub members: Option<u32>,
    pub pinned: bool,
    pub muted: bool,
    /// A contact with no row in the list.
    pub hidden: bool,
    pub unread: u32,
    pub bubbles: Vec<Bubble>,
    pub input: String,
    /// Orders the list.
    pub activity: u64,
    pub times_opened: u32,
}

/// What becomes of a message when the send key is pressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Network {
    Working,
    /// The bubble shows at once, with a spinner for this long.
    Slow(Duration),
    /// It is delivered, but its bubble shows only after this long.
    ShowsLate(Duration),
    /// It is delivered, and never shows.
    NeverShows,
    /// It shows with the red mark, and nobody gets it.
    Offline,
}

pub struct Client {
    pub look: Style,
    pub font: Font,
    pub now: ZonedDateTime,
    pub chats: Vec<Chat>,
    pub open: Option<usize>,
    /// How far each is scrolled from its resting end, in pixels.
    pub list_scroll: i32,
    pub pane_scroll: i32,
    /// How many of the input box's first lines are out of view, though there is room for them.
    pub box_scroll: usize,
    /// Points that one notch of the wheel scrolls.
    pub notch: i32,
    /// However far the wheel is turned at once, it counts as one notch.
    pub one_notch: bool,
    /// The open chat's first bubble that was unread when it was opened.
    pub first_unread: Option<usize>,
    /// A menu is up at this pixel, and is drawn into the window.
    pub menu: Option<Point>,
    /// Those that a right click opens, each in a window of its own.
    pub menus: Menus,
    /// A message is pinned over the top of the pane.
    pub announcement: Option<String>,
    /// `Some` while the search field has the focus.
    pub search: Option<String>,
    pub sections: Vec<Section>,
    /// Results float in a window of their own, as on a Mac.
    pub floating_results: bool,
    pub logged_in: bool,
    pub send_key: Key,
    pub network: Network,
    /// Whether the five minutes count from the last label instead of the last message.
    pub gap_from_label: bool,
    /// What the other sides have received, with the chat that it went to.
    pub delivered: Vec<(usize, String)>,
    pub returns_in_search: u32,
    pub selected_all: bool,
    /// The setting that transcribes each voice message as it comes.
    pub transcribes_all: bool,
    /// Each is a click on a voice bubble, which the whole room hears.
    pub voices_played: u32,
    pub(super) transcribing: Vec<Transcribing>,
    late: Vec<(Timestamp, usize, Bubble)>,
    activity: u64,
}

impl Client {
    pub fn new(look: Style, font: Font, now: ZonedDateTime) -> Self {
        Self {
            look,
            font,
            now,
            chats: Vec::new(),
            open: None,
            list_scroll: 0,
            pane_scroll: 0,
            box_scroll: 0,
            notch: 40,
            one_notch: false,
            first_unread: None,
            menu: None,
            menus: Menus::default(),
            announcement: None,
            search: None,
            sections: vec![Section::Contacts, Section::Groups, Section::Other],
            floating_results: true,
            logged_in: true,
            send_key: Key::Return,
            network: Network::Working,
            gap_from_label: false,
            delivered: Vec::new(),
            returns_in_search: 0,
            selected_all: false,
            transcribes_all: false,
            voices_played: 0,
            transcribing: Vec::new(),
            late: Vec::new(),
            activity: 0,
        }
    }

    pub fn add_chat(&mut self, name: &str, members: Option<u32>) -> usize {
        self.chats.push(Chat { name: name.to_owned(), members, ..Chat::default() });
        self.chats.len() - 1
    }

    /// The chats that have rows, from the top down.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.chats.len()).filter(|index| !self.chats[*index].hidden).collect();
        order.sort_by_key(|index| std::cmp::Reverse((self.chats[*index].pinned, self.chats[*index].activity)));
        order
    }

    /// Adds a bubble, dated now unless it has a date.
    pub fn append(&mut self, index: usize, mut bubble: Bubble) {
        let chat = &mut self.chats[index];
        if bubble.at == Timestamp::MIN {
            bubble.at = self.now.timestamp();
        }
        let previous = chat.bubbles.iter().rfind(|old| old.labelled || !self.gap_from_label);
        bubble.labelled = previous.is_none_or(|old| bubble.at.duration_since(old.at) >= LABEL_GAP);
        if bubble.own {
            chat.unread = 0;
        } else if self.open != Some(index) && bubble.kind != Kind::Notice {
            chat.unread += 1;
        }
        self.activity += 1;
        (chat.activity, chat.hidden) = (self.activity, false);
        let (place, is_speech) = (chat.bubbles.len(), bubble.kind == Kind::Voice && !bubble.own);
        chat.bubbles.push(bubble);
        if is_speech && self.transcribes_all {
            self.transcribe(index, place);
        }
    }

    pub fn recall(&mut self, index: usize, bubble: usize) {
        let old = &mut self.chats[index].bubbles[bubble];
        let (chinese, english) = if old.own {
            ("你撤回了一条消息", "You recalled a message")
        } else {
            ("对方撤回了一条消息", "They recalled a message")
        };
        let text = self.look.word(chinese, english).to_owned();
        *old = Bubble { kind: Kind::Notice, text, quote: None, ..old.clone() };
    }

    pub fn open_chat(&mut self, index: usize) {
        (self.open, self.pane_scroll, self.search, self.selected_all) = (Some(index), 0, None, false);
        self.menus.open = None;
        let chat = &mut self.chats[index];
        self.first_unread = chat.bubbles.len().checked_sub(chat.unread as usize).filter(|_| chat.unread > 0);
        (chat.unread, chat.hidden) = (0, false);
        chat.times_opened += 1;
    }

    pub fn set_time(&mut self, now: ZonedDateTime) {
        self.now = now;
        self.advance_transcripts();
        let due: Vec<_> = self.late.extract_if(.., |(time, ..)| *time <= self.now.timestamp()).collect();
        due.into_iter().for_each(|(_, chat, bubble)| self.append(chat, bubble));
    }

    /// Gives the text that a copy puts on the clipboard.
    pub fn press(&mut self, key: Key, clipboard: Option<&str>) -> Option<String> {
        if self.menus.takes(key, self.now.timestamp()) {
            return None;
        }
        if key == Key::Escape {
            (self.open, self.search) = (None, None);
        }
        let selected = std::mem::replace(&mut self.selected_all, key == Key::SelectAll);
        let searching = self.search.is_some();
        let field =
            self.search.as_mut().or_else(|| Some(&mut self.chats[self.open?].input)).filter(|_| self.logged_in)?;
        match key {
            Key::Copy => {
                self.selected_all = selected;
                return Some(field.clone()).filter(|text| selected && !text.is_empty());
            }
            Key::Backspace if selected => field.clear(),
            Key::Backspace => drop(field.pop()),
            Key::Return | Key::ModifiedReturn if searching => self.returns_in_search += 1,
            _ if key == self.send_key => self.send(),
            Key::Paste | Key::Return | Key::ModifiedReturn => {
                if selected {
                    field.clear();
                }
                field.push_str(if key == Key::Paste { clipboard.unwrap_or_default() } else { "\n" });
            }
            Key::Shortcut(_) | Key::SelectAll | Key::Right | Key::Escape => {}
        }
        None
    }

    pub(super) fn send(&mut self) {
        let Some(index) = self.open.filter(|index| !self.chats[*index].input.trim().is_empty()) else { return };
        let mut bubble = Bubble::new(true, Kind::Text, &std::mem::take(&mut self.chats[index].input));
        if self.network != Network::Offline {
            self.delivered.push((index, bubble.text.clone()));
        }
        match self.network {
            Network::Working => {}
            Network::Slow(delay) => bubble.sending_until = self.now.timestamp() + delay,
            Network::ShowsLate(delay) => return self.late.push((self.now.timestamp() + delay, index, bubble)),
            Network::NeverShows => return,
            Network::Offline => bubble.failed = true,
        }
        self.pane_scroll = 0;
        self.append(index, bubble);
    }

    /// A time label as the client words it today.
    pub fn label(&self, at: Timestamp, in_list: bool) -> String {
        let time = at.to_zoned_datetime(self.now.time_zone().clone());
        let days = self.now.date().since(time.date()).map_or(0, |span| span.get_days());
        let weekday = ["一", "二", "三", "四", "五", "六", "日"][time.weekday().to_monday_zero_offset() as usize];
        let chinese_weekday = format!("星期{weekday}");
        let day = match (days, self.look.english) {
            (..=0, _) => return time.strftime("%H:%M").to_string(),
            (1, _) => self.look.word("昨天", "Yesterday"),
            (2..=6, false) => &chinese_weekday,
            (2..=6, true) => "%A",
            _ if in_list => {
                if time.year() == self.now.year() {
                    "%m/%d"
                } else {
                    "%Y/%m/%d"
                }
            }
            _ if time.year() == self.now.year() => self.look.word("%-m月%-d日", "%-m/%-d"),
            _ => self.look.word("%Y年%-m月%-d日", "%Y-%-m-%-d"),
        };
        time.strftime(&if in_list && (days > 1 || self.look.english) { day.to_owned() } else { format!("{day} %H:%M") })
            .to_string()
    }
}
