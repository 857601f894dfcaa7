//! What a rehearsal is asked for, and what it finds. Nothing that it finds is personal.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::health::Check;
use crate::domain::signature::Identity;

pub struct Plan {
    /// Who signs the one message. With nobody, the window is only looked at.
    pub sender: Option<Identity>,
    pub frames: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rehearsal {
    pub versions: BTreeMap<String, String>,
    pub steps: Vec<Step>,
    pub views: Vec<View>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub check: Check,
    pub milliseconds: u64,
}

/// The window after a step.
#[derive(Debug, Serialize, Deserialize)]
pub struct View {
    pub step: String,
    pub geometry: serde_json::Value,
    /// With all text and pictures covered.
    pub png: Vec<u8>,
}
