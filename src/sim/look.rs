//! The client's geometry in points and its colours, for each look and theme.

use crate::system::frame::Colour;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Generation {
    Three,
    EarlierFour,
    NewerFour,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Style {
    pub generation: Generation,
    pub dark: bool,
    /// Pixels for each point.
    pub scale: f32,
    /// Enlarged text grows rows, avatars and bubbles, but not the rail.
    pub text_size: f32,
    pub width: i32,
    pub height: i32,
    pub list_width: i32,
    pub input_height: i32,
    /// A chat in a window of its own, with no rail or list.
    pub detached: bool,
    pub display_p3: bool,
    pub english: bool,
    pub send_button: bool,
    /// With traffic lights, and quotes close under their replies.
    pub mac: bool,
    /// A chat with a bot can have none.
    pub avatars: bool,
    /// "New messages" and "jump to latest" float over the pane.
    pub pills: bool,
    /// They float over the list and the pane.
    pub scroll_bars: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            generation: Generation::NewerFour,
            dark: false,
            scale: 1.0,
            text_size: 1.0,
            width: 880,
            height: 640,
            list_width: 226,
            input_height: 146,
            detached: false,
            display_p3: false,
            english: false,
            send_button: true,
            mac: false,
            avatars: true,
            pills: false,
            scroll_bars: false,
        }
    }
}

pub struct Palette {
    pub rail: Colour,
    pub list: Colour,
    pub pinned: Colour,
    pub selected: Colour,
    pub field: Colour,
    pub pane: Colour,
    pub divider: Colour,
    pub incoming: Colour,
    pub outgoing: Colour,
    pub text: Colour,
    pub secondary: Colour,
    pub send_off: Colour,
}

pub const GREEN: Colour = 0x07C160;
pub const RED: Colour = 0xFA5151;
pub const ON_GREEN: Colour = 0x161616;
pub const WHITE: Colour = 0xFFFFFF;

impl Style {
    pub fn random(random: &mut fastrand::Rng) -> Self {
        let text_size = [1.0, 1.0, 1.15, 1.3][random.usize(..4)];
        let grown = |points: i32| (points as f32 * text_size) as i32;
        let list_width = grown(random.i32(210..280));
        Self {
            generation: [Generation::Three, Generation::EarlierFour, Generation::NewerFour][random.usize(..3)],
            dark: random.bool(),
            scale: [1.0, 1.25, 1.5, 1.75, 2.0][random.usize(..5)],
            text_size,
            width: 60 + list_width + grown(random.i32(460..900)),
            height: grown(random.i32(520..760)),
            list_width,
            input_height: random.i32(125..210),
            detached: random.u8(..8) == 0,
            display_p3: random.bool(),
            english: random.u8(..3) == 0,
            send_button: random.u8(..4) != 0,
            mac: random.bool(),
            avatars: random.u8(..8) != 0,
            pills: random.bool(),
            scroll_bars: random.bool(),
        }
    }

    /// Pixels for a length that ignores the text size.
    pub fn fixed(&self, points: i32) -> i32 {
        (points as f32 * self.scale).round() as i32
    }

    /// Pixels for a length that grows with the text.
    pub fn px(&self, points: i32) -> i32 {
        (points as f32 * self.scale * self.text_size).round() as i32
    }

    pub fn pick<T>(&self, three: T, earlier: T, newer: T) -> T {
        match self.generation {
            Generation::Three => three,
            Generation::EarlierFour => earlier,
            Generation::NewerFour => newer,
        }
    }

    pub fn word(&self, chinese: &'static str, english: &'static str) -> &'static str {
        if self.english { english } else { chinese }
    }

    pub fn palette(&self) -> Palette {
        let [rail, list, pinned, selected, field, pane, divider, incoming, srgb, p3, text, secondary, send_off] =
            match (self.generation, self.dark) {
                (Generation::Three, false) => [
                    0x2E2E2E, 0xEBEAEA, 0xE2DFDD, 0xC4C4C4, 0xDBD9D8, 0xF5F5F5, 0xE7E7E7, WHITE, 0x95EC69, 0xA9EA7A,
                    0x131313, 0x999999, 0xE9E9E9,
                ],
                (Generation::Three, true) => [
                    0x2A2A2A, 0x1E1E1E, 0x282828, 0x363636, 0x2C2C2C, 0x111111, 0x1D1D1D, 0x2C2C2C, 0x3EB575, 0x65B575,
                    0xEAEAEA, 0x686868, 0x202020,
                ],
                (Generation::EarlierFour, false) => [
                    0xEDEDED, 0xF7F7F7, 0xEAEAEA, 0xDEDEDE, 0xEAEAEA, 0xF3F3F3, 0xDADADA, WHITE, 0x95EC69, 0xA9EA7A,
                    0x161616, 0x9E9E9E, 0xE7E7E7,
                ],
                (Generation::EarlierFour, true) => [
                    0x292C24, 0x242424, 0x2F2F2F, 0x3A3A3A, 0x2F2F2F, 0x191919, 0x303030, 0x2E2E2E, 0x3EB575, 0x65B575,
                    0xF7F7F7, 0x9F9F9F, 0x242424,
                ],
                (Generation::NewerFour, false) => [
                    0xDFDFE2, 0xEEEFF1, 0xE6E6E8, 0xE3E3E4, 0xFAFAFA, 0xFAFAFA, 0xF0F0F0, 0xEEEEF0, 0x9DF29F, 0xB0F0A7,
                    0x19191A, 0x9F9FA6, 0xEDEDED,
                ],
                (Generation::NewerFour, true) => [
                    0x27282D, 0x2F2F30, 0x39393A, 0x0DA869, 0x3A3A3B, 0x1E1E1F, 0x252526, 0x2F2F30, 0x35D28D, 0x6ACF93,
                    0xE1E1E7, 0x7B7B82, 0x29292A,
                ],
            };
        Palette {
            rail,
            list,
            pinned,
            selected,
            field,
            pane,
            divider,
            incoming,
            outgoing: if self.display_p3 { p3 } else { srgb },
            text,
            secondary,
            send_off,
        }
    }
}
