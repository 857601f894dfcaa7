//! What a model is told. Only the owner's words go in the instructions; chats and memory go in the data.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context as _, Result};

use crate::domain::context::Context;
use crate::domain::message::Kind;
use crate::system::{paths, text};

const STANDING: &str = concat!("\n\n", include_str!("instructions_prompt.txt"));

/// The owner's replacement for the built-in instructions, if any.
#[derive(Debug, Clone)]
pub struct Prompt {
    /// With a file, what it last held.
    text: Arc<Mutex<Option<String>>>,
    file: Option<PathBuf>,
}

impl Prompt {
    /// The file, if there is one, replaces the text.
    pub fn new(text: Option<String>, file: Option<PathBuf>) -> Self {
        Self { text: Arc::new(Mutex::new(text)), file }
    }

    /// Finds the file from the config's `folder`, and checks that it can be read.
    pub fn read_file(&mut self, folder: &Path) -> Result<()> {
        if let Some(file) = &mut self.file {
            *file = paths::resolve(file, folder);
            self.text = Arc::new(Mutex::new(Some(read(file)?)));
        }
        Ok(())
    }

    /// The file is read for each request. An editor may empty it or move it away while it saves.
    fn current(&self) -> Option<String> {
        let saved = self.file.as_deref().map(read);
        let mut text = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        match saved {
            Some(Ok(saved)) if !saved.trim().is_empty() => *text = Some(saved),
            Some(Err(error)) => tracing::warn!("{error:#}; its last text stays in use"),
            _ => {}
        }
        text.clone()
    }

    pub fn instructions(&self, context: &Context) -> String {
        let fill = |text: &str| text.replace("{owner}", &context.owner).replace("{agent}", &context.agent);
        if context.catch_up {
            return fill(include_str!("catch_up_prompt.txt"));
        }
        let workflow = if context.workflow.is_some() { include_str!("workflow_prompt.txt") } else { "" };
        let mut entries = context.new_messages.iter().chain(&context.history).chain(&context.recalled);
        let has_media =
            entries.any(|entry| !matches!(entry.kind, Kind::Text | Kind::Note) || !entry.attachments.is_empty());
        let media = if has_media { include_str!("media_prompt.txt") } else { "" };
        let heading = if context.instructions.is_empty() { "" } else { STANDING };
        let own = self.current();
        let prompt = fill(&[own.as_deref().unwrap_or(include_str!("prompt.txt")), workflow, media, heading].concat());
        context.instructions.iter().fold(prompt, |prompt, text| format!("{prompt}- {}\n", text.replace('\n', "\n  ")))
    }
}

fn read(file: &Path) -> Result<String> {
    let read = || text::decode(&std::fs::read(file)?).context("it is not UTF-8 text");
    read().with_context(|| format!("cannot read the prompt file {}", file.display()))
}

/// The request without the standing instructions, so that all of it is data, and without the paths of files.
pub fn data(context: &Context) -> String {
    let mut context = Context { instructions: Vec::new(), ..context.clone() };
    for entry in context.new_messages.iter_mut().chain(&mut context.history).chain(&mut context.recalled) {
        entry.attachments.clear();
    }
    serde_json::to_string(&context).unwrap_or_default()
}
