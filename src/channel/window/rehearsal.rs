//! `doctor --rehearse`: each ability in turn, on the real window, in the owner's own chat only.

use std::time::Duration;

use super::app::{App, Search};
use super::chat_window::ChatWindow;
use super::driver::{Belongings, Driver};
use super::examine::{self, health_of};
use super::navigate::{self, Approach, Opened};
use super::overlap::Page;
use super::report;
use super::screen::{Screen, Section};
use super::scrolling::{self, Part};
use super::settings::SendKey;
use super::stop::{Result, Stop};
use super::timing::DRAWING;
use super::{collect, menu_survey, search, send};
use crate::channel::{Leftover, Outgoing, to_cursor};
use crate::desktop::Presence;
use crate::domain::anchor::Anchor;
use crate::domain::gates::Cleared;
use crate::domain::health::{Check, Condition, Health};
use crate::domain::message::Address;
use crate::domain::rehearsal::{Plan, Rehearsal, Step};
use crate::domain::send::SendStatus;
use crate::domain::signature::Identity;

const GIVING_BACK: Duration = Duration::from_secs(2);
const GIVING_BACK_CHECK: Duration = Duration::from_millis(40);
/// How long the box gets to empty after the send key.
const EMPTYING: Duration = Duration::from_millis(2100);
/// How long the window gets to go behind the one that has the focus again.
const GOING_BEHIND: Duration = Duration::from_millis(350);

/// Each step, with what to do if it fails for a cause that names no remedy of its own.
const STEPS: [(&str, &str); 13] = [
    ("find", "open {app}'s main window"),
    ("capture", "show the Chats tab, and close any menu or search in it"),
    ("raise", "close {app}'s dialogs and detached chats"),
    ("click", "move whatever floats over {app}'s window, and keep all of it on screen"),
    ("search", "chats in the list can still be answered; keep the listed ones from being hidden"),
    ("paste", "empty {own}'s input box"),
    ("copy back", "pause any program that rewrites the clipboard"),
    ("send", "`understudy doctor --send-test` finds the key that sends"),
    ("read back", "see that {app} is online; `understudy doctor --send-test` finds the key that sends"),
    ("scroll", "pause any program that changes the mouse wheel"),
    ("message menu", "close {app}'s menu by hand"),
    ("chat menu", "close {app}'s menu by hand"),
    ("restore", "keep your hands off until it ends"),
];
const COVERED: &str = "capture while covered";

struct Rehearser<'a> {
    driver: &'a mut Driver,
    keeps_frames: bool,
    found: Rehearsal,
}

pub fn run(window: &mut ChatWindow, plan: &Plan) -> Rehearsal {
    window.at_owners_request(|window| {
        let app = window.driver.app.name;
        let versions =
            window.driver.versions().into_iter().map(|(name, found)| (name.replace("client", app), found)).collect();
        let found = Rehearsal { versions, ..Rehearsal::default() };
        let mut rehearser = Rehearser { driver: &mut window.driver, keeps_frames: plan.frames, found };
        rehearser.run(plan.sender.as_ref(), window.send_key);
        rehearser.found
    })
}

