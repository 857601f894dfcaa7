//! A pattern that is only asked whether it is in a text.
//!
//! A `Pattern` also prepares to say where, which for a long word list more than doubles its memory and the time to compile it.

use std::sync::{Arc, Mutex, PoisonError};

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};

use crate::domain::pattern::CACHE_BYTES;
use crate::domain::spare::Spare;

#[derive(Debug)]
pub struct Cue {
    source: Box<str>,
    compiled: Spare<Compiled>,
}

#[derive(Debug)]
struct Compiled {
    automaton: DFA,
    states: Mutex<Cache>,
}

impl Cue {
    pub fn new(source: &str) -> Self {
        let cue = Self { source: source.into(), compiled: Spare::default() };
        // So that the tests find a mistake even in one that they never try.
        if cfg!(debug_assertions) {
            cue.compiled();
        }
        cue
    }

    fn compiled(&self) -> Arc<Compiled> {
        self.compiled.get(|| {
            let built = DFA::builder().configure(DFA::config().cache_capacity(CACHE_BYTES)).build(&self.source);
            let automaton = built.unwrap_or_else(|error| unreachable!("a built-in pattern is wrong: {error}"));
            Compiled { states: Mutex::new(automaton.create_cache()), automaton }
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        let compiled = self.compiled();
        let mut states = compiled.states.lock().unwrap_or_else(PoisonError::into_inner);
        let found = compiled.automaton.try_search_fwd(&mut states, &Input::new(text).earliest(true));
        found.unwrap_or_else(|error| unreachable!("the search is set never to give up: {error}")).is_some()
    }
}
