//! The engine's outside in a simulation: each effect is done at once on the calling thread, so that a
//! seed gives the same run every time.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::channel::{self, Channel};
use crate::config::Config;
use crate::engine::{Call, Effect, Event, Outside};
use crate::outside::{Wiring, perform};
use crate::system::runtime;

/// Events on their way to the engine. Something in the simulated world may add one in the middle of a job.
#[derive(Clone, Default)]
pub struct Events(Arc<Mutex<VecDeque<Event>>>);

impl Events {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Event>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn send(&self, event: Event) {
        self.lock().push_back(event);
    }
}

/// Takes a call in place of the real thing, and gives how long it lasts and the event that ends it.
pub type Callee = Arc<dyn Fn(&Call) -> Option<(Duration, Event)>>;

pub struct Inline {
    pub events: Events,
    pub callee: Option<Callee>,
    /// The callee's answers, soonest first, each with when it comes. The engine goes on meanwhile.
    awaited: VecDeque<(Duration, Event)>,
    wiring: Arc<dyn Wiring>,
    channels: HashMap<String, Box<dyn Channel>>,
}

impl Inline {
    pub fn new(wiring: Arc<dyn Wiring>) -> Self {
        Self { events: Events::default(), callee: None, awaited: VecDeque::new(), wiring, channels: HashMap::new() }
    }

    fn call(&mut self, call: Call, config: &Arc<Config>) -> Option<Event> {
        let Some((length, event)) = self.callee.as_ref().and_then(|callee| callee(&call)) else {
            return runtime::wait(perform(call, config.clone(), self.wiring.clone()));
        };
        let due = self.wiring.clock().elapsed() + length;
        self.awaited.insert(self.awaited.partition_point(|(other, _)| *other <= due), (due, event));
        None
    }
}

impl Outside for Inline {
    fn start(&mut self, effect: Effect, config: &Arc<Config>) {
        let event = match effect {
            Effect::CloseChannel(name) => self.channels.remove(&name).and(None),
            Effect::Call(call) => self.call(*call, config),
            Effect::Job { channel: name, job, view } => {
                Some(match self.channels.remove(&name).map_or_else(|| self.wiring.channel(config, &name), Ok) {
                    Ok(mut open) => {
                        let report = channel::work(open.as_mut(), job, &view);
                        self.channels.insert(name.clone(), open);
                        Event::Report(name, report.into())
                    }
                    Err(error) => Event::ChannelFailed { channel: name, why: format!("{error:#}") },
                })
            }
        };
        event.into_iter().for_each(|event| self.events.send(event));
    }

    fn next_event(&mut self, longest: Duration) -> Option<Event> {
        let answer = self.awaited.pop_front_if(|(due, _)| *due <= self.wiring.clock().elapsed());
        let event = answer.map(|(_, event)| event).or_else(|| self.events.lock().pop_front());
        if event.is_none() && !longest.is_zero() {
            self.wiring.clock().sleep(longest);
        }
        event
    }
}
