//! The folder of notes. Each use compares the files' stamps, and only a file that has changed is read again.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use walkdir::{DirEntry, WalkDir};
use xxhash_rust::xxh3::xxh3_64;

use super::stamp::{self, Stamp};
use crate::domain::knowledge::audience::{Audience, Listed, Name, Reader};
use crate::domain::knowledge::index::{Index, Note, Print, Query};
use crate::domain::knowledge::{Excerpt, Fault};
use crate::domain::typed::plain;
use crate::system::paths;

const EXTENSIONS: [&str; 4] = ["md", "markdown", "txt", "text"];
/// In the names that Dropbox, Nextcloud and Syncthing give the version that lost. It may have an older `for`.
const CONFLICT_MARKS: [&str; 3] = ["conflicted copy", "sync-conflict", "冲突副本"];
const MEGABYTES_IN_A_NOTE: u64 = 1;
const MEGABYTES_IN_ALL: u64 = 20;
const MOST_ENTRIES: usize = 10_000;

pub struct Notes {
    folder: PathBuf,
    listed: Vec<Listed>,
    shelf: Mutex<Shelf>,
}

#[derive(Default)]
struct Shelf {
    /// By source.
    files: BTreeMap<String, File>,
    index: Index,
    /// What is wrong besides the files' contents.
    faults: Vec<Fault>,
    others: usize,
    is_read: bool,
}

struct File {
    path: PathBuf,
    stamp: Stamp,
    is_settled: bool,
    digest: Option<u64>,
    note: Result<Arc<Note>, String>,
}

#[derive(Default)]
struct Listing {
    files: BTreeMap<String, (PathBuf, Stamp)>,
    faults: Vec<Fault>,
    others: usize,
}

pub struct Survey {
    pub in_use: usize,
    pub for_everyone: usize,
    /// Files of other kinds.
    pub others: usize,
    pub faults: Vec<Fault>,
}

/// The folder as one look found it.
pub struct Current<'a>(MutexGuard<'a, Shelf>);

impl Current<'_> {
    /// [`Index::choose`] explains the arguments.
    pub fn choose(&self, reader: Reader, query: &Query, room: usize, zone: &TimeZone) -> Vec<Excerpt> {
        self.0.index.choose(reader, query, room, zone)
    }

    pub fn still_gives(&self, reader: Reader, prints: &[Print]) -> bool {
        self.0.index.still_gives(reader, prints)
    }
}