impl Rehearser<'_> {
    /// With no `sender`, it only looks.
    fn run(&mut self, sender: Option<&Identity>, send_key: SendKey) {
        let before = self.driver.belongings().ok();
        let seen = self.step("find", find).and_then(|()| self.step("capture", capture));
        let Some(identity) = sender else { return };
        let mut leftover = None;
        if let Some(screen) = seen {
            self.act(identity, send_key, &mut leftover);
            self.step("restore", |driver| restore(driver, leftover, screen.title, before));
            self.step(COVERED, capture_behind);
        }
        let steps = &mut self.found.steps;
        let app = self.driver.app;
        let order = || STEPS.iter().map(|(name, _)| *name).chain([COVERED]).filter(|step| applies(app, step));
        let untried = Health::new(Condition::NotStarted, "not tried, since an earlier step failed");
        let missing: Vec<&str> = order().filter(|name| steps.iter().all(|step| step.check.check != *name)).collect();
        let check = |name: &str| Check { check: name.to_owned(), health: untried.clone() };
        steps.extend(missing.into_iter().map(|name| Step { check: check(name), milliseconds: 0 }));
        steps.sort_by_key(|step| order().position(|name| name == step.check.check));
    }

    /// `leftover` is kept true to what may be in the box.
    fn act(&mut self, identity: &Identity, key: SendKey, leftover: &mut Option<(Address, String)>) -> Option<()> {
        self.step("raise", |driver| driver.look_to_act().map(|_| ((), "the main window came forward".to_owned())))?;
        let (address, anchor) = self.step("click", open_own_chat)?;
        self.step("search", |driver| {
            let section = search::try_out(driver, &address.handle)?;
            let heading = if section == Section::Contacts { ", under its heading" } else { "" };
            Ok(((), format!("{} was read among the results{heading}", driver.app.own_chat_alone())))
        });
        // A chat that fits the pane is made long enough to scroll.
        let is_short = self.driver.look().is_ok_and(|screen| !Page::of(&screen).is_cut_above());
        let reply = Cleared::rehearsal(identity, self.driver.clock.local().time(), &address, is_short);
        let outgoing = Outgoing::unprompted(reply);
        let text = outgoing.reply.text();
        let pasted = self.step("paste", |driver| {
            let mut in_box = Leftover::None;
            let screen = collect::collect(driver, &address, Some(&anchor), 0)?.screen;
            let pasted = send::paste(driver, &outgoing, &screen, &mut in_box);
            *leftover = (in_box != Leftover::None).then(|| (address.clone(), text.to_owned()));
            Ok((pasted?.ok_or(Stop::disturbed("the chat changed"))?, "the text showed in the input box".to_owned()))
        })?;
        let ready = self.step("copy back", |driver| {
            Ok((send::check_paste(driver, &pasted, text)?, "the box held exactly that text".to_owned()))
        })?;
        self.step("send", |driver| match send::submit(driver, &outgoing, &ready, key) {
            Ok(_) if driver.watch(EMPTYING, send::box_is_empty).is_ok_and(|now| send::box_is_empty(&now)) => {
                Ok(((), format!("`{key}` emptied the box")))
            }
            Ok(_) => Err(Stop::disturbed("the text stayed in the box")),
            Err(refusal) => Err(Health::failing(refusal.why).into()),
        })?;
        *leftover = None;
        self.step("read back", |driver| match send::verify(driver, &address, text, &to_cursor(&anchor)).status {
            SendStatus::Confirmed => Ok(((), "its bubble showed, with no failure mark".to_owned())),
            SendStatus::NotSent => Err(Stop::disturbed(format!("{} marked the message as failed", driver.app.name))),
            _ => Err(Stop::disturbed("the message was not seen in the chat")),
        });
        self.step("scroll", scroll);
        self.step("message menu", |driver| Ok(((), menu_survey::of_messages(driver)?)));
        self.step("chat menu", |driver| Ok(((), menu_survey::of_a_row(driver, &address.handle)?)))
    }

    fn step<T>(&mut self, name: &str, action: impl FnOnce(&mut Driver) -> Result<(T, String)>) -> Option<T> {
        if !applies(self.driver.app, name) {
            return None;
        }
        let start = self.driver.clock.elapsed();
        let (value, health) = match action(self.driver) {
            Ok((value, found)) => (Some(value), Health::new(Condition::Ok, found)),
            Err(stop @ (Stop::Down(_) | Stop::OwnerBusy)) => (None, health_of(stop)),
            Err(stop) => {
                let remedy = STEPS.iter().find(|(step, _)| *step == name).map_or("try again", |(_, remedy)| remedy);
                let remedy =
                    remedy.replace("{app}", self.driver.app.name).replace("{own}", self.driver.app.own_chat_alone());
                (None, Health::failing(format!("{stop}: {remedy}")))
            }
        };
        let milliseconds = (self.driver.clock.elapsed() - start).as_millis() as u64;
        self.found.steps.push(Step { check: Check { check: name.to_owned(), health }, milliseconds });
        if self.keeps_frames {
            self.found.views.extend(report::view(self.driver, name));
        }
        value
    }
}

fn applies(app: &App, step: &str) -> bool {
    match step {
        "search" => app.search != Search::None,
        "message menu" | "chat menu" => !app.menu_labels.is_empty(),
        _ => true,
    }
}

