//! In a whole run the agent also asks, promises, escalates and plans, and the owner answers, dismisses and reminds.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use understudy::internal::domain::answer::Answer;
use understudy::internal::domain::context::Context;
use understudy::internal::domain::history::Author;
use understudy::internal::domain::ids::{MessageId, TurnId};
use understudy::internal::domain::turn::Errand;
use understudy::internal::engine::{Event, Reply};
use understudy::internal::store::Store;

use super::cast::{Place, least_used};
use super::checker::numbers;
use super::owed::{Book, FIRST_ERRAND, HOLDING_LINE, PROACTIVE, PROMISES, Source, Wish};
use super::talk::Length;
use crate::story::REPLIES;

/// In a short run. Each costs a send, and so time.
const MOST_ANSWERS: usize = 3;

#[derive(Clone, Copy)]
enum Habit {
    Asks,
    Promises,
    Escalates,
    Plans,
}

const HABITS: [Habit; 4] = [Habit::Asks, Habit::Promises, Habit::Escalates, Habit::Plans];

pub struct State {
    random: Rng,
    /// Most of what the agent does beyond replying is this, so that it comes up twice in one chat.
    favourite: Habit,
    last_escalated: Option<String>,
    next_number: u32,
    next_look: Duration,
    reminders_left: usize,
    length: Length,
    /// The newest message of each person's that the agent has seen.
    heard: HashMap<String, Option<MessageId>>,
    pub owner_has_left: bool,
    pub book: Book,
}

#[derive(Clone)]
pub struct Errands(Arc<Mutex<State>>);

impl State {
    fn number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number
    }

    fn plan(&mut self, message: u32, source: Source) -> Value {
        let number = self.number();
        self.book.follow_ups.push(Wish { number, message, source });
        json!({"at": format!("{}s", self.random.u32(5..90)), "about": format!("第{number}件事")})
    }
}

