//! Lays out the window: the shapes to draw, what a click hits, and what a perfect reader would see.

use super::client::Client;
use super::look::{GREEN, Generation, Palette, Style, WHITE};
use super::paint::{Placed, Shape, paint};
use crate::channel::window::screen::{Line, Screen, State};
use crate::domain::text::{EMOJI, is_emoji};
use crate::system::frame::{Colour, Frame};
use crate::system::geometry::{Point, Rect};

const SELECTION: Colour = 0x308CC6;

#[derive(Debug, Clone, Copy)]
pub enum Target {
    Row(usize),
    Search,
    Send,
    Pane,
    /// Of the open chat.
    Bubble(usize),
    /// Of a menu.
    Entry(usize),
}

#[derive(Clone)]
pub struct Scene {
    pub bounds: Rect,
    pub truth: Screen,
    /// The same for a menu's window.
    pub menu_rows: Vec<Line>,
    /// The client's scroll positions, held within their ends.
    pub list_scroll: i32,
    pub pane_scroll: i32,
    shapes: Vec<Placed>,
    targets: Vec<(Rect, Target)>,
}

/// A scene being laid out.
pub(super) struct Sheet<'a> {
    pub client: &'a Client,
    pub look: Style,
    pub palette: Palette,
    pub clip: Rect,
    pub scene: Scene,
}

impl Scene {
    pub fn of(client: &Client) -> Self {
        let look = client.look;
        if !client.logged_in {
            return Sheet::new(client, look.fixed(280), look.fixed(380)).login();
        }
        Sheet::new(client, look.fixed(look.width), look.fixed(look.height)).window()
    }

    /// The floating window of search results, if it is up.
    pub fn of_results(client: &Client) -> Option<Self> {
        client.search.as_ref().filter(|query| client.floating_results && !query.is_empty())?;
        let mut sheet = Sheet::new(client, client.look.px(320), client.look.px(480));
        sheet.fill(sheet.clip, 0, sheet.palette.pane);
        sheet.results(sheet.clip);
        Some(sheet.scene)
    }

    pub fn target_at(&self, at: Point) -> Option<Target> {
        self.targets.iter().rfind(|(rect, _)| rect.contains(at)).map(|(_, target)| *target)
    }

    pub fn paint(&self, client: &Client) -> Frame {
        paint(self.bounds, &self.shapes, &client.font)
    }

    pub(super) fn paint_part(&self, part: Rect, client: &Client) -> Frame {
        let moved = |placed: &Placed| {
            let [rect, clip] =
                [placed.rect, placed.clip.intersect(part)].map(|rect| rect.shifted(-part.left, -part.top));
            Placed { shape: placed.shape.clone(), rect, clip }
        };
        let shapes: Vec<Placed> = self.shapes.iter().filter(|placed| placed.rect.overlaps(part)).map(moved).collect();
        paint(part, &shapes, &client.font)
    }

    /// As in the first frame after a switch: the title is there and the messages are not.
    pub fn half_drawn(mut self) -> Self {
        self.shapes.retain(|placed| Some(placed.clip) != self.truth.places.messages);
        self.truth.messages.clear();
        self
    }
}

/// `text` as a reader reports it.
pub(super) fn as_read(text: &str) -> String {
    text.chars().map(|c| if is_emoji(c) { EMOJI } else { c }).collect()
}

impl<'a> Sheet<'a> {
    pub fn new(client: &'a Client, width: i32, height: i32) -> Self {
        let bounds = Rect::sized(0, 0, width, height);
        let scene = Scene {
            bounds,
            truth: Screen::default(),
            menu_rows: Vec::new(),
            list_scroll: 0,
            pane_scroll: 0,
            shapes: Vec::new(),
            targets: Vec::new(),
        };
        Self { client, look: client.look, palette: client.look.palette(), clip: bounds, scene }
    }

    pub fn add(&mut self, rect: Rect, shape: Shape) {
        if rect.inset(-2, -2).overlaps(self.clip) {
            self.scene.shapes.push(Placed { shape, rect, clip: self.clip });
        }
    }

    pub fn fill(&mut self, rect: Rect, radius: i32, colour: Colour) {
        self.add(rect, Shape::Box { radius, colour });
    }

    pub fn target(&mut self, rect: Rect, target: Target) {
        self.scene.targets.push((rect.intersect(self.clip), target));
    }

    pub fn width(&self, text: &str, points: i32) -> i32 {
        self.client.font.width(text, self.look.px(points))
    }

