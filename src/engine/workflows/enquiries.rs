//! Saying how an order stands, and naming those that began no task.

use anyhow::Result;

use super::exchange::Exchange;
use crate::domain::task::cues::asks_how_it_stands;
use crate::domain::task::request::Suggestion;
use crate::domain::task::tokens::{Presence, codes_in, is_same_name, numbers_in, presence};

/// Of the orders that one reply tells of. It counts those that are left out beyond them.
const MOST_TOLD: usize = 30;

impl Exchange<'_> {
    /// The sentences of the turn that ask how something stands. One that names nothing is about its whole message.
    pub fn enquiry(&self) -> String {
        let of_message = |text: String| {
            let asking: Vec<&str> = text
                .split_inclusive(['?', '？', '。', ';', '；', '\n'])
                .filter(|part| asks_how_it_stands(part))
                .collect();
            let asking = asking.join("\n");
            if !asking.is_empty() && codes_in(&asking).is_empty() && numbers_in(&asking).is_empty() {
                text
            } else {
                asking
            }
        };
        self.messages
            .iter()
            .map(|record| of_message(self.words_of(record)))
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned()
    }

    /// Takes out the suggestions that only name what `enquiry` asks about, and gives those names.
    pub fn take_out_enquiries(&self, enquiry: &str, suggestions: &mut Vec<Suggestion>) -> Vec<String> {
        let (workflow, mut names) = (self.workflow, Vec::new());
        suggestions.retain(|suggestion| {
            let given = workflow.values_of(suggestion);
            let own = workflow.names_in(&given);
            let is_only_a_name = |(name, value): (&String, &String)| {
                own.contains(&value.as_str()) || workflow.is_amount(name) || workflow.route_by.as_ref() == Some(name)
            };
            let asks = !enquiry.is_empty()
                && (given.is_empty() || !own.is_empty())
                && given.iter().all(is_only_a_name)
                && own.iter().all(|name| presence(enquiry, name) == Presence::Whole);
            names.extend(own.into_iter().filter(|_| asks).map(str::to_owned));
            !asks
        });
        names
    }

    /// `names` are those that the agent took for orders, and `is_of_tasks` if it took the turn to be about tasks at all.
    pub fn answer_enquiry(&mut self, enquiry: &str, mut names: Vec<String>, is_of_tasks: bool) -> Result<()> {
        let (store, workflow) = (self.scope.store, self.workflow);
        names.extend(workflow.orders_in(enquiry, &names));
        let (orders, numbers) = (names.len(), numbers_in(enquiry));
        names.extend(codes_in(enquiry));
        for (place, name) in names.into_iter().enumerate().take(MOST_TOLD) {
            let mut tasks = store.tasks_called(workflow, &[&name])?;
            tasks.retain(|task| task.is_known_to(self.party));
            if (place < orders || !tasks.is_empty()) && !self.covers(&name) {
                self.say(self.wording.stands(&name, &tasks));
                self.covered.push(name);
            }
        }
        let numbered = store.tasks_named_in(workflow, enquiry)?;
        for number in numbers.iter().take(MOST_TOLD).filter(|number| !self.shown.contains(number)).collect::<Vec<_>>() {
            let task = numbered.iter().find(|task| task.id == *number && task.is_known_to(self.party));
            self.say(task.map_or_else(|| self.wording.nothing_open(), |task| self.wording.standing(task)));
        }
        // With nothing named, it is about their latest.
        if self.is_silent() && !enquiry.is_empty() && (is_of_tasks || enquiry.contains(&workflow.name)) {
            let latest =
                store.latest_tasks_in(self.turn.chat, MOST_TOLD)?.into_iter().rfind(|task| task.is_by(self.sender()));
            latest.iter().for_each(|task| self.show(task));
        }
        Ok(())
    }

    pub fn covers(&self, order: &str) -> bool {
        self.covered.iter().any(|name| is_same_name(name, order))
    }

    /// Gives each order in the turn that the reply does not yet account for a line of its own.
    pub fn name_what_is_left_out(&mut self, suggestions: &[Suggestion]) -> Result<()> {
        let (store, workflow) = (self.scope.store, self.workflow);
        let mut known = self.covered.clone();
        known.extend(
            workflow.naming_fields().flat_map(|field| suggestions.iter().filter_map(|one| one.value(&field.name))),
        );
        let mut values = Vec::new();
        for task in self.shown.iter().map(|id| store.task(*id)).collect::<Result<Vec<_>>>()? {
            values.extend(task.amount.map(|amount| amount.to_string().trim_end_matches(".00").to_owned()));
            values.extend(task.fields.into_values());
        }
        let mut left_out = workflow.orders_in(&self.text(), &known);
        left_out.retain(|order| !self.covers(order) && !values.iter().any(|value| is_same_name(value, order)));
        let more = left_out.len().saturating_sub(MOST_TOLD);
        left_out.truncate(MOST_TOLD);
        let mut unknown = Vec::new();
        for order in left_out {
            let mut tasks = store.tasks_called(workflow, &[&order])?;
            tasks.retain(|task| task.is_known_to(self.party) && task.state.holds_its_key());
            match tasks.is_empty() {
                true => unknown.push(order),
                false => self.say(self.wording.stands(&order, &tasks)),
            }
        }
        if !unknown.is_empty() || more > 0 {
            self.say(self.wording.left_out(&unknown, more));
        }
        Ok(())
    }
}
