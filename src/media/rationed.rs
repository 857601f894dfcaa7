//! A reader for other crates' parsers of headers, which a crafted file can send round in circles.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

/// A parser may go through a file byte by byte, and a few times over.
const STEPS_A_BYTE: u64 = 8;
/// Several times what half an hour of AAC takes, where each frame has a header.
const MOST_STEPS: u64 = 4_000_000;

/// Fails every read and seek once there have been too many for the file's length.
pub struct Rationed<'a> {
    file: BufReader<&'a File>,
    steps_left: u64,
}

impl<'a> Rationed<'a> {
    pub fn new(file: &'a File) -> Self {
        let length = file.metadata().map_or(0, |about| about.len());
        Self { file: BufReader::new(file), steps_left: length.saturating_mul(STEPS_A_BYTE).min(MOST_STEPS) }
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left == 0
    }

    fn step(&mut self) -> io::Result<&mut BufReader<&'a File>> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(io::ErrorKind::QuotaExceeded)?;
        Ok(&mut self.file)
    }
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.step()?.read(buffer)
    }
}

impl Seek for Rationed<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.step()?.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.step()?.stream_position()
    }
}
