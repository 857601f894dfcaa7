//! The parts of a request on which servers differ, and what a refusal teaches about them.

use super::complaint::Complaint;

/// How the answer is asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Schema,
    /// Any JSON object.
    Object,
    /// By the instructions alone.
    Free,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dialect {
    pub format: Format,
    /// It wants `max_completion_tokens` for `max_tokens`.
    pub new_limit_name: bool,
    /// It answers without streaming only if `enable_thinking` is false.
    pub no_thinking: bool,
}

impl Dialect {
    /// What might mend `complaint`, the likeliest first. Each is a step that is never taken back, so trying ends.
    pub fn remedies(self, complaint: &Complaint) -> impl Iterator<Item = Self> + use<> {
        let (is_named, is_open) = (complaint.names_the_format(), complaint.is_unexplained());
        let remedies = [
            (complaint.names("max_completion_tokens") && is_open, Self { new_limit_name: true, ..self }),
            (complaint.names("enable_thinking") && is_open, Self { no_thinking: true, ..self }),
            (is_named && self.format == Format::Schema, Self { format: Format::Object, ..self }),
            (is_named || is_open, Self { format: Format::Free, ..self }),
        ];
        remedies.into_iter().filter_map(|(fits, dialect)| fits.then_some(dialect))
    }
}
