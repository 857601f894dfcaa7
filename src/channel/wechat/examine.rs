//! What `doctor` and `people suggest` ask of WeChat.

use std::sync::Arc;
use std::time::Duration;

use super::collect::collect;
use super::hands::{Hands, Result, Stop};
use super::navigate::{self, Approach};
use super::scrolling::{self, Part};
use super::send::{self, Readiness};
use super::{NAME, SendKey, WeChat, rows};
use crate::channel::window::screen::Screen;
use crate::channel::{Leftover, Outgoing, Purpose, to_cursor};
use crate::desktop::Presence;
use crate::domain::anchor::Anchor;
use crate::domain::gates::Cleared;
use crate::domain::health::{Check, Condition, Health};
use crate::domain::message::{Address, Side};
use crate::domain::send::SendStatus;
use crate::domain::signature::Identity;
use crate::system::foreign_db::Unreadable;

const FILE_TRANSFER: [&str; 3] = ["文件传输助手", "File Transfer", "檔案傳輸"];
/// The owner has asked for this, so they need only take their hands off the keyboard.
const HANDS_OFF: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(20);

pub fn health_of(stop: Stop) -> Health {
    match stop {
        Stop::Down(health) => health,
        Stop::OwnerBusy => Health::failing("leave the keyboard and mouse alone while this runs, and try again"),
        other => Health::failing(other),
    }
}

impl WeChat {
    pub(super) fn checks(&mut self, send_test: Option<&Identity>) -> Vec<Check> {
        let mut checks = Vec::new();
        if let Some(store) = &mut self.notifications {
            let readable = store.count().map(|count| format!("it holds {count} records of WeChat's"));
            let fault = |unreadable: Unreadable| match unreadable {
                Unreadable::Denied(_) => Health::new(Condition::NoPermission, unreadable.to_string()),
                _ => Health::new(Condition::Unreadable, format!("{unreadable}; check wechat.notifications")),
            };
            checks.push(Check::new("notification database", readable.map_err(fault)));
        }
        if let Some(folder) = &mut self.data_folder {
            checks.push(Check::new("WeChat's data folder", folder.check().map(|()| "its files' times can be watched")));
        }
        let input = self.hands.check_input().map(|()| "clicks and keys are allowed");
        checks.push(Check::new("Accessibility", input.map_err(health_of)));
        let system = self.hands.examine_system().into_iter();
        checks.extend(system.map(|(name, found)| Check::new(name, found.map_err(health_of))));
        let place = self.hands.window().map_or("", |window| whereabouts(window.presence));
        let window =
            self.invited(Self::see_the_list).map(|screen| format!("a frame shows {} chats{place}", screen.chats.len()));
        let may_send = window.is_ok();
        checks.push(Check::new("WeChat window", window));
        if let Some(identity) = send_test {
            let configured = self.settings.send_key;
            let outcome = match may_send.then(|| self.invited(|wechat| wechat.find_send_key(identity))) {
                None => Err(Health::failing("mend the window first")),
                Some(Ok(key)) if key == configured => Ok(format!("sent with `{key}` and read back")),
                Some(Ok(key)) => {
                    Err(Health::failing(format!("`{configured}` does not send: set wechat.send_key = \"{key}\"")))
                }
                Some(Err(fault)) => Err(fault),
            };
            checks.push(Check::new("send test", outcome));
        }
        checks
    }

    pub(super) fn chats_in_view(&mut self) -> std::result::Result<Vec<Address>, Health> {
        let rows = rows::whole(&self.invited(Self::see_the_list)?);
        // A row does not say its kind, but only a group's preview starts with a sender.
        let names_a_sender = |preview: &str| {
            preview
                .split_once([':', '：'])
                .is_some_and(|(start, rest)| !start.ends_with(char::is_numeric) && !rest.starts_with("//"))
        };
        let chats = rows.into_iter().filter_map(|row| {
            Some(Address { channel: NAME.to_owned(), group: names_a_sender(&row.preview), handle: row.name? })
        });
        Ok(chats.filter(|chat| !FILE_TRANSFER.contains(&chat.handle.as_str())).collect())
    }

    fn invited<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> std::result::Result<T, Health> {
        self.once_hands_are_off(work).map_err(health_of)
    }

