//! What a frame shows. Rectangles are in the frame's pixels.

use serde::Serialize;

use crate::domain::message::Kind;
use crate::system::frame::Frame;
use crate::system::geometry::Rect;
use crate::vision::texts::Text;

/// Turns frames into readings. The simulation has a second kind that skips the pixels.
pub trait Look: Send {
    /// Nothing is to be read for now.
    fn rest(&mut self) {}

    fn read(&mut self, frame: &Frame) -> anyhow::Result<Screen>;

    /// Reads a picture of the floating window that holds search results.
    fn read_results(&mut self, frame: &Frame) -> anyhow::Result<Vec<SearchResult>>;

    /// A part of the frame that was read last, as a PNG.
    fn cut(&mut self, frame: &Frame, part: Rect) -> anyhow::Result<Vec<u8>> {
        frame.part(part).to_png()
    }

    /// Reads a picture of the floating window that holds a menu: a line for each entry, without its icon.
    fn read_menu(&mut self, _frame: &Frame) -> anyhow::Result<Vec<Line>> {
        Ok(Vec::new())
    }
}

/// Below this, a text may hold a wrong character.
pub const SURE: f32 = 0.6;
/// A line this near above or below an overlay may be touched by its shadow.
const OVERLAY_MARGIN_PIXELS: i32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Chat,
    NoChat,
    Login,
    Search,
    /// Blank, covered, protected, or another program.
    #[default]
    CannotSee,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub struct Screen {
    #[serde(rename = "screen")]
    pub state: State,
    /// A group's title comes without its member count.
    pub title: Option<String>,
    pub title_confidence: f32,
    pub group: bool,
    pub members: Option<u32>,
    pub messages: Vec<Item>,
    /// Empty when the box shows nothing or only its placeholder.
    pub input: String,
    pub input_visible: bool,
    /// Whether the Send button is on, if the client has one.
    pub send_enabled: Option<bool>,
    pub chats: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<SearchResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub overlays: Vec<Overlay>,
    /// A menu or drawer may hide messages, so nothing is to be stored or clicked from this reading.
    pub doubtful: bool,
    /// It is doubtful because a message could be either side's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sides_are_unknown: bool,
    /// The app shows that it has no connection.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub offline: bool,
    /// In an app that goes on showing the list and the chat until something is typed there.
    #[serde(skip)]
    pub search_has_the_caret: bool,
    #[serde(skip)]
    pub places: Places,
}

/// Something that floats over the messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Overlay {
    pub kind: OverlayKind,
    #[serde(skip)]
    pub rect: Rect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OverlayKind {
    /// Such as "jump to latest".
    Pill,
    /// A pinned message or an announcement.
    Bar,
    /// Or a tooltip.
    Menu,
    /// The chat's settings.
    Drawer,
}

impl OverlayKind {
    /// Whether it keeps to the pane's top or bottom, so that scrolling brings out what it hides.
    pub fn keeps_to_an_edge(self) -> bool {
        matches!(self, Self::Pill | Self::Bar)
    }
}

#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub struct Places {
    pub title: Option<Rect>,
    pub search: Option<Rect>,
    pub list: Option<Rect>,
    pub messages: Option<Rect>,
    /// The part of the input box that takes text.
    pub input: Option<Rect>,
    pub send: Option<Rect>,
    /// In the list and beside messages.
    pub avatars: Vec<Rect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    In,
    Out,
    System,
}

/// A message, time label or notice.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Item {
    pub side: Position,
    pub kind: Kind,
    pub sender: Option<String>,
    pub text: Option<String>,
    /// A file name, card heading, or voice length and transcript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<String>,
    pub confidence: f32,
    #[serde(serialize_with = "Clipping::serialize_any")]
    pub clipped: Clipping,
    /// The red mark of a send that failed.
    pub failed: bool,
    /// The client says that it could not transcribe this voice message.
    #[serde(skip)]
    pub not_transcribed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// The spinner of a send still under way.
    #[serde(skip)]
    pub sending: bool,
    #[serde(skip)]
    pub rect: Rect,
    /// The wholly visible lines of `text`, for stitching a bubble across pages.
    #[serde(skip)]
    pub lines: Vec<Line>,
    /// What the client copied of it. `text` stays as it was read, since that is how it will be read again.
    #[serde(skip)]
    pub exact: Option<String>,
}

