//! What `doctor --rehearse` says of the menus. Lacking one is no fault: less is done, and it says what.

use super::driver::Driver;
use super::menu::{self, Action};
use super::rows;
use super::screen::Screen;
use super::stop::Result;
use crate::domain::message::Kind;
use crate::system::geometry::Rect;

/// That of the open chat's last text, and that of a voice message if one is in view.
pub fn of_messages(driver: &mut Driver) -> Result<String> {
    let last = |kind: Kind| {
        move |screen: &Screen| {
            let item = screen.messages.iter().rfind(|item| item.kind == kind && !item.clipped.bottom)?;
            Some(item.rect)
        }
    };
    let of_a_text = describe(driver, Action::Copy, last(Kind::Text))?;
    if last(Kind::Voice)(&driver.look()?).is_none() {
        return Ok(of_a_text);
    }
    Ok([of_a_text, describe(driver, Action::Transcribe, last(Kind::Voice))?].join(". "))
}

pub fn of_a_row(driver: &mut Driver, name: &str) -> Result<String> {
    describe(driver, Action::MarkUnread, |screen| rows::on_screen(screen, name).map(|row| rows::place_for_menu(&row)))
}

fn describe(driver: &mut Driver, action: Action, find: impl Fn(&Screen) -> Option<Rect>) -> Result<String> {
    if driver.app.menu_labels.is_empty() {
        return Ok(format!("{}'s menus are never opened", driver.app.name));
    }
    let without = match action {
        Action::Copy => "until then, no number that is read on screen fills a task",
        Action::Transcribe => "until then, no transcript is asked for",
        Action::MarkUnread => "until then, a chat that is left for you stays marked read",
    };
    let Some((rows, has_entry)) = menu::read(driver, action, find)? else {
        return Ok(format!("no menu was read, so please report this; {without}"));
    };
    let labels = rows.iter().map(|row| row.text.as_str()).collect::<Vec<_>>().join(" | ");
    let key = format!("{}.menu.{}", driver.app.table, action.word().replace('-', "_"));
    Ok(match has_entry {
        true => format!("its entries are {labels}; one is listed for `{action}`"),
        false => format!("its entries are {labels}; add the right one to `{key}`; {without}"),
    })
}
