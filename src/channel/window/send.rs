//! The steps of a send: open, check, paste, copy back, press once, read back.

use std::borrow::Cow;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::app::App;
use super::collect::{Collected, collect};
use super::driver::{Deletion, Driver, SendAction};
use super::navigate::{self, Approach, Opened, shows};
use super::screen::{Item, Position, Screen};
use super::settings::SendKey;
use super::stop::{Result, Stop};
use super::timing::{DRAWING, STALL};
use super::{rows, search};
use crate::channel::{Finding, Leftover, NotSent, Outgoing, Purpose, evidence};
use crate::desktop::Key;
use crate::domain::anchor::Anchor;
use crate::domain::message::{Address, Kind};
use crate::domain::send::{Evidence, SendStatus, shows_as};
use crate::domain::signature::looks_signed;
use crate::domain::text::same_reading;
use crate::vision::units::SOFT_EDGE;

/// How long a sent bubble gets to appear.
const READ_BACK: Duration = Duration::from_secs(6);
const READ_BACK_CHECK: Duration = Duration::from_millis(40);

pub enum Readiness {
    /// With the window as it was when the box was found to hold exactly the draft.
    Ready(Box<Screen>),
    Changed,
    /// In paste mode, the box still holds a draft that we left there.
    EarlierDraft,
}

pub fn box_is_empty(screen: &Screen) -> bool {
    screen.input_visible && screen.input.is_empty() && screen.send_enabled != Some(true)
}

/// `leftover` is kept true to what may be in the box, however this ends.
pub fn prepare(
    driver: &mut Driver,
    outgoing: &Outgoing,
    anchor: &Anchor,
    leftover: &mut Leftover,
) -> Result<Readiness> {
    let address = outgoing.reply.to();
    if driver.is_offline() && driver.look()?.offline {
        return Err(Stop::offline(driver.app.name).into());
    }
    navigate::open(driver, address, Approach::ANY)?;
    let collected = collect(driver, address, Some(anchor), 0)?;
    if collected.has_news() {
        return Ok(Readiness::Changed);
    }
    if outgoing.purpose == Purpose::Check {
        return Ok(Readiness::Ready(collected.screen.into()));
    }
    if outgoing.purpose == Purpose::Paste && holds_a_signature(&collected.screen.input) {
        return Ok(Readiness::EarlierDraft);
    }
    let Some(pasted) = paste(driver, outgoing, &collected.screen, leftover)? else { return Ok(Readiness::Changed) };
    let screen = check_paste(driver, &pasted, outgoing.reply.text())?;
    Ok(if is_unchanged(driver.app, &screen, &collected.screen, address) {
        Readiness::Ready(screen.into())
    } else {
        Readiness::Changed
    })
}

/// The owner may have written on after the time that ends a signature.
fn holds_a_signature(text: &str) -> bool {
    text.split(|c: char| c.is_ascii_digit()).any(looks_signed)
}

/// Gives the window with the text in its box, or `None` if the chat is no longer as `before` shows it.
pub fn paste(
    driver: &mut Driver,
    outgoing: &Outgoing,
    before: &Screen,
    leftover: &mut Leftover,
) -> Result<Option<Screen>> {
    let (app, address, text) = (driver.app, outgoing.reply.to(), outgoing.reply.text());
    // An earlier paste that came now would take this text.
    if driver.may_have_keys_queued() {
        search::await_answer(driver)?;
    }
    for step in [Step::Focus, Step::Paste] {
        let fresh = driver.look_to_act()?;
        let Some(input) = fresh.screen.places.input.filter(|_| is_unchanged(app, &fresh.screen, before, address))
        else {
            return Ok(None);
        };
        if fresh.screen.offline {
            return Err(Stop::offline(app.name).into());
        }
        if !box_is_empty(&fresh.screen) {
            return Err(Stop::disturbed("the input box holds the owner's text"));
        }
        match step {
            Step::Focus => fresh.click(input).and_then(|()| driver.put_on_clipboard(text))?,
            Step::Paste => {
                let pressed = driver.press(Key::Paste);
                // Until it shows in the right box, it may be in any.
                if driver.may_have_keys_queued() {
                    *leftover = Leftover::Unseen;
                }
                pressed?;
            }
        }
    }
    // The client reads the clipboard in its own time, so it must not change until the text shows.
    let pasted = driver.watch(STALL, |screen| !screen.input.is_empty() || screen.offline || !shows(screen, address))?;
    if !shows(&pasted, address) {
        // The paste may have gone to the chat that is open now, and beside the owner's own words.
        clear_open_box(driver, text)?;
        return Err(Stop::disturbed("another chat was opened"));
    }
    if pasted.input.is_empty() {
        // It went nowhere else only if the client has kept the focus, answers, and still has this chat open.
        if search::await_answer(driver).is_ok() && shows(&driver.watch(DRAWING, |_| true)?, address) {
            *leftover = Leftover::Possible;
        }
        return Err(Stop::disturbed("the paste did not arrive"));
    }
    driver.note_answer();
    *leftover = Leftover::Possible;
    Ok(Some(pasted))
}

