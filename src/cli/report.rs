//! The archive that `doctor --report` writes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Cursor, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::domain::rehearsal::{Rehearsal, Step};

const INDEX: &str = "report.json";

#[derive(Serialize)]
struct Report<'a> {
    understudy: &'a str,
    os: &'a str,
    processor: &'a str,
    versions: &'a BTreeMap<String, String>,
    by_daemon: bool,
    steps: &'a [Step],
    views: Vec<Picture<'a>>,
}

#[derive(Serialize)]
struct Picture<'a> {
    step: &'a str,
    /// Its name in the archive.
    picture: String,
    geometry: &'a Value,
}

/// Only an earlier report, or an empty file, is ever replaced.
pub fn check_destination(path: &Path) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    match File::options().read(true).write(true).open(path) {
        Err(absent) if absent.kind() == ErrorKind::NotFound => {
            File::create_new(path).and_then(|_| std::fs::remove_file(path)).with_context(cannot_write)
        }
        opened => {
            let file = opened.with_context(cannot_write)?;
            let is_empty = file.metadata().with_context(cannot_write)?.len() == 0;
            let is_report = ZipArchive::new(file).is_ok_and(|archive| archive.index_for_name(INDEX).is_some());
            ensure!(is_empty || is_report, "{} exists and is no earlier report; name a new file", path.display());
            Ok(())
        }
    }
}

/// A zip file with `report.json`, and a picture for each view.
pub fn archive(rehearsal: &Rehearsal, by_daemon: bool) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut views = Vec::new();
    for (number, view) in (1..).zip(&rehearsal.views) {
        let name = format!("{number:02}-{}.png", view.step.replace(' ', "-"));
        archive.start_file(&name, SimpleFileOptions::default())?;
        archive.write_all(&view.png)?;
        views.push(Picture { step: &view.step, picture: name, geometry: &view.geometry });
    }
    let report = Report {
        understudy: env!("CARGO_PKG_VERSION"),
        os: std::env::consts::OS,
        processor: std::env::consts::ARCH,
        versions: &rehearsal.versions,
        by_daemon,
        steps: &rehearsal.steps,
        views,
    };
    archive.start_file(INDEX, SimpleFileOptions::default())?;
    serde_json::to_writer_pretty(&mut archive, &report)?;
    Ok(archive.finish()?.into_inner())
}
