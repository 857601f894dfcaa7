//! What `doctor` and `people suggest` ask of a chat window.

use super::chat_window::ChatWindow;
use super::collect::collect;
use super::driver::Driver;
use super::navigate::{self, Approach};
use super::send::{self, Readiness};
use super::settings::SendKey;
use super::stop::{Result, Stop};
use super::{own_chat, rows};
use crate::channel::{Leftover, Outgoing, to_cursor};
use crate::desktop::Presence;
use crate::domain::anchor::Anchor;
use crate::domain::gates::Cleared;
use crate::domain::health::{Check, Health};
use crate::domain::message::{Address, Side};
use crate::domain::send::SendStatus;
use crate::domain::signature::Identity;

pub fn health_of(stop: Stop) -> Health {
    match stop {
        Stop::Down(health) => health,
        Stop::OwnerBusy => Health::failing("leave the keyboard and mouse alone while this runs, and try again"),
        other => Health::failing(other),
    }
}

pub fn checks(window: &mut ChatWindow, send_test: Option<&Identity>) -> Vec<Check> {
    let (app, mut checks) = (window.driver.app, Vec::new());
    let input = window.driver.check_input().map(|()| "clicks and keys are allowed");
    checks.push(Check::new("Accessibility", input.map_err(health_of)));
    let system = window.driver.examine_system().into_iter();
    checks.extend(system.map(|(name, found)| Check::new(name, found.map_err(health_of))));
    let place = window.driver.window().map_or("", |main| whereabouts(main.presence));
    let list = invited(window, ChatWindow::see_the_list)
        .map(|screen| format!("a frame shows {} chats{place}", screen.chats.len()));
    let may_send = list.is_ok();
    checks.push(Check::new(&format!("{} window", app.name), list));
    if let Some(identity) = send_test {
        let configured = window.send_key;
        let outcome = match may_send.then(|| invited(window, |window| find_send_key(window, identity))) {
            None => Err(Health::failing("mend the window first")),
            Some(Ok(key)) if key == configured => Ok(format!("sent with `{key}` and read back")),
            Some(Ok(key)) => {
                Err(Health::failing(format!("`{configured}` does not send: set {}.send_key = \"{key}\"", app.table)))
            }
            Some(Err(fault)) => Err(fault),
        };
        checks.push(Check::new("send test", outcome));
    }
    checks
}

pub fn test_alert(window: &mut ChatWindow, identity: &Identity) -> Check {
    let (app, now) = (window.driver.app, window.driver.clock.local());
    let test = identity.sign(&format!("understudy alert test {}", now.timestamp().as_millisecond()), now.time());
    let (pushed, _) = window.at_owners_request(|window| window.push(test.text(), false));
    let found =
        pushed.map(|()| format!("a test went to {}; {} does not notify you of it", app.own_chat_alone(), app.name));
    Check::new(&format!("alerts by {}", app.channel), found.map_err(Health::failing))
}

pub fn chats_in_view(window: &mut ChatWindow) -> std::result::Result<Vec<Address>, Health> {
    let (app, rows) = (window.driver.app, rows::whole(&invited(window, ChatWindow::see_the_list)?));
    // Where a row does not say its kind, only a group's preview starts with a sender.
    let names_a_sender = |preview: &str| {
        preview
            .split_once([':', '：'])
            .is_some_and(|(start, rest)| !start.ends_with(char::is_numeric) && !rest.starts_with("//"))
    };
    let chats = rows.into_iter().filter(|row| !own_chat::is_named_so(app, row)).filter_map(|row| {
        let group = row.group.unwrap_or_else(|| names_a_sender(&row.preview));
        Some(Address { channel: app.channel.to_owned(), group, handle: row.name? })
    });
    Ok(chats.collect())
}

fn invited<T>(
    window: &mut ChatWindow,
    work: impl FnOnce(&mut ChatWindow) -> Result<T>,
) -> std::result::Result<T, Health> {
    window.at_owners_request(work).map_err(health_of)
}

fn find_send_key(window: &mut ChatWindow, identity: &Identity) -> Result<SendKey> {
    let driver = &mut window.driver;
    let address = find_own_chat(driver)?;
    navigate::open(driver, &address, Approach::ANY)?;
    let anchor = anchor_of_own_chat(driver, &address)?;
    let reply = Cleared::send_test(identity, driver.clock.local().time(), &address);
    let outgoing = Outgoing::unprompted(reply);
    let (text, configured) = (outgoing.reply.text(), window.send_key);
    let others = SendKey::ALL.iter().copied().filter(|key| *key != configured);
    for key in std::iter::once(configured).chain(others) {
        let mut leftover = Leftover::None;
        let tried = send::prepare(driver, &outgoing, &anchor, &mut leftover).and_then(|readiness| match readiness {
            Readiness::Ready(screen) => Ok(send::submit(driver, &outgoing, &screen, key)
                .map(|_| send::verify(driver, &address, text, &to_cursor(&anchor)))),
            Readiness::Changed | Readiness::EarlierDraft => {
                Err(Stop::disturbed("the chat changed during the test; try again"))
            }
        });
        if matches!(&tried, Ok(Ok(finding)) if finding.status == SendStatus::Confirmed) {
            return Ok(key);
        }
        if leftover != Leftover::None {
            send::clear_box(driver, &address, text)?;
        }
        // Only a text that is still in the box has certainly not gone.
        if tried?.is_ok_and(|finding| finding.evidence.get("box_empty") != Some(&false.into())) {
            return Err(Health::failing(format!("`{key}` was pressed, but the message was not seen to go")).into());
        }
    }
    Err(Health::failing(format!("neither key nor the button sends; see Settings > Shortcuts in {}", driver.app.name))
        .into())
}

pub fn whereabouts(presence: Presence) -> &'static str {
    match presence {
        Presence::Elsewhere => "; it is on another desktop or in Stage Manager's strip, so it is raised for each look",
        Presence::Covered => "; it is wholly covered and stops painting, so it is raised for each look",
        Presence::Shown | Presence::Minimised => "",
    }
}

pub fn find_own_chat(driver: &mut Driver) -> Result<Address> {
    if driver.app.own_chat_names.is_empty() {
        return Err(Health::failing(format!(
            "a test needs a chat that reaches nobody else: set {}.own_chat",
            driver.app.table
        ))
        .into());
    }
    own_chat::find_in_list(driver).map_err(|stop| match stop {
        Stop::Doubt(_, remedy) => Health::failing(remedy).into(),
        stop => stop,
    })
}

pub fn anchor_of_own_chat(driver: &mut Driver, address: &Address) -> Result<Anchor> {
    let transcript = collect(driver, address, None, 0)?.transcript;
    let mut anchor = Anchor::new(transcript.at_top);
    for entry in transcript.entries().1 {
        // Anyone can take that name, but in the real one nobody else has ever spoken.
        if entry.side == Side::In {
            let remedy = format!(
                "the chat named {} holds someone else's messages: give that person a remark name",
                driver.app.own_chat_alone()
            );
            return Err(Health::failing(remedy).into());
        }
        anchor.push(entry);
    }
    Ok(anchor)
}