    /// Does `work` as soon as the owner's hands are off, and gives the desktop back.
    pub(super) fn once_hands_are_off<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = self.hands.set_idle(HANDS_OFF.min(self.settings.idle.duration()));
        let deadline = self.hands.clock.elapsed() + PATIENCE;
        while matches!(self.hands.check_free(), Err(Stop::OwnerBusy)) && self.hands.clock.elapsed() < deadline {
            self.hands.clock.sleep(Duration::from_millis(100));
        }
        let outcome = work(self);
        if self.hands.is_visiting() {
            if let Err(stop) = navigate::go_home(&mut self.hands) {
                tracing::warn!(%stop, "could not go back to the chat that was open");
            }
            self.hands.end_visit();
        }
        // Nothing triggered while the window was in front.
        self.last_sweep = None;
        self.hands.set_idle(usual);
        outcome
    }

    fn see_the_list(&mut self) -> Result<Screen> {
        self.busy = false;
        self.first_look(&[])
    }

    fn find_send_key(&mut self, identity: &Identity) -> Result<SendKey> {
        let hands = &mut self.hands;
        let address = find_file_transfer(hands)?;
        navigate::open(hands, &address, Approach::ANY)?;
        let anchor = anchor_of_file_transfer(hands, &address)?;
        let reply = Cleared::send_test(identity, hands.clock.local().time(), &address);
        let outgoing = Outgoing { reply, purpose: Purpose::Send, answering: Vec::new(), halted: Arc::default() };
        let (text, configured) = (outgoing.reply.text(), self.settings.send_key);
        let others = SendKey::ALL.iter().copied().filter(|key| *key != configured);
        for key in std::iter::once(configured).chain(others) {
            let mut leftover = Leftover::None;
            let tried = send::prepare(hands, &outgoing, &anchor, &mut leftover).and_then(|readiness| match readiness {
                Readiness::Ready(screen) => Ok(send::submit(hands, &outgoing, &screen, key)
                    .map(|_| send::verify(hands, &address, text, &to_cursor(&anchor)))),
                Readiness::Changed => Err(Stop::Disturbed("the chat changed during the test; try again")),
            });
            if matches!(&tried, Ok(Ok(finding)) if finding.status == SendStatus::Confirmed) {
                return Ok(key);
            }
            if leftover != Leftover::None {
                send::clear_box(hands, &address, text)?;
            }
            // Only a text that is still in the box has certainly not gone.
            if tried?.is_ok_and(|finding| finding.evidence.get("box_empty") != Some(&false.into())) {
                return Err(Health::failing(format!("`{key}` was pressed, but the message was not seen to go")).into());
            }
        }
        Err(Health::failing("neither key nor the button sends; see Settings > Shortcuts in WeChat").into())
    }
}

pub fn whereabouts(presence: Presence) -> &'static str {
    match presence {
        Presence::Elsewhere => "; it is on another desktop or in Stage Manager's strip, so it is raised for each look",
        Presence::Covered => "; it is wholly covered and stops painting, so it is raised for each look",
        Presence::Shown | Presence::Minimised => "",
    }
}

/// In the list only: search files the real one under features, and would find just a namesake.
pub fn find_file_transfer(hands: &mut Hands) -> Result<Address> {
    let (all, _) = scrolling::scroll_list_until(hands, |_, _| Ok(false))?;
    scrolling::scroll_to_end(hands, Part::List, -1)?;
    let mut found = Vec::new();
    for name in FILE_TRANSFER {
        found.extend(rows::find(&all, name)?.map(|_| name));
    }
    let [name] = found[..] else {
        let remedy = "the list must show one File Transfer (文件传输助手): send it anything from your phone";
        return Err(Health::failing(remedy).into());
    };
    Ok(Address { channel: NAME.to_owned(), handle: name.to_owned(), group: false })
}

pub fn anchor_of_file_transfer(hands: &mut Hands, address: &Address) -> Result<Anchor> {
    let transcript = collect(hands, address, None, 0)?.transcript;
    let mut anchor = Anchor::new(transcript.at_top);
    for entry in transcript.entries().1 {
        // Anyone can take that name, but in the real one nobody else has ever spoken.
        if entry.side == Side::In {
            let remedy = "the chat named File Transfer holds someone else's messages: give that person a remark name";
            return Err(Health::failing(remedy).into());
        }
        anchor.push(entry);
    }
    Ok(anchor)
}
