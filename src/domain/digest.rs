//! What a digest's alert keeps. Its names and words are gathered when it is pushed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::notice::Notice;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Occasion {
    Asked,
    Daily,
    Resumed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DigestOrder {
    pub occasion: Occasion,
    pub since: Timestamp,
}

impl DigestOrder {
    pub fn notice(&self) -> Notice {
        if self.occasion == Occasion::Asked { Notice::Answer } else { Notice::Digest }
    }
}
