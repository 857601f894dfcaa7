//! The slow calls: asking agents, pushing an alert, running an executor.

use std::sync::Arc;

use super::wiring::{self, Wiring};
use super::{doctor, opening};
use crate::config::Config;
use crate::domain::answer::Failure;
use crate::domain::media::Unopened;
use crate::domain::push::Unpushed;
use crate::domain::task::run::{Finding, Outcome, Status};
use crate::engine::{Call, Candidate, CaughtUp, Drafted, Event, Pushed, Response, Told};
use crate::knowledge::Reading;

pub async fn perform(call: Call, config: Arc<Config>, wiring: Arc<dyn Wiring>) -> Option<Event> {
    Some(match call {
        Call::Draft { turn, revision, candidates } => {
            let mut drafted = Drafted { turn, revision, failures: Vec::new(), answer: None, external: false };
            for Candidate { agent: name, context } in candidates {
                let Some(agent) = wiring.agent(&config, &name) else {
                    drafted.external = true;
                    break;
                };
                match agent.draft(&context).await {
                    Err(failure) => drafted.failures.push((name, failure)),
                    Ok(answer) => {
                        drafted.answer = Some((name, answer));
                        break;
                    }
                }
            }
            Event::Drafted(drafted.into())
        }
        Call::CatchUp(candidate) => {
            let Candidate { agent: name, context } = *candidate;
            // The config lets no external agent catch up.
            let outcome = wiring.agent(&config, &name)?.draft(&context).await;
            Event::CaughtUp(CaughtUp { agent: name, outcome }.into())
        }
        Call::Push { route, alert, tries, push } => {
            let outcome = wiring::push(&config, route, &*wiring, &push).await;
            Event::Pushed(Pushed { route, alert, tries, outcome })
        }
        Call::Tell { route, push } => {
            let outcome = wiring::push(&config, route, &*wiring, &push).await;
            Event::Told(Told { route, id: push.outline.id, outcome })
        }
        Call::Execute { executor, order } => {
            let outcome = match config.executors.get(&order.workflow).and_then(|executors| executors.get(&executor)) {
                Some(executor) => executor.run(&order).await,
                None => Outcome::because(Status::Manual, "the config no longer has its executor"),
            };
            Event::Executed(order.task, outcome)
        }
        Call::ReadCalendar(source, now) => Event::CalendarRead(Reading::of(source, now).await.into()),
        Call::LookUp(query) => match config.lookups.get(&query.workflow) {
            Some(lookup) => Event::LookedUp(query.task, lookup.ask(&query).await),
            None => Event::LookedUp(query.task, Finding::failed("the config no longer has its lookup")),
        },
        Call::Open(it) => {
            let message = it.message;
            Event::Opened(message, opening::open(it, &config, wiring.recognises_text()).await)
        }
        Call::Examine { inquiry, findings, reply } => {
            reply(Ok(Response::Findings(doctor::complete(inquiry, findings, config, wiring).await)));
            return None;
        }
    })
}

/// The event that ends `call` if it panics. What a panic says may quote a chat, so none of it is kept.
pub fn if_it_crashes(call: &Call) -> Option<Event> {
    const WHY: &str = "understudy crashed while calling it";
    Some(match call {
        Call::Draft { turn, revision, candidates } => {
            let agent = candidates.first().map(|candidate| candidate.agent.clone()).unwrap_or_default();
            let failures = vec![(agent, Failure::outage(WHY))];
            Event::Drafted(Drafted { turn: *turn, revision: *revision, failures, answer: None, external: false }.into())
        }
        Call::CatchUp(candidate) => {
            let agent = &candidate.agent;
            Event::CaughtUp(CaughtUp { agent: agent.clone(), outcome: Err(Failure::outage(WHY)) }.into())
        }
        &Call::Push { route, alert, tries, .. } => {
            Event::Pushed(Pushed { route, alert, tries, outcome: Err(Unpushed::Unknown(WHY.into())) })
        }
        Call::Tell { route, push } => Event::Told(Told {
            route: *route,
            id: push.outline.id.clone(),
            outcome: Err(Unpushed::Unknown(WHY.into())),
        }),
        Call::Execute { order, .. } => Event::Executed(order.task, Outcome::because(Status::Manual, WHY)),
        Call::ReadCalendar(source, now) => Event::CalendarRead(Reading::failed(source.clone(), now, WHY).into()),
        Call::LookUp(query) => Event::LookedUp(query.task, Finding::failed(WHY)),
        Call::Open(opening) => Event::Opened(opening.message, Err(Unopened::Damaged)),
        // Whoever asked sees that the daemon broke off.
        Call::Examine { .. } => return None,
    })
}
