//! A running bridge program. Its pipes are served by threads, so that it can never block us.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Command;
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};

use super::protocol::{FromBridge, ToBridge, VERSION};
use crate::system::process::{Failure, Group, MAX_OUTPUT};

const QUEUE: usize = 1024;

pub struct Link {
    _child: Group,
    outgoing: SyncSender<String>,
    /// `None` is a line that could not be understood.
    incoming: Receiver<Option<FromBridge>>,
}

impl Link {
    pub fn start(command: &mut Command) -> Result<Self, Failure> {
        let mut child = Group::spawn(command)?;
        let (outgoing, to_write) = sync_channel::<String>(QUEUE);
        let (read, incoming) = sync_channel(QUEUE);
        if let (Some(mut stdin), Some(stdout), Some(mut stderr)) =
            (child.0.stdin.take(), child.0.stdout.take(), child.0.stderr.take())
        {
            std::thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
            // It may print chats there, which must stay out of our logs.
            std::thread::spawn(move || std::io::copy(&mut stderr, &mut std::io::sink()));
            std::thread::spawn(move || read_lines(BufReader::new(stdout), &read));
        }
        let link = Self { _child: child, outgoing, incoming };
        link.send(&ToBridge::Hello { protocol: VERSION });
        Ok(link)
    }

    /// False if the line certainly did not reach the bridge.
    pub fn send(&self, line: &ToBridge) -> bool {
        self.outgoing.try_send(format!("{}\n", serde_json::json!(line))).is_ok()
    }

    pub fn receive(&self) -> Result<Option<FromBridge>, TryRecvError> {
        self.incoming.try_recv()
    }
}

fn read_lines(mut stream: impl BufRead, lines: &SyncSender<Option<FromBridge>>) {
    let mut line = Vec::new();
    while let Ok(1..) = stream.by_ref().take(MAX_OUTPUT as u64).read_until(b'\n', &mut line) {
        if line.len() == MAX_OUTPUT && !line.ends_with(b"\n") && stream.skip_until(b'\n').is_err() {
            return;
        }
        if !line.trim_ascii().is_empty() && lines.send(serde_json::from_slice(&line).ok()).is_err() {
            return;
        }
        line.clear();
    }
}
