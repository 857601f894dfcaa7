//! What a model is told. Chats and memory go only in the data, never in the instructions.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use crate::domain::context::Context;
use crate::system::{paths, text};

/// The owner's replacement for the built-in instructions, if any.
#[derive(Debug, Clone)]
pub struct Prompt {
    pub text: Option<String>,
    pub file: Option<PathBuf>,
}

impl Prompt {
    /// The file, if there is one, replaces the text.
    pub fn read_file(&mut self, folder: &Path) -> Result<()> {
        let Some(file) = self.file.as_ref().map(|file| paths::resolve(file, folder)) else { return Ok(()) };
        let read = || text::decode(&std::fs::read(&file)?).context("it is not UTF-8 text");
        self.text = Some(read().with_context(|| format!("cannot read the prompt file {}", file.display()))?);
        Ok(())
    }

    pub fn instructions(&self, context: &Context) -> String {
        let workflow = if context.workflow.is_some() { include_str!("workflow_prompt.txt") } else { "" };
        [self.text.as_deref().unwrap_or(include_str!("prompt.txt")), workflow]
            .concat()
            .replace("{owner}", &context.owner)
            .replace("{agent}", &context.agent)
    }
}

pub fn data(context: &Context) -> String {
    serde_json::to_string(context).unwrap_or_default()
}
