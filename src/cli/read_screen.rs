//! `read-screen`: what the reader makes of screenshots.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use crate::channel::apps;
use crate::channel::wechat::look::Reader;
use crate::channel::window::annotate;
use crate::channel::window::screen::{Look, Screen};
use crate::domain::time_label;
use crate::system::frame::Frame;
use crate::vision::download;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Draw what was found in one screenshot
    #[arg(long, value_name = "OUT.png")]
    annotate: Option<PathBuf>,
    /// Cover all text and pictures in that drawing, so that it can be shared
    #[arg(long, requires = "annotate")]
    cover: bool,
    /// Read them as this app of the config's, or `gajim`, and not as WeChat
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// The recogniser's folder [default: ~/.cache/understudy]
    #[arg(long, value_name = "FOLDER")]
    model_dir: Option<PathBuf>,
}

impl Arguments {
    pub fn annotates_several(&self) -> bool {
        self.annotate.is_some() && self.files.len() > 1
    }
}

#[derive(Serialize)]
struct Reading<'a> {
    file: &'a Path,
    #[serde(flatten)]
    screen: &'a Screen,
    /// What each time label means, if the picture is from today.
    times: Vec<jiff::civil::DateTime>,
    elapsed_ms: f64,
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    let folder = invocation.model_folder(arguments.model_dir)?;
    let style = arguments.app.as_deref().map(|name| style_of(invocation, name)).transpose()?;
    let (mut reader, mut ending, today) = (None, Ending::Done, jiff::ZonedDateTime::now().date());
    for file in &arguments.files {
        let frame = match Frame::open(file) {
            Ok(frame) => frame,
            Err(error) => {
                // The other files are still read.
                invocation.out.error(&error);
                ending = Ending::Failed;
                continue;
            }
        };
        let reader = match &mut reader {
            Some(reader) => reader,
            none => none.insert(load(&download::verified(&folder)?, style.clone())?),
        };
        let start = Instant::now();
        let screen = reader.read(&frame)?;
        let elapsed_ms = start.elapsed().as_micros() as f64 / 1000.0;
        let labels = screen.messages.iter().filter(|item| item.kind == crate::domain::message::Kind::Time);
        let times = labels.filter_map(|item| time_label::parse(item.text.as_deref()?, today)).collect();
        invocation
            .out
            .item(&Reading { file, screen: &screen, times, elapsed_ms }, || describe(file, &screen, elapsed_ms))?;
        if let Some(path) = &arguments.annotate {
            annotate::annotate(&if arguments.cover { annotate::cover(&frame, &screen) } else { frame }, &screen)
                .save(path)?;
        }
    }
    Ok(ending)
}

fn style_of(invocation: &Invocation, name: &str) -> Result<apps::look::Style> {
    let described = match invocation.config() {
        Err(_) if apps::is_built_in(name) => None,
        config => config?.apps.remove(name),
    };
    let built_in = || apps::Table::default().complete(name, Path::new("/")).with_context(|| format!("apps.{name}"));
    Ok(described.map_or_else(built_in, Ok)?.style)
}

fn load(model: &Path, style: Option<apps::look::Style>) -> Result<Box<dyn Look>> {
    Ok(match style {
        Some(style) => Box::new(apps::look::Reader::load(model, style)?),
        None => Box::new(Reader::load(model)?),
    })
}

fn describe(file: &Path, screen: &Screen, elapsed_ms: f64) -> String {
    let mut lines = vec![format!("{}: {} ({elapsed_ms:.0} ms)", file.display(), word(screen.state))];
    lines.extend(
        screen.title.iter().map(|title| format!("  title: {title}{}", if screen.group { " (group)" } else { "" })),
    );
    for row in &screen.chats {
        lines.push(format!(
            "  row{}: {} | {} | {}",
            if row.unread { " (unread)" } else { "" },
            row.name.as_deref().unwrap_or("?"),
            row.preview,
            row.time
        ));
    }
    lines.extend(screen.results.iter().map(|result| format!("  result: {}", result.name)));
    lines.extend(screen.overlays.iter().map(|overlay| format!("  overlay: {}", word(overlay))));
    lines.extend(screen.doubtful.then(|| "  doubtful: an overlay may hide messages".to_owned()));
    for item in &screen.messages {
        let sender = item.sender.as_ref().map(|sender| format!(" from {sender}")).unwrap_or_default();
        let text = item.text.as_deref().or(item.detail.as_deref()).unwrap_or_default().replace('\n', " ⏎ ");
        let marks = [
            (item.clipped.any(), " (clipped)"),
            (item.failed, " (failed)"),
            (item.confidence < crate::channel::window::screen::SURE, " (doubtful)"),
        ];
        let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
        lines.push(format!("  {} {}{sender}: {text}{marks}", word(item.side), item.kind));
    }
    lines.extend((!screen.input.is_empty()).then(|| format!("  input: {}", screen.input)));
    lines.join("\n")
}

/// What a variant is called in JSON.
fn word(variant: impl Serialize) -> String {
    serde_json::to_value(variant).and_then(serde_json::from_value).unwrap_or_default()
}
