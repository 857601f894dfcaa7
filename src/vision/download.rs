//! Where the recogniser's file is kept, and fetching it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::system::{http, paths, runtime};

// `scripts/setup` reads these three from this file.
pub const FILE_NAME: &str = "PP-OCRv6_rec_small.onnx";
pub const URL: &str =
    "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx/PP-OCRv6/rec/PP-OCRv6_rec_small.onnx";
const SHA256: &str = "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884";
/// The real file has 21 MB.
const MAX_BYTES: u64 = 64 << 20;

/// `named` if given, else `UNDERSTUDY_MODEL_DIR`, else `~/.cache/understudy`.
pub fn folder(named: Option<&Path>) -> PathBuf {
    let from_environment = || std::env::var_os("UNDERSTUDY_MODEL_DIR").map(PathBuf::from);
    named.map(Path::to_owned).or_else(from_environment).unwrap_or_else(|| paths::home().join(".cache/understudy"))
}

/// The verified file in the [`folder`] of that name.
pub fn find(named: Option<&Path>) -> Result<PathBuf> {
    verified(&folder(named))
}

/// The file in `folder`, once its checksum is found right.
pub fn verified(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(FILE_NAME);
    let file = File::open(&path).with_context(|| {
        format!("cannot open the text recogniser {} (`understudy model` fetches it)", path.display())
    })?;
    copy_checked(file, std::io::sink())
        .with_context(|| format!("{} is damaged (`understudy model` fetches it again)", path.display()))?;
    Ok(path)
}

/// The body at `url`, and its length if the server gives it.
pub fn request(url: &str) -> Result<(impl Read + use<>, Option<u64>)> {
    let client = runtime::wait(http::client(url, http::Redirects::Follow))?;
    let response = runtime::wait(async { client.get(url).timeout(Duration::from_secs(1800)).send().await })
        .and_then(reqwest::Response::error_for_status)
        .with_context(|| format!("cannot download {url}"))?;
    let length = response.content_length();
    Ok((Body { response, unread: VecDeque::new() }, length))
}

/// Lets a download be read like a file.
struct Body {
    response: reqwest::Response,
    unread: VecDeque<u8>,
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        while self.unread.is_empty()
            && let Some(chunk) = runtime::wait(self.response.chunk()).map_err(std::io::Error::other)?
        {
            self.unread = Vec::from(chunk).into();
        }
        self.unread.read(buffer)
    }
}

/// Puts `source` in `folder`. Whatever is there stays unless the new file is whole and right.
pub fn install(source: impl Read, folder: &Path) -> Result<PathBuf> {
    let cannot_write = || format!("cannot write to {}", folder.display());
    std::fs::create_dir_all(folder).with_context(cannot_write)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder).with_context(cannot_write)?;
    copy_checked(source, &mut partial)?;
    let path = folder.join(FILE_NAME);
    partial.persist(&path).with_context(cannot_write)?;
    Ok(path)
}

fn copy_checked(source: impl Read, mut target: impl Write) -> Result<()> {
    let (mut source, mut hasher, mut buffer) = (source.take(MAX_BYTES), Sha256::new(), vec![0; 1 << 16]);
    loop {
        let length = source.read(&mut buffer).context("the recogniser's file broke off")?;
        if length == 0 {
            break;
        }
        hasher.update(&buffer[..length]);
        target.write_all(&buffer[..length])?;
    }
    let found = hex::encode(hasher.finalize());
    ensure!(found == SHA256, "wrong checksum: expected SHA-256 {SHA256}, found {found}");
    Ok(())
}
