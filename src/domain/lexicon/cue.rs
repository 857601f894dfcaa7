//! A pattern that is only asked whether it is in a text.
//!
//! A `Regex` also prepares to say where, which for a long word list more than doubles its memory and the time to compile it.

use std::sync::{Mutex, PoisonError};

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};

use crate::domain::text::CACHE_BYTES;

#[derive(Debug)]
pub struct Cue {
    automaton: DFA,
    states: Mutex<Cache>,
}

impl Cue {
    pub fn new(source: &str) -> Self {
        let built = DFA::builder().configure(DFA::config().cache_capacity(CACHE_BYTES)).build(source);
        let automaton = built.unwrap_or_else(|error| unreachable!("a built-in pattern is wrong: {error}"));
        Self { states: Mutex::new(automaton.create_cache()), automaton }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let mut states = self.states.lock().unwrap_or_else(PoisonError::into_inner);
        let found = self.automaton.try_search_fwd(&mut states, &Input::new(text).earliest(true));
        found.unwrap_or_else(|error| unreachable!("the search is set never to give up: {error}")).is_some()
    }
}
