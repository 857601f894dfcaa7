//! A minimal app. macOS ties permissions to its id and signing certificate, so they survive upgrades.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use tempfile::TempDir;

use super::files::{text, to_xml};
use super::tools::tool;
use crate::system::paths;

pub const ID: &str = "local.understudy";
const NAME: &str = "Understudy.app";
const OWN_IDENTITY: &str = "understudy local signing";

pub fn path(home: &Path) -> PathBuf {
    home.join("Applications").join(NAME)
}

pub fn program(bundle: &Path) -> PathBuf {
    bundle.join("Contents/MacOS/understudy")
}

/// A signed bundle beside its place.
pub struct Signed(TempDir);

pub fn build(binary: &Path, home: &Path, identity: Option<&str>) -> Result<Signed> {
    let identity = identity.map_or_else(own_identity, |named| Ok(named.to_owned()))?;
    let applications = home.join("Applications");
    std::fs::create_dir_all(&applications).with_context(|| format!("cannot create {}", applications.display()))?;
    let staging = tempfile::tempdir_in(applications)?;
    let bundle = staging.path().join(NAME);
    std::fs::create_dir_all(bundle.join("Contents/MacOS"))?;
    std::fs::copy(binary, program(&bundle)).with_context(|| format!("cannot copy {}", binary.display()))?;
    let info = json!({
        "CFBundleIdentifier": ID,
        "CFBundleName": "Understudy",
        "CFBundleExecutable": "understudy",
        "CFBundlePackageType": "APPL",
        "CFBundleVersion": env!("CARGO_PKG_VERSION"),
        "CFBundleShortVersionString": env!("CARGO_PKG_VERSION"),
        "LSUIElement": true,
        "NSAppleEventsUsageDescription": "understudy sends its signed replies and your alerts through Messages.",
    });
    std::fs::write(bundle.join("Contents/Info.plist"), to_xml(&info)?)?;
    tool("codesign", &["--force", "--sign", &identity, "--identifier", ID, text(&bundle)?])?;
    tool("codesign", &["--verify", text(&bundle)?])?;
    Ok(Signed(staging))
}

impl Signed {
    pub fn put_in_place(self, home: &Path) -> Result<()> {
        paths::remove(&path(home))?;
        std::fs::rename(self.0.path().join(NAME), path(home))
            .with_context(|| format!("cannot write {}", path(home).display()))
    }
}

/// The hash of our self-signed certificate in the login keychain, which is made once. An ad-hoc
/// signature would not do: it pins permissions to one build.
fn own_identity() -> Result<String> {
    let find = || {
        // Without `-v`, which would leave out a certificate that nobody vouches for.
        let listed = tool("security", &["find-identity", "-p", "codesigning"])?;
        let line = listed.lines().find(|line| line.contains(&format!("\"{OWN_IDENTITY}\"")));
        anyhow::Ok(line.and_then(|line| line.split_whitespace().nth(1)).map(str::to_owned))
    };
    let found = find().and_then(|found| match found {
        Some(hash) => Ok(hash),
        None => create_identity().and_then(|()| find())?.context("the keychain does not list the new certificate"),
    });
    found.context("no signing identity; make a code-signing certificate in Keychain Access and name it with --identity")
}

fn create_identity() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [request, key, certificate, both] =
        ["request", "key", "certificate", "identity.p12"].map(|name| folder.path().join(name));
    std::fs::write(
        &request,
        format!(
            "[req]\nprompt = no\ndistinguished_name = name\nx509_extensions = use\n[name]\nCN = {OWN_IDENTITY}\n\
             [use]\nbasicConstraints = critical, CA:false\nkeyUsage = critical, digitalSignature\n\
             extendedKeyUsage = critical, codeSigning\n"
        ),
    )?;
    let (request, key, certificate, both) = (text(&request)?, text(&key)?, text(&certificate)?, text(&both)?);
    let create = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "7300"];
    tool("openssl", &[&create[..], &["-config", request, "-keyout", key, "-out", certificate]].concat())?;
    // The keychain reads only these older ciphers, and wants a password. The private folder is the protection.
    let export = ["pkcs12", "-export", "-keypbe", "PBE-SHA1-3DES", "-certpbe", "PBE-SHA1-3DES", "-macalg", "sha1"];
    tool(
        "openssl",
        &[&export[..], &["-inkey", key, "-in", certificate, "-out", both, "-passout", "pass:import"]].concat(),
    )?;
    tool("security", &["import", both, "-P", "import", "-x", "-T", "/usr/bin/codesign"]).map(drop)
}