enum Step {
    Focus,
    Paste,
}

/// What tells one state of a chat from another, without the labels that change by themselves.
fn bubbles(screen: &Screen) -> impl Iterator<Item = (Position, Option<&str>, i32)> {
    let whole = screen.messages.iter().filter(|item| item.kind != Kind::Time);
    whole.map(|item| (item.side, item.text.as_deref(), item.rect.bottom))
}

fn is_unchanged(app: &App, now: &Screen, before: &Screen, address: &Address) -> bool {
    // A row under the pointer has another shade, on which a letter or an edge may read differently.
    let lie_as_they_did = || {
        bubbles(now).count() == bubbles(before).count()
            && bubbles(now).zip(bubbles(before)).all(|(now, before)| {
                now.0 == before.0 && is_alike(now.1, before.1) && (now.2 - before.2).abs() <= SOFT_EDGE
            })
    };
    shows(now, address)
        && match now.places.messages == before.places.messages {
            true => lie_as_they_did(),
            false => only_the_box_has_grown(app, now, before, address),
        }
}

fn is_alike(now: Option<&str>, before: Option<&str>) -> bool {
    now == before || now.zip(before).is_some_and(|(now, before)| same_reading(now, before))
}

/// A box that grows with its text covers the last messages, or pushes the first out of view. A scroll bar may come
/// with that, and wrap their lines anew.
fn only_the_box_has_grown(app: &App, now: &Screen, before: &Screen, address: &Address) -> bool {
    fn spoken(screen: &Screen) -> Vec<&Item> {
        screen.messages.iter().filter(|item| item.kind.is_spoken()).collect()
    }
    let is_same = |(now, before): (&&Item, &&Item)| {
        now.clipped.any()
            || before.clipped.any()
            || now.side == before.side && is_alike(now.text.as_deref(), before.text.as_deref())
    };
    let (shown, earlier) = (spoken(now), spoken(before));
    // A message that came meanwhile may be hidden, but its row is not.
    let rows = rows::on_screen(now, &address.handle).zip(rows::on_screen(before, &address.handle));
    let row_stands = rows.is_none_or(|(now, before)| {
        rows::shows_a_draft(app, &now)
            || rows::shows_a_draft(app, &before)
            || same_reading(&now.preview, &before.preview)
    });
    row_stands
        && shown.len() <= earlier.len()
        && (shown.iter().zip(&earlier).all(is_same) || shown.iter().rev().zip(earlier.iter().rev()).all(is_same))
}

pub fn check_paste(driver: &mut Driver, pasted: &Screen, text: &str) -> Result<Screen> {
    let mut shown = pasted.input.clone();
    // A box may still be growing, or scroll as it is copied. A second copy vouches for how it looks then.
    for _ in 0..2 {
        if driver.is_offline() {
            return Err(Stop::offline(driver.app.name).into());
        }
        match driver.copy_all()? {
            None => return Err(Stop::disturbed("the input box could not be copied back")),
            Some(copied) if copied != text => {
                return Err(Stop::disturbed("the input box does not hold exactly the draft"));
            }
            Some(_) => {}
        }
        let screen = driver.watch(DRAWING, |screen| screen.input == shown && screen.send_enabled != Some(false))?;
        match screen.send_enabled {
            _ if screen.input != shown => shown = screen.input,
            Some(false) => return Err(Stop::disturbed("the Send button did not turn on")),
            _ => return Ok(screen),
        }
    }
    Err(Stop::disturbed("the input box changed after it was copied back"))
}