    /// Writes one line around the height `middle`, and gives its rectangle.
    pub fn write(&mut self, left: i32, middle: i32, text: &str, points: i32, colour: Colour) -> Rect {
        let size = self.look.px(points);
        let rect = Rect::sized(left, middle - size / 2, self.width(text, points), size);
        self.add(rect, Shape::Text { text: text.to_owned(), size, colour });
        rect
    }

    pub fn write_centred(&mut self, centre: Point, text: &str, points: i32, colour: Colour) -> Rect {
        self.write(centre.x - self.width(text, points) / 2, centre.y, text, points, colour)
    }

    pub fn avatar(&mut self, rect: Rect, name: &str) {
        self.add(
            rect,
            Shape::Picture {
                seed: xxhash_rust::xxh3::xxh3_64(name.as_bytes()),
                radius: self.look.px(self.look.pick(1, 3, 5)),
            },
        );
    }

    pub fn icon(&mut self, left: i32, middle: i32, points: i32, colour: Colour) {
        let size = self.look.fixed(points);
        self.add(
            Rect::sized(left, middle - size / 2, size, size),
            Shape::Outline { radius: size / 3, thickness: self.look.fixed(1), colour },
        );
    }

    fn login(mut self) -> Scene {
        let (look, bounds) = (self.look, self.clip);
        self.fill(bounds, 0, if look.dark { self.palette.pane } else { WHITE });
        self.avatar(Rect::sized(look.fixed(100), look.fixed(65), look.fixed(80), look.fixed(80)), "owner");
        let button = Rect::sized(look.fixed(50), look.fixed(280), look.fixed(180), look.fixed(36));
        self.fill(button, look.fixed(4), GREEN);
        self.write_centred(button.centre(), look.word("进入微信", "Open WeChat"), 14, WHITE);
        self.scene.truth.state = State::Login;
        self.scene
    }

    fn window(mut self) -> Scene {
        let (look, bounds, line) = (self.look, self.clip, self.look.fixed(1));
        self.fill(bounds, 0, self.palette.rail);
        let panel = bounds.with_rows(look.fixed(look.pick(0, 0, 32)), bounds.bottom);
        let header_bottom = panel.top + look.px(look.pick(60, 62, 48));
        let mut pane = panel;
        self.scene.truth.state = if self.client.open.is_some() { State::Chat } else { State::NoChat };
        if !look.detached {
            let rail = look.fixed(look.pick(54, 60, 60));
            pane.left = rail + look.fixed(look.list_width);
            self.avatar(
                Rect::sized((rail - look.fixed(36)) / 2, look.fixed(44), look.fixed(36), look.fixed(36)),
                "owner",
            );
            for index in 0..5 {
                self.icon(
                    rail / 2 - look.fixed(10),
                    look.fixed(114 + 48 * index),
                    20,
                    if index == 0 { GREEN } else { 0x8A8A8A },
                );
            }
            self.sidebar(panel.with_columns(rail, pane.left), header_bottom);
            self.clip = bounds;
            if look.generation != Generation::NewerFour {
                self.fill(
                    pane.with_columns(pane.left - line, pane.left),
                    0,
                    if look.dark { 0x303030 } else { 0xD6D6D6 },
                );
            }
        }
        self.fill(pane, 0, self.palette.pane);
        self.target(pane, Target::Pane);
        if look.mac && (look.generation == Generation::NewerFour || !look.detached) {
            // In a detached window they are in the header, which has no strip of another colour.
            self.fill(pane.with_rows(0, if look.detached { pane.top } else { 0 }), 0, self.palette.pane);
            let pitch = if look.detached { 22 } else { 17 };
            for (index, colour) in (0..).zip([0xFF5F57, 0xFEBC2E, 0x28C840]) {
                let light = Rect::sized(
                    look.fixed(pitch / 2 - 3 + pitch * index),
                    look.fixed(11),
                    look.fixed(12),
                    look.fixed(12),
                );
                self.fill(light, look.fixed(6), colour);
            }
        }
        if let Some(chat) = self.client.open.map(|index| &self.client.chats[index]) {
            let title = chat.members.map_or_else(|| chat.name.clone(), |members| format!("{}({members})", chat.name));
            let middle = (pane.top + header_bottom) / 2;
            self.scene.truth.places.title = Some(self.write(
                pane.left + look.px(look.pick(24, 16, 16)),
                middle,
                &title,
                look.pick(18, 16, 14),
                self.palette.text,
            ));
            if let Some(title) = self.scene.truth.places.title.filter(|_| !look.avatars && chat.members.is_none()) {
                let badge = Rect::sized(title.right + look.px(5), middle - look.px(6), look.px(17), look.px(12));
                self.fill(badge, look.px(2), if look.dark { 0x4B4B4C } else { 0xC8C8C8 });
                self.write_centred(badge.centre(), "AI", 9, self.palette.pane);
            }
            self.icon(pane.right - look.fixed(40), middle, 18, self.palette.secondary);
            self.fill(pane.with_rows(header_bottom - line, header_bottom), 0, self.palette.divider);
            let input = pane.with_rows(pane.bottom - look.px(look.input_height), pane.bottom);
            self.input_box(input, &chat.input);
            self.messages(pane.with_rows(header_bottom, input.top), chat);
            (self.scene.truth.title, self.scene.truth.title_confidence) = (Some(as_read(&title)), 1.0);
            self.scene.truth.tell_group();
        }
        self.scene
    }

