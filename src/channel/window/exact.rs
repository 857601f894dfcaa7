//! A message's exact text, copied through its menu where reading it is not enough.

use std::sync::LazyLock;

use super::collect::Collected;
use super::driver::Driver;
use super::menu::{self, Action, Outcome};
use super::screen::{Item, Position, SURE, Screen};
use super::stop::Result;
use super::timing::DRAWING;
use super::{reach, search};
use crate::channel::Listed;
use crate::domain::message::Kind;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::signature::looks_signed;
use crate::domain::text::{EMOJI, differ_by_at_most, shapes};
use crate::system::geometry::Rect;

/// In one reading of a chat, the newest first. Each holds the desktop for about half a second.
const MOST_COPIES: usize = 40;
const TRIES: usize = 2;
/// Look-alikes apart, a copy may differ from the reading by one letter in this many, and by so many in all.
const LETTERS_PER_MISREADING: usize = 4;
const MOST_MISREADINGS: usize = 32;

/// Copies the items from `first_new` on that need it. All that need it and are not copied end up doubtful, also after
/// an error.
pub fn copy_from(driver: &mut Driver, chat: &Listed, collected: &mut Collected, first_new: usize) -> Result<()> {
    let items = &mut collected.transcript.items;
    for item in items.iter_mut().filter(|item| chat.has_tasks && could_fill_a_field(item)) {
        // O and 0, or I, l and 1, are mistaken with full confidence.
        item.confidence = 0.0;
    }
    let is_wanted = |item: &Item| {
        let is_heeded = item.side == Position::In || chat.has_tasks && could_fill_a_field(item);
        item.kind == Kind::Text && item.confidence < SURE && !item.clipped.any() && is_heeded
    };
    let wanted: Vec<usize> =
        (first_new..items.len()).rev().filter(|index| is_wanted(&items[*index])).take(MOST_COPIES).collect();
    if wanted.is_empty() || !driver.menus.is_worth_trying(Action::Copy, driver.clock.elapsed()) {
        return Ok(());
    }
    let mut copies = Vec::new();
    let outcome = reach::each(driver, &chat.address, collected, &wanted, |driver, index, find| {
        copies.extend(copy(driver, &collected.transcript.items, index, find)?.map(|text| (index, text)));
        Ok(())
    });
    for (index, text) in copies {
        let item = &mut collected.transcript.items[index];
        (item.exact, item.confidence) = (Some(text), 1.0);
    }
    outcome
}

fn text_of(item: &Item) -> &str {
    item.text.as_deref().unwrap_or_default()
}

/// The agent's own words fill none.
fn could_fill_a_field(item: &Item) -> bool {
    let is_part_of_a_value =
        |c: char| c.is_ascii_alphabetic() || c.is_numeric() || "零一二两三四五六七八九十百千万".contains(c);
    let is_a_persons = item.side == Position::In || !looks_signed(text_of(item));
    item.kind == Kind::Text && is_a_persons && text_of(item).contains(is_part_of_a_value)
}

fn copy(
    driver: &mut Driver,
    items: &[Item],
    index: usize,
    find: &dyn Fn(&Screen) -> Option<Rect>,
) -> Result<Option<String>> {
    for _ in 0..TRIES {
        if !driver.menus.is_worth_trying(Action::Copy, driver.clock.elapsed()) {
            break;
        }
        // An earlier copy that came now would pass for this one.
        if driver.may_have_keys_queued() {
            search::await_answer(driver)?;
        }
        let before = driver.look_to_act()?.screen;
        let Some(place) = find(&before) else { continue };
        driver.mark_clipboard()?;
        driver.expect_late_copy(text_of(&items[index]));
        match menu::choose(driver, Action::Copy, |screen| find(screen).filter(|now| *now == place))? {
            Outcome::Chosen => {}
            Outcome::Gone | Outcome::NoMenu => continue,
            Outcome::NoEntry | Outcome::NotTried => break,
        }
        let Some(copied) = driver.await_copy(DRAWING)? else { continue };
        let is_unmoved = |screen: &Screen| surroundings(screen, place).eq(surroundings(&before, place));
        let after = driver.watch(DRAWING, is_unmoved)?;
        if !is_unmoved(&after) {
            continue;
        }
        // A right click can leave the text selected, and then it reads differently.
        if find(&after).is_none() {
            search::click_away(driver)?;
        }
        return Ok(is_text_of(&copied, items, index).then_some(copied));
    }
    Ok(None)
}

/// The other bubbles. While they lie as they did, the menu was that of the one at `place`.
fn surroundings(screen: &Screen, place: Rect) -> impl Iterator<Item = (Rect, Option<&str>)> {
    let others = screen.messages.iter().filter(move |item| item.side != Position::System && !item.rect.overlaps(place));
    others.map(|item| (item.rect, item.text.as_deref()))
}

/// Whether a copy is close to that item's reading, and is not plainly another's.
fn is_text_of(copied: &str, items: &[Item], index: usize) -> bool {
    /// A client copies its own emoji by name.
    static NAMED_EMOJI: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\[\p{L}{1,16}\]"));
    let reading = text_of(&items[index]);
    let copied = if reading.contains(EMOJI) { shapes(&NAMED_EMOJI.replace_all(copied, "")) } else { shapes(copied) };
    let read = shapes(reading);
    let allowed = (read.chars().count() / LETTERS_PER_MISREADING).clamp(1, MOST_MISREADINGS);
    copied == read
        || !copied.is_empty()
            && differ_by_at_most(&copied, &read, allowed)
            && items.iter().all(|other| shapes(text_of(other)) != copied)
}