impl Errands {
    pub fn join(config: &mut String, mut random: Rng, length: Length) -> Self {
        for id in PROACTIVE {
            *config = config.replace(&format!("id = \"{id}\""), &format!("id = \"{id}\"\nproactive = true"));
        }
        *config += &format!("\n[questions]\nholding_line = \"{HOLDING_LINE}\"\n");
        Self(Arc::new(Mutex::new(State {
            favourite: HABITS[random.usize(..HABITS.len())],
            reminders_left: random.usize(..=length.scale()),
            length,
            random,
            last_escalated: None,
            next_number: FIRST_ERRAND,
            next_look: Duration::ZERO,
            owner_has_left: false,
            heard: HashMap::new(),
            book: Book::default(),
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// What the agent says, unless it is a plain reply to `cited`. One that `is_unwell` may drop an errand.
    pub fn answer(&self, context: &Context, cited: &str, is_unwell: bool) -> Option<Answer> {
        let state = &mut *self.lock();
        // Over all turns, since the history goes by time, and after the clock has gone back it lacks the newest.
        let theirs = context.history.iter().filter(|entry| entry.author == Author::Them).map(|entry| entry.id);
        let newest = state.heard.entry(context.person.id.clone()).or_default();
        *newest = theirs.chain(context.new_messages.iter().map(|message| message.id)).max().max(*newest);
        let heard = *newest;
        // Only a turn's last draft counts.
        state.book.follow_ups.retain(|wish| wish.source != Source::Agent(context.turn));
        let text = |phrases: &[&'static str], cited: &str| format!("{}（{cited}吗？）", least_used(phrases, context));
        let errand = context.owner_answer.as_ref().or(context.follow_up.as_ref().map(|plan| &plan.about));
        let answer = if let Some(errand) = errand.map(|words| numbers(words)) {
            for number in errand.iter().filter(|_| context.follow_up.is_some()) {
                state.book.drafts.retain(|draft| draft.0 != *number);
                state.book.drafts.push((*number, context.turn, heard));
            }
            let cited: Vec<_> = errand.iter().map(u32::to_string).collect();
            match is_unwell && context.owner_answer.is_some() && state.random.u8(..5) == 0 {
                true => json!({"action": "skip"}),
                false => json!({"action": "reply", "text": text(&REPLIES, &cited.join("和"))}),
            }
        } else {
            let (last, roll) = (*numbers(cited).last()?, state.random.usize(..28));
            let habit = match roll {
                // Only a second escalation in one chat can double the holding line.
                14.. if state.last_escalated.as_ref() == Some(&context.person.id) => Habit::Escalates,
                ..5 => state.favourite,
                _ => *HABITS.get(roll - 5)?,
            };
            match habit {
                Habit::Asks => json!({"action": "ask", "question": "怎么回？", "text": text(&PROMISES, cited)}),
                Habit::Promises => json!({"action": "reply", "text": text(&PROMISES, cited)}),
                Habit::Escalates => {
                    state.last_escalated = Some(context.person.id.clone());
                    state.book.escalated.push((last, context.turn));
                    json!({"action": "escalate"})
                }
                Habit::Plans => {
                    let plan = state.plan(last, Source::Agent(context.turn));
                    json!({"action": "reply", "text": text(&REPLIES, cited), "follow_up": plan})
                }
            }
        };
        Some(serde_json::from_value(answer).unwrap())
    }

    /// A command that is entered in the book if the daemon says that it took it.
    fn order(&self, command: Value, enter: impl FnOnce(&mut Book, Value) + Send + 'static) -> Event {
        let errands = self.clone();
        let reply: Reply = Box::new(move |response| {
            if let Ok(response) = response {
                enter(&mut errands.lock().book, json!(response));
            }
        });
        Event::Command(serde_json::from_value(command).unwrap(), reply)
    }

    /// The owner looks now and then at what waits for them.
    pub fn commands(&self, now: Duration, store: &Store, said: &[(Place, u32)]) -> Vec<Event> {
        let (state, mut commands) = (&mut *self.lock(), Vec::new());
        if state.owner_has_left || now < state.next_look {
            return commands;
        }
        state.next_look = now + Duration::from_secs(state.random.u64(2..30));
        for question in store.open_questions().unwrap() {
            let (id, messages) = (question.id, store.messages_of_question(question.id).unwrap());
            let Some(message) = messages.iter().flat_map(|record| numbers(&record.message.text)).next() else {
                continue;
            };
            match state.random.u8(..12) {
                0 | 1 if state.book.answers.len() < MOST_ANSWERS * state.length.scale() => {
                    let number = state.number();
                    // An impatient owner says it twice.
                    for _ in 0..state.random.usize(1..=2) {
                        let command = json!({"command": "answer", "question": id, "text": format!("第{number}个办法")});
                        commands.push(self.order(command, move |book, response| {
                            let source = Source::Answer(TurnId(response["turn"].as_i64().unwrap()));
                            book.answers.push(Wish { number, message, source });
                            book.settled.push((id, message));
                        }));
                    }
                }
                2 => {
                    let command = json!({"command": "dismiss", "question": id});
                    commands.push(self.order(command, move |book, _| book.settled.push((id, message))));
                }
                _ => {}
            }
        }
        for turn in store.open_turns().unwrap() {
            let is_held = turn.hold().is_some() && matches!(turn.progress.errand, Some(Errand::FollowUp(_)));
            if is_held && state.random.bool() {
                let command = json!({"command": "approve", "turn": turn.id, "version": turn.version()});
                commands.push(self.order(command, move |book, _| book.approved.push(turn.id)));
            }
        }
        if let Some(&(place, message)) = said.last().filter(|said| said.0.party().is_some())
            && state.reminders_left > 0
            && state.random.usize(..4 * state.length.scale()) == 0
        {
            state.reminders_left -= 1;
            for _ in 0..state.random.usize(1..=2) {
                let plan = state.plan(message, Source::Owner);
                let wish = state.book.follow_ups.pop().unwrap();
                let command =
                    json!({"command": "remind", "person": place.party(), "channel": place.channel(), "plan": plan});
                commands.push(self.order(command, move |book, _| book.follow_ups.push(wish)));
            }
        }
        commands
    }
}