impl Notes {
    pub(super) fn new(folder: PathBuf, listed: Vec<Listed>) -> Self {
        Self { folder, listed, shelf: Mutex::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Looks through the folder, once for all that is then asked. Any other use waits until that is dropped.
    pub fn now(&self) -> Current<'_> {
        Current(self.refreshed())
    }

    /// As the folder is at this moment.
    pub fn choose(&self, reader: Reader, query: &Query, room: usize, zone: &TimeZone) -> Vec<Excerpt> {
        self.now().choose(reader, query, room, zone)
    }

    /// As the folder was when it was last read, which is what an agent was given.
    pub fn drawn_on(&self, reader: Reader, text: &str) -> Vec<Print> {
        self.shelf().index.drawn_on(reader, text)
    }

    /// As `choose`, but only the files that it gives are looked at, so a brand-new one may be missed.
    pub fn choose_again(&self, reader: Reader, query: &Query, room: usize, zone: &TimeZone) -> Vec<Excerpt> {
        let shelf = self.shelf();
        let chosen = shelf.index.choose(reader, query, room, zone);
        let stands = |file: &File| {
            file.is_settled && file.path.symlink_metadata().is_ok_and(|found| Stamp::of(&found) == file.stamp)
        };
        if shelf.is_read && chosen.iter().all(|excerpt| shelf.files.get(&excerpt.source).is_some_and(stands)) {
            return chosen;
        }
        drop(shelf);
        self.choose(reader, query, room, zone)
    }

    /// `passed_on` has each id, in plain form, that ceased to mean the person whom it did, and when.
    pub fn survey(&self, passed_on: &[(String, Timestamp)]) -> Survey {
        let shelf = self.refreshed();
        let mut faults = shelf.faults.clone();
        for (source, file) in &shelf.files {
            let is_older =
                |id: &&str| passed_on.iter().any(|(passed, at)| file.stamp.saved <= *at && *passed == plain(id));
            let outdated = |note: &Note| {
                let id = note.audience.ids().find(is_older)?;
                Some(format!("`{id}` has new handles and does not get it, so save it again if it is meant for them"))
            };
            let why = file.note.as_deref().map_or_else(|why| Some(why.clone()), outdated);
            faults.extend(why.map(|why| Fault::Note { source: source.clone(), why }));
        }
        let notes = shelf.index.notes();
        let for_everyone = notes.iter().filter(|(note, _)| note.audience.0.contains(&Name::Everyone)).count();
        Survey { in_use: notes.len(), for_everyone, others: shelf.others, faults }
    }

    /// Writes a note, and gives its source. The same words at the same time make the same file.
    pub fn add(&self, audience: &Audience, text: &str, at: &ZonedDateTime) -> Result<String> {
        let quoted = |name: &Name| serde_json::Value::from(name.written(&self.listed)).to_string();
        let names = audience.0.iter().map(quoted).collect::<Vec<_>>().join(", ");
        let content = format!("---\nfor: [{names}]\n---\n{text}\n");
        let source = format!("remembered-{}{}", at.strftime("%F-%Hh%M"), name_ending(xxh3_64(content.as_bytes())));
        Note::read(&source, &stamp::text_of(content.as_bytes())?, &self.listed)?;
        paths::create_private_folder(&self.folder)?;
        let write = || {
            // Its name is hidden until all of it is there.
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(content.as_bytes())?;
            file.as_file().sync_all()?;
            std::io::Result::Ok(file.persist(self.folder.join(&source))?)
        };
        write().map_err(|error| anyhow!("the note cannot be written: {}", error.kind()))?;
        Ok(source)
    }

    /// Deletes the note from [`Self::add`] whose source `is_it`, and gives that source. One that was edited stays.
    pub fn take_back(&self, is_it: impl Fn(&str) -> bool) -> Result<Option<String>> {
        let shelf = self.refreshed();
        let is_as_added =
            |source: &str, file: &File| file.digest.is_some_and(|digest| source.ends_with(&name_ending(digest)));
        let found = shelf.files.iter().find(|(source, file)| is_it(source) && is_as_added(source, file));
        let Some((source, file)) = found else { return Ok(None) };
        std::fs::remove_file(&file.path).map_err(|error| anyhow!("the note cannot be deleted: {}", error.kind()))?;
        Ok(Some(source.clone()))
    }

    pub fn text_of(&self, source: &str) -> Option<String> {
        Some(self.refreshed().files.get(source)?.note.as_ref().ok()?.body.clone())
    }

    /// The sources of those in use that hold a key or password.
    pub fn with_secrets(&self) -> Vec<String> {
        let notes = self.refreshed().index.notes().to_vec();
        notes.iter().filter(|(note, _)| note.holds_a_secret()).map(|(note, _)| note.source.clone()).collect()
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn refreshed(&self) -> MutexGuard<'_, Shelf> {
        let mut shelf = self.shelf();
        let unusable =
            |error| Listing { faults: vec![Fault::Folder { why: format!("{error:#}") }], ..Listing::default() };
        let Listing { files, faults, others } = list(&self.folder).unwrap_or_else(unusable);
        let (mut old, mut changed) = (std::mem::take(&mut shelf.files), false);
        for (source, (path, stamp)) in files {
            let file = match old.remove(&source) {
                Some(file) if file.stamp == stamp && file.is_settled => file,
                before => {
                    let was = before.as_ref().map(|file| (file.stamp, file.digest));
                    let file = self.read(&source, path, stamp, before);
                    changed |= was != Some((stamp, file.digest));
                    file
                }
            };
            shelf.files.insert(source, file);
        }
        if changed || !old.is_empty() {
            let notes = shelf.files.values().filter_map(|file| Some((file.note.clone().ok()?, file.stamp.saved)));
            shelf.index = Index::new(notes.collect());
        }
        (shelf.faults, shelf.others, shelf.is_read) = (faults, others, true);
        shelf
    }

    fn read(&self, source: &str, path: PathBuf, stamp: Stamp, before: Option<File>) -> File {
        let (is_settled, bytes) = (stamp.is_settled(), stamp::read(&path, MEGABYTES_IN_A_NOTE));
        let digest = bytes.as_deref().ok().map(xxh3_64);
        let note = before.filter(|file| digest.is_some() && file.digest == digest).map(|file| file.note);
        let note = note.unwrap_or_else(|| {
            let note = bytes.and_then(|bytes| Note::read(source, &stamp::text_of(&bytes)?, &self.listed));
            note.map(Arc::new).map_err(|error| format!("{error:#}"))
        });
        // A failure to read may pass by itself.
        File { path, stamp, is_settled: is_settled && digest.is_some(), digest, note }
    }
}

fn name_ending(digest: u64) -> String {
    format!("-{:04x}.md", digest as u16)
}

/// Past a limit no note is used, since which ones would be left out is chance.
fn list(folder: &Path) -> Result<Listing> {
    std::fs::read_dir(folder).context("it cannot be read")?;
    let is_shown = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().first().is_some_and(|c| b".~".contains(c));
    let (mut listing, mut bytes) = (Listing::default(), 0);
    let source_of = |path: &Path| path.strip_prefix(folder).unwrap_or(Path::new("")).to_string_lossy().into_owned();
    for (count, entry) in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_shown).enumerate() {
        ensure!(count < MOST_ENTRIES, "it holds more than {MOST_ENTRIES} files and folders");
        let mut fault = |source, why: &str| listing.faults.push(Fault::Note { source, why: why.to_owned() });
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                fault(error.path().map(source_of).unwrap_or_default(), "it cannot be read");
                continue;
            }
        };
        let (path, source) = (entry.path(), source_of(entry.path()));
        let is_a_note =
            path.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end.eq_ignore_ascii_case(known)));
        if entry.path_is_symlink() && (is_a_note || path.is_dir()) {
            fault(source, "it is a link, which is not followed");
        } else if !is_a_note || !entry.file_type().is_file() {
            listing.others += usize::from(!entry.file_type().is_dir());
        } else if CONFLICT_MARKS.iter().any(|mark| source.contains(mark)) {
            fault(source, "it is a copy left by a sync conflict, so merge it or delete it");
        } else if let Ok(stamp) = entry.metadata().map(|found| Stamp::of(&found)) {
            bytes += if stamp::check_size(stamp.size, MEGABYTES_IN_A_NOTE).is_ok() { stamp.size } else { 0 };
            stamp::check_size(bytes, MEGABYTES_IN_ALL)?;
            listing.files.insert(source, (entry.into_path(), stamp));
        }
    }
    Ok(listing)
}