    fn input_box(&mut self, area: Rect, typed: &str) {
        let typed = typed.splitn(self.client.box_scroll + 1, '\n').last().unwrap_or(typed);
        let (look, line) = (self.look, self.look.fixed(1));
        let boxed = look.generation == Generation::NewerFour;
        let inset = look.fixed(if boxed { 8 } else { 0 });
        let frame = area.inset(inset, 0).with_rows(area.top, area.bottom - inset);
        if boxed {
            self.add(
                frame,
                Shape::Outline {
                    radius: look.fixed(8),
                    thickness: line,
                    colour: if look.dark { 0x343434 } else { 0xE0E0E0 },
                },
            );
        } else {
            self.fill(area.with_rows(area.top, area.top + line), 0, self.palette.divider);
        }
        let toolbar = if boxed { frame.bottom - look.px(22) } else { frame.top + look.px(24) };
        for index in 0..4 {
            let size = look.px(18);
            let rect = Rect::sized(frame.left + look.px(16 + 38 * index), toolbar - size / 2, size, size);
            self.add(
                rect,
                Shape::Outline {
                    radius: size / 3,
                    thickness: line,
                    colour: if look.dark { 0xB0B0B0 } else { 0x3A3A3A },
                },
            );
        }
        let text = Rect::new(
            frame.left + look.px(14),
            frame.top + look.px(if boxed { 10 } else { 46 }),
            frame.right - look.px(14),
            frame.bottom - look.px(if boxed { 40 } else { 52 }),
        );
        let pitch = look.px(20);
        let lines = self.client.font.wrap(typed, look.px(14), text.width());
        let shown = &lines[lines.len().saturating_sub((text.height() / pitch).max(1) as usize)..];
        let mut end = Rect::default();
        for (row, (line, _)) in (0..).zip(shown) {
            let (top, selected) = (text.top + row * pitch, self.client.selected_all && self.client.search.is_none());
            if selected {
                self.fill(Rect::sized(text.left, top, self.width(line, 14), pitch), 0, SELECTION);
            }
            end = self.write(text.left, top + pitch / 2, line, 14, if selected { WHITE } else { self.palette.text });
        }
        if typed.is_empty() && boxed {
            self.write(
                text.left + look.px(4),
                text.top + pitch / 2,
                look.word("按住鼠标 语音输入文字", "Hold to dictate"),
                14,
                self.palette.secondary,
            );
        }
        if self.client.search.is_none() && self.client.now.second() % 2 == 0 {
            self.fill(Rect::sized(end.right + line, end.centre().y - look.px(9), look.fixed(2), look.px(19)), 0, GREEN);
        }
        if look.send_button {
            let (width, height, margin) = look.pick((100, 32, 12), (96, 32, 14), (55, 24, 10));
            let button = Rect::sized(
                frame.right - look.px(width + margin),
                frame.bottom - look.px(height + margin),
                look.px(width),
                look.px(height),
            );
            let on = !typed.is_empty() && look.generation != Generation::Three;
            let label = if on { WHITE } else { look.pick(GREEN, self.palette.secondary, self.palette.secondary) };
            self.fill(
                button,
                look.px(4),
                if on { if look.display_p3 { 0x57BE6A } else { GREEN } } else { self.palette.send_off },
            );
            self.write_centred(button.centre(), look.word("发送", "Send"), 13, label);
            self.target(button, Target::Send);
            (self.scene.truth.places.send, self.scene.truth.send_enabled) =
                (Some(button), (look.generation != Generation::Three).then_some(on));
        }
        let truth = &mut self.scene.truth;
        (truth.input, truth.input_visible, truth.places.input) = (as_read(typed.trim()), true, Some(text));
    }
}