fn find(driver: &mut Driver) -> Result<((), String)> {
    driver.check_free()?;
    let window = driver.window()?;
    let size = format!("{} by {}", window.bounds.width(), window.bounds.height());
    Ok(((), format!("the main window is {size}{}", examine::whereabouts(window.presence))))
}

fn capture(driver: &mut Driver) -> Result<(Screen, String)> {
    let screen = driver.look_or_raise()?;
    let found = format!("a frame shows {} chats", screen.chats.len());
    if screen.chats.is_empty() { Err(Stop::disturbed("no chat list was read")) } else { Ok((screen, found)) }
}

fn open_own_chat(driver: &mut Driver) -> Result<((Address, Anchor), String)> {
    let (address, name) = (examine::find_own_chat(driver)?, driver.app.own_chat_alone());
    let found = match navigate::open(driver, &address, Approach::ANY)? {
        Opened::Already => {
            search::focus_field(driver)?;
            search::click_away(driver)?;
            format!("{name} was open; a click gave the search field the focus")
        }
        _ => format!("a click on its row opened {name}"),
    };
    let anchor = examine::anchor_of_own_chat(driver, &address)?;
    Ok(((address, anchor), found))
}

fn scroll(driver: &mut Driver) -> Result<((), String)> {
    let page = Page::of(&driver.watch(DRAWING, |_| true)?);
    let older = scrolling::scroll(driver, Part::Messages, -1)?.ok_or(Stop::disturbed("the messages did not move"))?;
    let shift = page.shift_to(&Page::of(&older), None);
    scrolling::scroll_to_end(driver, Part::Messages, 1)?;
    let shift = shift.ok_or(Stop::disturbed("the pages before and after one notch do not fit together"))?;
    Ok(((), format!("one notch moves the messages {} pixels", shift.distance)))
}

fn restore(
    driver: &mut Driver,
    leftover: Option<(Address, String)>,
    chat: Option<String>,
    before: Option<Belongings>,
) -> Result<((), String)> {
    let leftover = leftover.map_or(Ok(Leftover::None), |(address, text)| send::clear_box(driver, &address, &text));
    let open = navigate::go_home(driver).and_then(|()| driver.look());
    driver.end_visit();
    let deadline = driver.clock.elapsed() + GIVING_BACK;
    let mut now = driver.belongings()?;
    while before.as_ref().is_some_and(|before| *before != now) && driver.clock.elapsed() < deadline {
        driver.clock.sleep(GIVING_BACK_CHECK);
        now = driver.belongings()?;
    }
    let before = before.ok_or(Stop::disturbed("the focus could not be read at the start"))?;
    Err(Stop::disturbed(match () {
        () if !matches!(leftover?, Leftover::None | Leftover::NotFound) => {
            return Err(Stop::disturbed(format!("the test's text is still in {}'s box", driver.app.own_chat_alone())));
        }
        () if chat.is_some() && open?.title != chat => "the chat that was open did not come back",
        () if now.clipboard != before.clipboard => "the clipboard did not come back",
        () if before.focus.window.is_some() && now.focus != before.focus => "the focus did not go back",
        () => return Ok(((), "the open chat, the clipboard and the focus are as they were".to_owned())),
    }))
}

/// None of these is a fault: a window that cannot be read from behind is raised.
fn capture_behind(driver: &mut Driver) -> Result<((), String)> {
    driver.clock.sleep(GOING_BEHIND);
    let is_hidden = driver.is_hidden_at_its_centre()?;
    let found = match (driver.window()?.presence, driver.look()) {
        (Presence::Elsewhere, _) => "it went back to another desktop, so it is raised for each look",
        (Presence::Covered, _) => {
            "wholly covered it stops painting, so it is raised for each look; leave a corner in view"
        }
        (_, Err(Stop::Down(health))) if health.condition == Condition::CannotSee => {
            "it can be captured only in front, so it is raised for each look"
        }
        (_, Err(stop)) => return Err(stop),
        (_, Ok(_)) if is_hidden => "it was read from behind another window",
        (_, Ok(_)) => "nothing covered it, so this was not tried; put a window over it and rehearse again",
    };
    Ok(((), found.to_owned()))
}