pub fn focus_box(driver: &mut Driver) -> Result<()> {
    let fresh = driver.look_to_act()?;
    let input = fresh.screen.places.input;
    fresh.click(input.ok_or(Stop::disturbed("the input box is not in view"))?)
}

enum Cleared {
    WasEmpty,
    Emptied,
    /// It holds other words, which are not ours to clear.
    OtherText,
    Unknown,
}

/// Clears the open chat's box only if it holds exactly `text`.
fn clear_open_box(driver: &mut Driver, text: &str) -> Result<Cleared> {
    if box_is_empty(&driver.watch(DRAWING, |_| true)?) {
        return Ok(Cleared::WasEmpty);
    }
    // The box may be switched off until the app is connected again.
    if driver.is_offline() {
        return Ok(Cleared::Unknown);
    }
    focus_box(driver)?;
    // A send key that this client takes for a new line leaves one behind.
    Ok(match driver.delete_if(|copied| copied == text || copied.strip_suffix('\n') == Some(text))? {
        Deletion::Pressed if box_is_empty(&driver.watch(DRAWING, box_is_empty)?) => Cleared::Emptied,
        Deletion::Pressed => Cleared::Unknown,
        Deletion::OtherText => Cleared::OtherText,
        Deletion::NoCopy => {
            driver.expect_late_copy(text);
            Cleared::Unknown
        }
    })
}

pub fn clear_box(driver: &mut Driver, address: &Address, text: &str) -> Result<Leftover> {
    let screen = driver.look_or_raise()?;
    let was_open = matches!(navigate::open(driver, address, Approach::ANY)?, Opened::Already);
    if was_open && box_is_empty(&screen) {
        // A client that has stalled shows an empty box with our paste still to come. One that answers a click has not.
        search::await_answer(driver)?;
    }
    let cleared = clear_open_box(driver, text)?;
    Ok(match cleared {
        _ if !shows(&driver.look()?, address) => Leftover::Possible,
        Cleared::WasEmpty => Leftover::NotFound,
        Cleared::Emptied => Leftover::None,
        Cleared::Unknown => Leftover::Possible,
        Cleared::OtherText => Leftover::Stuck,
    })
}

pub fn submit(
    driver: &mut Driver,
    outgoing: &Outgoing,
    prepared: &Screen,
    key: SendKey,
) -> std::result::Result<Evidence, NotSent> {
    let (app, address, mut prepared) = (driver.app, outgoing.reply.to(), Cow::Borrowed(prepared));
    driver.forget_the_capture();
    let mut fresh = driver.look_to_act().map_err(NotSent::for_now)?;
    // A slow client may go on scrolling its box after the copy. Another copy vouches for how it looks now.
    if fresh.screen.input != prepared.input && is_unchanged(app, &fresh.screen, &prepared, address) {
        let shown = fresh.screen;
        let input = check_paste(driver, &shown, outgoing.reply.text()).map_err(NotSent::for_now)?.input;
        prepared.to_mut().input = input;
        driver.forget_the_capture();
        fresh = driver.look_to_act().map_err(NotSent::for_now)?;
    }
    let (screen, prepared) = (&fresh.screen, &*prepared);
    if !is_unchanged(app, screen, prepared, address) || screen.input != prepared.input {
        return Err(NotSent::for_now("the chat changed just before the send"));
    }
    if screen.offline {
        return Err(NotSent::for_now(Stop::offline(app.name)));
    }
    let action = match key {
        SendKey::Return => SendAction::Key(Key::Return),
        SendKey::CommandReturn => SendAction::Key(Key::ModifiedReturn),
        SendKey::Button => SendAction::Button(screen.places.send.ok_or_else(|| {
            NotSent::for_now(format!("this client shows no Send button; set {}.send_key", app.table))
        })?),
    };
    let fault = fresh.send(action, || outgoing.halted.load(Ordering::SeqCst)).map_err(NotSent::for_now)?;
    if app.refuses_in_a_dialog && was_refused(driver, address, prepared).unwrap_or(false) {
        return Err(NotSent::for_now(format!("{} refused it, and kept the text in its box", app.name)));
    }
    // `verify` judges the send. It need only not begin with a frame from before the key.
    if let Err(stop) = driver.watch(DRAWING, |screen| screen.input != prepared.input) {
        tracing::debug!(%stop, "could not see the box after the send key");
    }
    let mut signals = evidence([("route", key.word().into())]);
    signals.extend(fault.map(|fault| ("input_fault".to_owned(), fault.to_string().into())));
    Ok(signals)
}

