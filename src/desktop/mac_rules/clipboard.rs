//! Borrowing the pasteboard: nothing written leaves this computer, and nothing is overwritten that
//! could not be put back.

use crate::desktop::{Fault, Result};

pub const TEXT: &str = "public.utf8-plain-text";
/// Clipboard managers leave out what carries these types; see nspasteboard.org.
const MARKS: [&str; 2] = ["org.nspasteboard.ConcealedType", "org.nspasteboard.TransientType"];

/// One item in every type, so that a copied file stays a file and a password keeps its mark.
pub type Item = Vec<(String, Vec<u8>)>;

/// What the system does when we read.
#[derive(Clone, Copy)]
pub enum Access {
    /// It has no such setting, or has never asked the owner.
    Unasked,
    Allowed,
    Asks,
    Denied,
}

pub struct Writing {
    pub items: Vec<Item>,
    /// Keeps it out of Universal Clipboard.
    pub host_only: bool,
}

pub trait Board {
    fn access(&self) -> Access;
    fn items(&self) -> Option<Vec<Item>>;
    fn text(&self) -> Option<String>;
    fn replace(&mut self, writing: Writing) -> bool;
}

#[derive(Default)]
pub struct Clipboard<B> {
    board: B,
    kept: Option<Vec<Item>>,
}

impl<B: Board> Clipboard<B> {
    /// What `doctor` says, unless we may not read.
    pub fn check(&self) -> Result<&'static str> {
        match self.board.access() {
            Access::Unasked => Ok("macOS has not asked about reading it"),
            Access::Allowed => Ok("reading it is allowed"),
            // An alert at each read would wait for an owner who is away.
            Access::Asks | Access::Denied => Err(Fault::NoPermission(
                "understudy may not read the clipboard: choose Allow for it in System Settings > Privacy & Security > \
                 Paste from Other Apps"
                    .into(),
            )),
        }
    }

    /// A refused read looks like an empty clipboard, and the first one is what changes the setting.
    fn read<T>(&self, read: impl FnOnce(&B) -> T) -> Result<T> {
        self.check()?;
        let content = read(&self.board);
        self.check().map(|_| content)
    }

    fn write(&mut self, items: Vec<Item>) -> Result<()> {
        let written = self.board.replace(Writing { items, host_only: true });
        if written { Ok(()) } else { Err(Fault::Failed("cannot write the clipboard".into())) }
    }

    pub fn text(&self) -> Result<Option<String>> {
        self.read(B::text)
    }

    pub fn set_text(&mut self, text: &str) -> Result<()> {
        self.check()?;
        let mut item = vec![(TEXT.to_owned(), text.as_bytes().to_vec())];
        item.extend(MARKS.map(|mark| (mark.to_owned(), Vec::new())));
        self.write(vec![item])
    }

    pub fn keep(&mut self) -> Result<()> {
        self.kept = None;
        self.kept = Some(self.read(B::items)?.ok_or_else(|| Fault::Failed("cannot read the clipboard".into()))?);
        Ok(())
    }

    pub fn restore(&mut self) -> Result<()> {
        self.kept.take().map_or(Ok(()), |items| self.write(items))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    struct Fake {
        access: Cell<Access>,
        after_a_read: Access,
        writings: Vec<Writing>,
    }

    fn password() -> Vec<Item> {
        vec![vec![(TEXT.into(), b"hunter2".to_vec()), (MARKS[0].into(), Vec::new())]]
    }

    impl Fake {
        fn lets_us_read(&self) -> bool {
            self.access.set(self.after_a_read);
            matches!(self.after_a_read, Access::Unasked | Access::Allowed)
        }
    }

    impl Board for Fake {
        fn access(&self) -> Access {
            self.access.get()
        }

        fn items(&self) -> Option<Vec<Item>> {
            Some(if self.lets_us_read() { password() } else { Vec::new() })
        }

        fn text(&self) -> Option<String> {
            self.lets_us_read().then(|| "hunter2".into())
        }

        fn replace(&mut self, writing: Writing) -> bool {
            self.writings.push(writing);
            true
        }
    }

    fn clipboard(access: Access, after_a_read: Access) -> Clipboard<Fake> {
        Clipboard { board: Fake { access: Cell::new(access), after_a_read, writings: Vec::new() }, kept: None }
    }

    #[test]
    fn a_draft_is_marked_and_nothing_leaves_this_computer() {
        for access in [Access::Unasked, Access::Allowed] {
            let mut clipboard = clipboard(access, access);
            assert_eq!(clipboard.text().unwrap().as_deref(), Some("hunter2"));
            clipboard.keep().unwrap();
            clipboard.set_text("你好").unwrap();
            clipboard.restore().unwrap();
            let draft: Item = vec![
                ("public.utf8-plain-text".into(), "你好".into()),
                ("org.nspasteboard.ConcealedType".into(), Vec::new()),
                ("org.nspasteboard.TransientType".into(), Vec::new()),
            ];
            let written: Vec<_> =
                clipboard.board.writings.into_iter().map(|writing| (writing.items, writing.host_only)).collect();
            assert_eq!(written, [(vec![draft], true), (password(), true)]);
        }
    }

    #[test]
    fn a_clipboard_that_may_not_be_read_is_never_overwritten() {
        for (before, after) in
            [(Access::Denied, Access::Denied), (Access::Asks, Access::Asks), (Access::Unasked, Access::Asks)]
        {
            assert!(matches!(clipboard(before, after).text(), Err(Fault::NoPermission(_))));
            let mut clipboard = clipboard(before, after);
            assert!(matches!(clipboard.keep(), Err(Fault::NoPermission(_))));
            assert!(matches!(clipboard.set_text("hello"), Err(Fault::NoPermission(_))));
            clipboard.restore().unwrap();
            assert!(clipboard.board.writings.is_empty());
        }
    }
}
