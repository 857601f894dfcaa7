//! Alerts that need no store, for when it cannot be written. They last as long as the process does.

use std::time::Duration;

use jiff::ZonedDateTime;

use super::pushing::{AFTER_FAILURE, finish};
use crate::config::Config;
use crate::domain::cause::Cause;
use crate::domain::language::Language;
use crate::domain::push::{Outline, Push, RouteKind, Unpushed};
use crate::domain::remote::Card;
use crate::engine::port::{Call, Effect, Outside, Told};
use crate::engine::scope::Resources;
use crate::wording::alerts as wording;
use crate::wording::remote;
use crate::wording::story::{self, Subject};

/// A process that is about to end gives each push this many tries.
const LAST_TRIES: u32 = 3;

struct Waiting {
    route: RouteKind,
    push: Push,
    tries: u32,
    /// `None` while a try is under way.
    due_at: Option<Duration>,
}

#[derive(Default)]
pub struct Unstored(Vec<Waiting>);

impl Unstored {
    pub fn raise(&mut self, resources: &Resources, person: Option<&str>, cause: &Cause) {
        let scope = resources.scope();
        tracing::warn!(notice = %cause.notice(), person, detail = wording::cause(Language::English, cause));
        let push = unstored_push(scope.config, &scope.local, person, cause, scope.random().u32(..));
        let waiting = |route| Waiting { route, push: push.clone(), tries: 0, due_at: Some(Duration::ZERO) };
        self.0.extend(scope.config.alerts.routes().into_iter().map(waiting));
    }

    pub fn start_due(&mut self, resources: &Resources, outside: &mut dyn Outside) {
        let is_due = |waiting: &&mut Waiting| waiting.due_at.is_some_and(|due| due <= resources.clock.elapsed());
        for waiting in self.0.iter_mut().filter(is_due) {
            waiting.due_at = None;
            let call = Call::Tell { route: waiting.route, push: waiting.push.clone() };
            outside.start(Effect::Call(call.into()), &resources.config);
        }
    }

    pub fn take(&mut self, Told { route, id, outcome }: &Told, resources: &Resources) {
        tracing::info!(%route, fault = outcome.as_ref().err().map(ToString::to_string), "unstored push");
        let is_worth_another = matches!(outcome, Err(Unpushed::TryAgain(_)));
        let is_set = resources.config.alerts.routes().contains(route);
        self.0.retain_mut(|waiting| {
            if waiting.route != *route || waiting.push.outline.id != *id {
                return true;
            }
            waiting.due_at = Some(resources.clock.elapsed() + AFTER_FAILURE.after(waiting.tries));
            waiting.tries += 1;
            is_worth_another && is_set
        });
    }

    /// Whether the process may end.
    pub fn have_had_their_tries(&self) -> bool {
        self.0.iter().all(|waiting| waiting.tries >= LAST_TRIES)
    }
}

/// `tag` is random.
pub fn unstored_push(config: &Config, local: &ZonedDateTime, person: Option<&str>, cause: &Cause, tag: u32) -> Push {
    let outline = Outline {
        id: format!("{}-0-{tag:08x}", local.timestamp().as_second()),
        at: local.timestamp(),
        notice: cause.notice(),
        person: person.map(str::to_owned),
        turn: None,
        task: None,
        topic: cause.topic(),
        line: String::new(),
    };
    let language = config.language;
    let name = person.map(|id| config.party(id).map_or(id, |party| &party.name).to_owned());
    let why = story::why(language, &wording::cause(language, cause));
    let lines: Vec<String> =
        [name, Some(why), story::next_step(language, cause, Subject::default())].into_iter().flatten().collect();
    let card = Card { discreet: remote::why(language, cause).unwrap_or_default(), ..Card::default() };
    Push { card, ..finish(config, outline, ("!", tag), &lines.join("\n"), local.time()) }
}
