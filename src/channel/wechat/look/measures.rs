//! The unit that WeChat's lengths are given in, and the measures that several files share.
//!
//! The unit is an avatar's size, since that grows with both the display's scale and the text size.

/// An avatar's height, to measure other things by.
#[derive(Debug, Clone, Copy)]
pub struct Unit(pub i32);

impl Unit {
    /// So many hundredths of an avatar, in pixels.
    pub fn of(self, hundredths: i32) -> i32 {
        (self.0 * hundredths + 50) / 100
    }

    /// The height of a Chinese character in a message.
    pub fn font(self) -> i32 {
        self.of(38).max(4)
    }

    /// The same in times, notices and names.
    pub fn small_font(self) -> i32 {
        self.of(33).max(4)
    }
}