impl Item {
    pub fn new(side: Position, kind: Kind, rect: Rect) -> Self {
        Self {
            side,
            kind,
            sender: None,
            text: None,
            detail: None,
            quote: None,
            mentions: Vec::new(),
            confidence: 1.0,
            clipped: Clipping::default(),
            failed: false,
            not_transcribed: false,
            edited: false,
            sending: false,
            rect,
            lines: Vec::new(),
            exact: None,
        }
    }

    /// Marks it as partly under an overlay. As at the pane's edge, only the lines in the clear are kept.
    pub fn cover(&mut self, overlay: Rect, pane: Rect) {
        let from_above = overlay.centre().y < pane.centre().y;
        self.clipped.top |= from_above;
        self.clipped.bottom |= !from_above;
        if matches!(self.kind, Kind::Text | Kind::Voice) {
            let is_clear =
                |line: &Line| !line.rect.overlaps(overlay.inset(-line.rect.height(), -OVERLAY_MARGIN_PIXELS));
            let lines = std::mem::take(&mut self.lines).into_iter().filter(is_clear).collect();
            self.set_lines(lines);
        }
        self.confidence = 0.0;
    }

    /// The words that follow a voice message's length.
    pub fn transcript(&self) -> Option<&str> {
        let (_, words) = self.detail.as_deref().filter(|_| self.kind == Kind::Voice)?.split_once('\n')?;
        Some(words.trim()).filter(|words| !words.is_empty())
    }

    /// Sets the text and what follows from it, or the detail of what is no text.
    pub fn set_lines(&mut self, lines: Vec<Line>) {
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let latin = |c: char| c.is_ascii_graphic();
            match index.checked_sub(1).map(|above| lines[above].wraps) {
                Some(false) => text.push('\n'),
                Some(true) if text.ends_with(latin) && line.text.starts_with(latin) => text.push(' '),
                _ => {}
            }
            text.push_str(&line.text);
        }
        if self.kind == Kind::Text || self.side == Position::System {
            self.mentions = crate::domain::text::mentions(&text);
            self.text = (!lines.is_empty()).then_some(text);
        } else {
            self.detail = (!lines.is_empty()).then_some(text);
        }
        self.confidence = lines.iter().map(|line| line.confidence).fold(1.0, f32::min);
        self.lines = lines;
    }
}

/// Whether an item is cut off from above or below, by an edge of the pane or by an overlay.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Clipping {
    pub top: bool,
    pub bottom: bool,
}

impl Clipping {
    pub fn any(self) -> bool {
        self.top || self.bottom
    }

    fn serialize_any<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(self.any())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    pub text: String,
    pub confidence: f32,
    pub rect: Rect,
    /// The line is full, so the next one continues it.
    pub wraps: bool,
}

impl Line {
    pub fn of(read: &Text, rect: Rect, wraps: bool) -> Self {
        Self { text: read.text.clone(), confidence: read.confidence, rect, wraps }
    }
}

/// A row of the chat list.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub struct Row {
    pub name: Option<String>,
    pub confidence: f32,
    pub preview: String,
    pub time: String,
    pub unread: bool,
    /// The badge's number; a dot has none.
    pub unread_count: Option<u32>,
    /// Pinned or selected: the two look alike, and neither says anything about the rows below.
    pub shaded: bool,
    pub clipped: bool,
    /// `None` if rows do not show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<bool>,
    /// The preview begins where the message's last line does.
    #[serde(skip)]
    pub previews_last_line: bool,
    #[serde(skip)]
    pub rect: Rect,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Section {
    Contacts,
    Groups,
    /// Chat history, official accounts, web suggestions, and anything unknown.
    Other,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SearchResult {
    pub section: Section,
    pub name: String,
    #[serde(skip)]
    pub rect: Rect,
}
