//! A running bridge program. Its pipes are served by tasks, so that it can never block us.

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdin;
use tokio::sync::mpsc::error::TryRecvError;
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio::task::JoinSet;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, LinesCodec};

use super::protocol::{Chat, FromBridge, ToBridge, VERSION};
use crate::system::process::{self, Failure, Group, MAX_OUTPUT, Program, Running};
use crate::system::runtime;

const QUEUED_LINES: usize = 1024;
const READ_BYTES: usize = 8192;

/// Our ends of a bridge program's pipes.
pub trait Pipes: Send {
    /// False if the line certainly did not reach the bridge.
    fn send(&self, line: &ToBridge) -> bool;

    /// `None` is a line that could not be understood.
    fn receive(&mut self) -> Result<Option<FromBridge>, TryRecvError>;
}

/// Starts a simulated bridge program.
pub type StandIn = std::sync::Arc<dyn Fn() -> Box<dyn Pipes> + Send + Sync>;

/// Dropping it kills the program and cancels the tasks.
pub struct Link {
    _group: Group,
    _tasks: JoinSet<()>,
    outgoing: Sender<String>,
    incoming: Receiver<Option<FromBridge>>,
}

impl Link {
    pub fn start(program: Program, listed: Option<&[Chat]>) -> Result<Self, Failure> {
        let Running { group, stdin, stdout, stderr } = program.start()?;
        let (outgoing, to_write) = channel(QUEUED_LINES);
        let (read, incoming) = channel(QUEUED_LINES);
        let mut tasks = JoinSet::new();
        tasks.spawn_on(write_lines(stdin, to_write), runtime::handle());
        tasks.spawn_on(read_lines(stdout, read), runtime::handle());
        // It may print chats there, which must stay out of our logs.
        tasks.spawn_on(process::discard(stderr), runtime::handle());
        let link = Self { _group: group, _tasks: tasks, outgoing, incoming };
        link.send(&ToBridge::Hello { protocol: VERSION, listed });
        Ok(link)
    }
}

impl Pipes for Link {
    fn send(&self, line: &ToBridge) -> bool {
        serde_json::to_string(line).is_ok_and(|line| self.outgoing.try_send(line + "\n").is_ok())
    }

    fn receive(&mut self) -> Result<Option<FromBridge>, TryRecvError> {
        self.incoming.try_recv()
    }
}

async fn write_lines(mut stdin: ChildStdin, mut lines: Receiver<String>) {
    while let Some(line) = lines.recv().await
        && stdin.write_all(line.as_bytes()).await.is_ok()
    {}
}

/// It drives the codec itself: after a bad line, `FramedRead` holds back the good ones that it has already read.
async fn read_lines(mut stream: impl AsyncRead + Unpin, lines: Sender<Option<FromBridge>>) {
    let (mut codec, mut buffer, mut ended) = (LinesCodec::new_with_max_length(MAX_OUTPUT), BytesMut::new(), false);
    loop {
        let decoded = if ended { codec.decode_eof(&mut buffer) } else { codec.decode(&mut buffer) };
        let line = match decoded {
            Ok(None) if ended => return,
            Ok(None) => {
                buffer.reserve(READ_BYTES);
                ended = !matches!(stream.read_buf(&mut buffer).await, Ok(1..));
                continue;
            }
            Ok(Some(line)) if line.trim_ascii().is_empty() => continue,
            Ok(Some(line)) => serde_json::from_str(&line).ok(),
            Err(_) => None,
        };
        if lines.send(line).await.is_err() {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_too_long_or_not_text_costs_only_itself() {
        let good = br#"{"type": "health", "connected": true}"#;
        let printed = [&vec![b'x'; MAX_OUTPUT * 2][..], good, b"\xFF", b" \r", good].join(&b'\n');
        let (read, mut incoming) = channel(QUEUED_LINES);
        runtime::wait(read_lines(printed.as_slice(), read));
        let understood: Vec<bool> =
            std::iter::from_fn(|| incoming.try_recv().ok()).map(|line| line.is_some()).collect();
        assert_eq!(understood, [false, true, false, true]);
    }
}
