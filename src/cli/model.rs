//! `model`: puts the text recogniser in place.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use super::invocation::{Ending, Invocation};
use crate::domain::language::say;
use crate::vision::download;

#[derive(clap::Args)]
pub struct Arguments {
    /// Take it from this file or folder instead of downloading it
    #[arg(long, value_name = "PATH", conflicts_with = "url")]
    from: Option<PathBuf>,
    /// Download it from a mirror
    #[arg(long)]
    url: Option<String>,
    /// Where to keep it [default: ~/.cache/understudy]
    #[arg(long, value_name = "FOLDER")]
    model_dir: Option<PathBuf>,
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    let folder = invocation.model_folder(arguments.model_dir)?;
    let path = match (arguments.from, arguments.url) {
        (Some(from), _) => {
            let file = if from.is_dir() { from.join(download::FILE_NAME) } else { from };
            download::install(
                std::fs::File::open(&file).with_context(|| format!("cannot open {}", file.display()))?,
                &folder,
            )?
        }
        (None, Some(url)) => fetch(&url, &folder)?,
        (None, None) => find_or_fetch(&folder)?,
    };
    invocation.out.item(&serde_json::json!({"path": path}), || {
        say!(invocation.language(), "The recogniser is at {path}.", "文字识别模型在 {path}。", path = path.display())
    })?;
    Ok(Ending::Done)
}

pub fn find_or_fetch(folder: &std::path::Path) -> Result<PathBuf> {
    download::verified(folder).or_else(|_| fetch(download::URL, folder))
}

fn fetch(url: &str, folder: &std::path::Path) -> Result<PathBuf> {
    let (body, length) =
        download::request(url).context("`understudy model --from PATH` takes a copy fetched some other way")?;
    let bar = length
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(ProgressStyle::with_template("{bar:40} {bytes}/{total_bytes} {eta}")?);
    let installed = download::install(bar.wrap_read(body), folder);
    bar.finish_and_clear();
    installed
}
