//! Which physical key to press. A code names a position, and Command with AZERTY's first one quits.

use serde::{Deserialize, Serialize};

use crate::desktop::{Fault, Key, Result};

const RETURN: u16 = 36;
const BACKSPACE: u16 = 51;
const ESCAPE: u16 = 53;
const RIGHT: u16 = 124;

/// What each key types while Command is held, by its code.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layout(pub Vec<Option<char>>);

#[derive(Debug, PartialEq, Eq)]
pub struct Stroke {
    pub code: u16,
    pub command: bool,
}

/// `layout` is asked only for letters.
pub fn stroke(key: Key, layout: impl FnOnce() -> Option<Layout>) -> Result<Stroke> {
    let letter = match key {
        Key::SelectAll => 'A',
        Key::Copy => 'C',
        Key::Paste => 'V',
        Key::Shortcut(letter) => letter.to_ascii_uppercase(),
        Key::Backspace => return Ok(Stroke { code: BACKSPACE, command: false }),
        Key::Right => return Ok(Stroke { code: RIGHT, command: false }),
        Key::Escape => return Ok(Stroke { code: ESCAPE, command: false }),
        Key::Return => return Ok(Stroke { code: RETURN, command: false }),
        Key::ModifiedReturn => return Ok(Stroke { code: RETURN, command: true }),
    };
    let Layout(typed) = layout()
        .ok_or_else(|| Fault::Failed("the keyboard layout cannot be read, so no shortcut is pressed".into()))?;
    let found =
        (0..=u16::MAX).zip(typed).find(|(_, typed)| typed.is_some_and(|typed| typed.eq_ignore_ascii_case(&letter)));
    found.map(|(code, _)| Stroke { code, command: true }).ok_or_else(|| {
        Fault::Failed(format!("this keyboard layout has no Command-{letter}: choose another input source"))
    })
}

/// Fails unless every shortcut that we use has a key.
pub fn check(layout: Option<&Layout>) -> Result<()> {
    [Key::SelectAll, Key::Copy, Key::Paste].into_iter().try_for_each(|key| stroke(key, || layout.cloned()).map(drop))
}

#[cfg(test)]
mod tests {
    use super::*;

    const QWERTY: &str = "asdfhgzxcv§bqweryt123465=97-80]ou[ip lj'k;\\,/nm.";
    const AZERTY: &str = "qsdfhgwxcv@bazeryt&é\"'§(-çè)!à$ou^ip ljùkm`;=n,:";
    const DVORAK: &str = "aoeudi;qjk§x',.pfy123465]97[80=rg/cl nh-ts\\wzbmv";

    fn layout(keys: &str) -> Layout {
        Layout(keys.chars().map(|typed| (typed != ' ').then_some(typed)).collect())
    }

    #[test]
    fn shortcuts_follow_the_layout() {
        for (keys, codes) in [(QWERTY, [0, 8, 9]), (AZERTY, [12, 8, 9]), (DVORAK, [0, 34, 47])] {
            let strokes =
                [Key::SelectAll, Key::Copy, Key::Paste].map(|key| stroke(key, || Some(layout(keys))).unwrap());
            assert_eq!(strokes, codes.map(|code| Stroke { code, command: true }));
            check(Some(&layout(keys))).unwrap();
        }
    }

    #[test]
    fn a_letter_that_cannot_be_found_is_refused() {
        assert_eq!(
            check(Some(&layout("фывапрячсм"))).unwrap_err().to_string(),
            "this keyboard layout has no Command-A: choose another input source"
        );
        assert!(check(Some(&layout("asdfhgzxc"))).is_err());
        assert!(stroke(Key::Paste, || None).is_err());
    }

    #[test]
    fn other_keys_need_no_layout() {
        let strokes =
            [Key::Return, Key::ModifiedReturn, Key::Backspace, Key::Right].map(|key| stroke(key, || None).unwrap());
        let expected = [(36, false), (36, true), (51, false), (124, false)];
        assert_eq!(strokes, expected.map(|(code, command)| Stroke { code, command }));
    }
}
