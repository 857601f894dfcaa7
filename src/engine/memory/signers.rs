//! Checking the owner's SSH signature. The daemon only verifies, and holds no key that signs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ssh_key::{PublicKey, SshSig};

pub const NAMESPACE: &str = "understudy";

/// Fixed: no setting, variable, message or agent can move it.
pub fn path(config_folder: &Path) -> PathBuf {
    config_folder.join("allowed_signers")
}

pub fn verify(config_folder: &Path, statement: &str, signature: &str) -> Result<()> {
    let file = path(config_folder);
    let unreadable = || format!("cannot read {}, which lists the keys that may sign", file.display());
    let real = file.canonicalize().with_context(unreadable)?;
    ensure!(
        real.parent() == Some(&config_folder.canonicalize()?),
        "{} leads out of the config's folder, so it is refused",
        file.display()
    );
    let signers = std::fs::read_to_string(real).with_context(unreadable)?;
    let signature =
        SshSig::from_pem(signature.trim()).ok().context("that is not a signature from `ssh-keygen -Y sign`")?;
    ensure!(
        signature.namespace() == NAMESPACE,
        "the signature was made for another purpose; sign with `-n {NAMESPACE}`"
    );
    let key = signers.lines().filter_map(signer).find(|key| key.key_data() == signature.public_key());
    let key = key.with_context(|| format!("the key that signed is not allowed by {}", file.display()))?;
    key.verify(NAMESPACE, statement.as_bytes(), &signature).ok().context("the signature is not of this proposal")
}

/// A line is `principals [options] type key [comment]`. One with an option that we cannot honour
/// allows nothing.
fn signer(line: &str) -> Option<PublicKey> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let (start, key) = (0..words.len().min(3))
        .find_map(|start| Some((start, PublicKey::from_openssh(&words.get(start..start + 2)?.join(" ")).ok()?)))?;
    let allows_us = |options: &&str| {
        let listed = options
            .strip_prefix("namespaces=\"")
            .and_then(|rest| rest.strip_suffix('"'))
            .filter(|listed| !listed.contains('"'));
        listed.is_some_and(|listed| {
            !listed.contains('!') && listed.split(',').any(|name| name == NAMESPACE || name == "*")
        })
    };
    (!line.trim_start().starts_with('#') && words[..start].iter().skip(1).all(allows_us)).then_some(key)
}
