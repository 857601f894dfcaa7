//! The steps of a send: open, check, paste, copy back, press once, read back.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::collect::{Collected, collect};
use super::driver::{Deletion, Driver, SendAction};
use super::navigate::{self, Approach, Opened, shows};
use super::screen::{Position, Screen};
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
    Ok(if is_unchanged(&screen, &collected.screen, address) {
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
    let (address, text) = (outgoing.reply.to(), outgoing.reply.text());
    // An earlier paste that came now would take this text.
    if driver.may_have_keys_queued() {
        search::await_answer(driver)?;
    }
    for step in [Step::Focus, Step::Paste] {
        let fresh = driver.look_to_act()?;
        let Some(input) = fresh.screen.places.input.filter(|_| is_unchanged(&fresh.screen, before, address)) else {
            return Ok(None);
        };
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
    let pasted = driver.watch(STALL, |screen| !screen.input.is_empty() || !shows(screen, address))?;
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

fn is_unchanged(now: &Screen, before: &Screen, address: &Address) -> bool {
    shows(now, address) && bubbles(now).eq(bubbles(before))
}

pub fn check_paste(driver: &mut Driver, pasted: &Screen, text: &str) -> Result<Screen> {
    match driver.copy_all()? {
        None => return Err(Stop::disturbed("the input box could not be copied back")),
        Some(copied) if copied != text => return Err(Stop::disturbed("the input box does not hold exactly the draft")),
        Some(_) => {}
    }
    let screen = driver.watch(DRAWING, |screen| screen.input == pasted.input && screen.send_enabled != Some(false))?;
    match screen.send_enabled {
        _ if screen.input != pasted.input => Err(Stop::disturbed("the input box changed after it was copied back")),
        Some(false) => Err(Stop::disturbed("the Send button did not turn on")),
        _ => Ok(screen),
    }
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
    let fresh = driver.look_to_act()?;
    let input = fresh.screen.places.input;
    fresh.click(input.ok_or(Stop::disturbed("the input box is not in view"))?)?;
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
    let channel = driver.app.channel;
    let fresh = driver.look_to_act().map_err(NotSent::for_now)?;
    let screen = &fresh.screen;
    if !is_unchanged(screen, prepared, outgoing.reply.to()) || screen.input != prepared.input {
        return Err(NotSent::for_now("the chat changed just before the send"));
    }
    let action =
        match key {
            SendKey::Return => SendAction::Key(Key::Return),
            SendKey::CommandReturn => SendAction::Key(Key::ModifiedReturn),
            SendKey::Button => SendAction::Button(screen.places.send.ok_or_else(|| {
                NotSent::for_now(format!("this client shows no Send button; set {channel}.send_key"))
            })?),
        };
    let fault = fresh.send(action, || outgoing.halted.load(Ordering::SeqCst)).map_err(NotSent::for_now)?;
    let mut signals = evidence([("route", key.word().into())]);
    signals.extend(fault.map(|fault| ("input_fault".to_owned(), fault.to_string().into())));
    Ok(signals)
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
        match collected.map(|collected| read_signals(address, sent, &collected)) {
            Ok(finding) if late || finding.status != SendStatus::Unknown => return finding,
            Err(stop) if late || matches!(stop, Stop::OwnerBusy | Stop::Doubt(..)) => {
                return Finding::cannot_tell(stop);
            }
            _ => driver.clock.sleep(READ_BACK_CHECK),
        }
    }
}

fn read_signals(address: &Address, sent: &str, collected: &Collected) -> Finding {
    // Only what follows the anchor counts: an identical earlier reply is not this one.
    let after = &collected.transcript.items[collected.start()..];
    let place = after
        .iter()
        .position(|item| item.side == Position::Out && item.text.as_deref().is_some_and(|text| shows_as(sent, text)));
    let bubble = place.map(|place| &after[place]);
    let (failed, landed) =
        (bubble.is_some_and(|bubble| bubble.failed), bubble.is_some_and(|bubble| !bubble.failed && !bubble.sending));
    let emptied = box_is_empty(&collected.screen);
    // The row may have moved on to a later message.
    let since_ours = &after[place.unwrap_or(after.len())..];
    let row = rows::on_screen(&collected.screen, &address.handle)
        .map(|row| since_ours.iter().any(|item| item.kind != Kind::Time && rows::previews(&row, item)));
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
