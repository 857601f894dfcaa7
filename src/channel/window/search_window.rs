//! Search in an app whose search key opens a window of its own.

use super::driver::{Driver, FreshReading};
use super::results::await_result;
use super::screen::{SearchResult, Section};
use super::stop::{Result, Stop};
use super::timing::{DRAWING, STALL};
use crate::desktop::Key;
use crate::domain::names;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Open,
    Leave,
}

/// Finds the one person of exactly this name. The window is closed again, however that ends.
pub fn find(driver: &mut Driver, letter: char, name: &str, then: Then) -> Result<()> {
    driver.look_to_act()?;
    driver.press(Key::Shortcut(letter))?;
    driver.wait_until(STALL, |driver| Ok(driver.focused_dialog()?.is_some()))?;
    let window = driver.focused_dialog()?.ok_or(Stop::disturbed("the search key opened no window"))?;
    let mut search = || {
        driver.put_on_clipboard(name)?;
        driver.press_in(window, Key::Paste)?;
        let take = |fresh: FreshReading, result: &SearchResult| match then {
            Then::Open => fresh.click(result.rect),
            Then::Leave => Ok(()),
        };
        await_result(driver, |results| pick(results, name), take)?;
        // A click may only select it.
        if then == Then::Open && !driver.await_main_window(DRAWING)? {
            driver.press_in(window, Key::Return)?;
            driver.await_main_window(STALL)?;
        }
        Ok(())
    };
    let found = search();
    if driver.focused_dialog()? == Some(window) {
        driver.close_dialog(window)?;
    }
    found
}

fn pick<'a>(results: &'a [SearchResult], name: &str) -> Result<Option<&'a SearchResult>> {
    let index = names::pick(results.iter().map(|result| result.name.as_str()), name)?;
    Ok(index.map(|index| &results[index]).filter(|result| result.section == Section::Contacts))
}
