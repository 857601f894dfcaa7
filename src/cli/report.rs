//! The archive that `doctor --report` writes.

use std::io::{Cursor, Write};

use anyhow::Result;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::channel::rehearsal::Rehearsal;

/// A zip file with `report.json`, and a picture for each view.
pub fn archive(rehearsal: &Rehearsal, by_daemon: bool) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut views = Vec::new();
    for (number, view) in (1..).zip(&rehearsal.views) {
        let name = format!("{number:02}-{}.png", view.step.replace(' ', "-"));
        archive.start_file(&name, SimpleFileOptions::default())?;
        archive.write_all(&view.png)?;
        views.push(json!({"step": view.step, "picture": name, "geometry": view.geometry}));
    }
    let report = json!({
        "understudy": env!("CARGO_PKG_VERSION"), "os": std::env::consts::OS, "processor": std::env::consts::ARCH,
        "versions": rehearsal.versions, "by_daemon": by_daemon, "steps": rehearsal.steps, "views": views,
    });
    archive.start_file("report.json", SimpleFileOptions::default())?;
    serde_json::to_writer_pretty(&mut archive, &report)?;
    Ok(archive.finish()?.into_inner())
}
