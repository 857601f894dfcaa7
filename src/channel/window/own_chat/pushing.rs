//! Sending an alert to the own chat, by the steps of any send.

use super::prints::{is_an_alert, shows_alert};
use super::recognising::{Recognised, read_far_back};
use crate::channel::window::collect::{Collected, collect};
use crate::channel::window::driver::Driver;
use crate::channel::window::screen::Screen;
use crate::channel::window::settings::SendKey;
use crate::channel::window::stop::{Result, Stop};
use crate::channel::window::timing::DRAWING;
use crate::channel::window::{send, stitch};
use crate::channel::{Leftover, Outgoing, to_cursor};
use crate::domain::anchor::Anchor;
use crate::domain::gates::Cleared;
use crate::domain::message::Address;
use crate::domain::push::Unpushed;
use crate::domain::send::SendStatus;

type Outcome = std::result::Result<(), Unpushed>;

/// `text` is signed. If an earlier try was `interrupted`, it is looked for first.
pub fn push(
    driver: &mut Driver,
    found: Recognised,
    text: &str,
    interrupted: bool,
    key: SendKey,
) -> (Outcome, Leftover) {
    let (address, mut leftover) = (found.address.clone(), Leftover::None);
    let outcome = try_push(driver, found, text, interrupted, key, &mut leftover);
    if leftover == Leftover::Possible {
        leftover = send::clear_box(driver, &address, text).unwrap_or(leftover);
    }
    (outcome.unwrap_or_else(|stop| Err(Unpushed::TryAgain(stop.to_string()))), leftover)
}

/// It stops early only before the key is pressed.
fn try_push(
    driver: &mut Driver,
    Recognised { address, mut collected, .. }: Recognised,
    text: &str,
    interrupted: bool,
    key: SendKey,
    leftover: &mut Leftover,
) -> Result<Outcome> {
    let holds_it = |read: &Collected| read.transcript.items.iter().any(|item| shows_alert(item, text) && !item.failed);
    if interrupted && (holds_it(&collected) || holds_it(&read_far_back(driver, &address)?)) {
        return Ok(Ok(()));
    }
    let anchor = plain_anchor(&mut collected);
    clear_earlier_alert(driver, &address, &collected.screen)?;
    let reply = Cleared::alert(text, &address);
    let outgoing = Outgoing::unprompted(reply);
    let send::Readiness::Ready(screen) = send::prepare(driver, &outgoing, &anchor, leftover)? else {
        return Err(Stop::disturbed("the chat changed just before the send"));
    };
    send::submit(driver, &outgoing, &screen, key).map_err(|refusal| Stop::disturbed(refusal.why))?;
    *leftover = Leftover::None;
    Ok(match send::verify(driver, &address, text, &to_cursor(&anchor)).status {
        SendStatus::Confirmed => Ok(()),
        SendStatus::NotSent => Err(Unpushed::TryAgain(format!("{} marked it as failed", driver.app.name))),
        _ => look_into(driver, &address, text, &anchor),
    })
}

/// In words, as the steps of a send take it. It is never stored.
fn plain_anchor(collected: &mut Collected) -> Anchor {
    collected.transcript.anchored = stitch::anchored;
    let mut anchor = Anchor::new(collected.transcript.at_top);
    collected.transcript.entries().1.into_iter().for_each(|entry| anchor.push(entry));
    anchor
}

/// One that a crash or the owner's return left in the box would keep out all others.
fn clear_earlier_alert(driver: &mut Driver, address: &Address, screen: &Screen) -> Result<()> {
    if send::box_is_empty(screen) {
        return Ok(());
    }
    send::focus_box(driver)?;
    let Some(alert) = driver.copy_all()?.filter(|copied| is_an_alert(copied)) else {
        return Err(Stop::disturbed(format!("the input box of {} holds your own text", driver.app.own_chat)));
    };
    send::clear_box(driver, address, &alert)?;
    driver.watch(DRAWING, send::box_is_empty).map(drop)
}

/// A long alert may be misread somewhere, and still be known by its first line.
fn look_into(driver: &mut Driver, address: &Address, text: &str, before: &Anchor) -> Outcome {
    let unknown = || Err(Unpushed::Unknown("it was not seen to go".into()));
    let Ok(collected) = collect(driver, address, Some(before), 0) else { return unknown() };
    match collected.transcript.items[collected.start()..].iter().find(|item| shows_alert(item, text)) {
        Some(bubble) if bubble.failed => Err(Unpushed::TryAgain(format!("{} marked it as failed", driver.app.name))),
        Some(bubble) if !bubble.sending => Ok(()),
        // Only a text that is still in the box has certainly not gone.
        None if !send::box_is_empty(&collected.screen)
            && matches!(send::clear_box(driver, address, text), Ok(Leftover::None)) =>
        {
            Err(Unpushed::TryAgain(
                "the send key did not send it; `understudy doctor --send-test` finds the one".into(),
            ))
        }
        _ => unknown(),
    }
}