/// Only a client that has taken the key, shows no new message and still holds the text has certainly not sent it.
fn was_refused(driver: &mut Driver, address: &Address, prepared: &Screen) -> Result<bool> {
    driver.wait_until(READ_BACK, |driver| {
        Ok(driver.focused_dialog()?.is_some() || driver.look().map(|screen| screen.offline || box_is_empty(&screen))?)
    })?;
    match driver.focused_dialog()? {
        Some(dialog) => driver.close_dialog(dialog)?,
        // The box may be switched off without a connection, and then the key meets nothing.
        None if driver.is_offline() => {}
        None => return Ok(false),
    }
    search::await_answer(driver)?;
    let app = driver.app;
    let stands =
        |screen: &Screen| same_reading(&screen.input, &prepared.input) && is_unchanged(app, screen, prepared, address);
    Ok(stands(&driver.watch(DRAWING, stands)?))
}

/// `before` is the anchor as it stood before the send.
pub fn verify(driver: &mut Driver, address: &Address, sent: &str, before: &str) -> Finding {
    let Ok(before) = serde_json::from_str::<Anchor>(before) else {
        return Finding::erased();
    };
    let deadline = driver.clock.elapsed() + READ_BACK;
    loop {
        let late = driver.clock.elapsed() > deadline;
        let collected =
            navigate::open(driver, address, Approach::ANY).and_then(|_| collect(driver, address, Some(&before), 0));
        match collected.map(|collected| read_signals(driver.app, address, sent, &collected)) {
            Ok(finding) if late || finding.status != SendStatus::Unknown => return finding,
            Err(stop) if late || matches!(stop, Stop::OwnerBusy | Stop::Doubt(..)) => {
                return Finding::cannot_tell(stop);
            }
            _ => driver.clock.sleep(READ_BACK_CHECK),
        }
    }
}

fn read_signals(app: &App, address: &Address, sent: &str, collected: &Collected) -> Finding {
    // Only what follows the anchor counts: an identical earlier reply is not this one.
    let after: Vec<&Item> = collected.new_items().collect();
    let place = after
        .iter()
        .position(|item| item.side == Position::Out && item.text.as_deref().is_some_and(|text| shows_as(sent, text)));
    let bubble = place.map(|place| after[place]);
    let (failed, landed) =
        (bubble.is_some_and(|bubble| bubble.failed), bubble.is_some_and(|bubble| !bubble.failed && !bubble.sending));
    let emptied = box_is_empty(&collected.screen);
    // The row may have moved on to a later message, which some apps draw above ours.
    let since_ours = &after[place.map_or(after.len(), |place| if app.rewrites { 0 } else { place })..];
    let row = rows::on_screen(&collected.screen, &address.handle)
        .map(|row| since_ours.iter().any(|item| rows::may_be_previewed(&row, item) && rows::previews(&row, item)));
    let label = after[..place.unwrap_or(0)].iter().any(|item| item.kind == Kind::Time);
    let status = match () {
        () if failed => SendStatus::NotSent,
        () if landed && emptied && row != Some(false) => SendStatus::Confirmed,
        () => SendStatus::Unknown,
    };
    let signals = [
        ("bubble", landed.into()),
        ("failure_mark", failed.into()),
        ("box_empty", emptied.into()),
        ("row_updated", row.into()),
        ("time_label", label.into()),
    ];
    Finding {
        status,
        evidence: evidence(signals),
        look_again: status == SendStatus::Unknown && bubble.is_some(),
        box_empty: emptied,
    }
}
