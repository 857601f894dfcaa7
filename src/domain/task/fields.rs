//! A task's values.

use std::collections::BTreeMap;

/// By the field's name.
pub type Fields = BTreeMap<String, String>;
