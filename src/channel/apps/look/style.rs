//! What a description must state, since the pixels cannot tell it.

use std::str::FromStr;

use anyhow::Context;

use crate::domain::words::word_enum;
use crate::system::frame::channels;
use crate::vision::units::Levels;

word_enum! {
    /// What a row of the list shows of its last message.
    pub enum Preview {
        Beginning = "beginning",
        LastLine = "last-line",
    }
}

#[derive(Debug, Clone)]
pub struct Style {
    /// Of the name above the owner's messages, in each theme.
    pub own: Vec<Paint>,
    pub theirs: Vec<Paint>,
    /// Of the dot in the window's lower left corner while the app has no connection.
    pub offline: Vec<Paint>,
    pub preview: Preview,
    /// How wide the strip beside the messages is that holds only buttons, in avatars.
    pub controls: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Paint(pub [u8; 3]);

impl Paint {
    pub fn is_within(self, other: [u8; 3], tolerance: Levels) -> bool {
        self.0.into_iter().zip(other).all(|(own, other)| own.abs_diff(other) <= tolerance)
    }

    pub fn resembles(self, other: Self) -> bool {
        const ALIKE: Levels = 48;
        self.is_within(other.0, ALIKE)
    }
}

impl FromStr for Paint {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let digits = text.strip_prefix('#').filter(|digits| digits.len() == "rrggbb".len() && !digits.starts_with('+'));
        let colour = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        colour.map(|colour| Self(channels(colour))).context("a colour must be written like \"#325a8c\"")
    }
}
