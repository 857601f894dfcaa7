//! `scripts/package`, which makes the files of a release.

use std::process::{Command, Output};

use sha2::{Digest, Sha256};

use crate::home::Home;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const REPOSITORY: &str = "https://example.com/someone/their-fork";
const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-apple-darwin"];

fn shell(home: &Home, line: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", line]).current_dir(home.path("")).env("PROJECT", env!("CARGO_MANIFEST_DIR")).output().unwrap()
}

/// The binary is a script that prints its target.
fn archive(home: &Home, target: &str) {
    home.write("built", format!("#!/bin/sh\necho {target}\n"));
    let output = shell(home, &format!("\"$PROJECT/scripts/package\" archive dist {target} built"));
    assert!(output.status.success(), "{output:?}");
}

fn describe(home: &Home, repository: &str, tag: &str) -> Output {
    shell(home, &format!("\"$PROJECT/scripts/package\" describe dist '{repository}' {tag}"))
}

#[test]
#[ignore = "needs shasum"]
fn the_formula_gives_each_processor_its_own_archive_and_checksum() {
    let home = Home::new("");
    TARGETS.iter().for_each(|target| archive(&home, target));
    assert!(describe(&home, REPOSITORY, &format!("v{VERSION}")).status.success());
    let formula = home.read("dist/understudy.rb").split_whitespace().collect::<Vec<_>>().join(" ");
    for (target, branch) in TARGETS.iter().zip(["if Hardware::CPU.arm?", "else"]) {
        let name = format!("understudy-{VERSION}-{target}");
        let sum = hex::encode(Sha256::digest(std::fs::read(home.path(&format!("dist/{name}.tar.gz"))).unwrap()));
        let url = format!("{REPOSITORY}/releases/download/v{VERSION}/{name}.tar.gz");
        assert!(formula.contains(&format!("{branch} url \"{url}\" sha256 \"{sum}\"")), "{formula}");
        assert!(home.read("dist/SHA256SUMS").contains(&format!("{sum}  {name}.tar.gz\n")));
        let unpacked = shell(&home, &format!("tar -xzf dist/{name}.tar.gz && {name}/understudy"));
        assert_eq!(String::from_utf8(unpacked.stdout).unwrap().trim(), *target);
    }
    assert!(home.read("dist/notes.md").contains(&format!("brew tap someone/understudy {REPOSITORY}\n")));
}

#[test]
fn a_wrong_tag_or_address_or_a_missing_archive_makes_no_formula() {
    let (home, tag) = (Home::new(""), format!("v{VERSION}"));
    archive(&home, TARGETS[0]);
    for (repository, tag, cause) in [
        (REPOSITORY, "v0.0.0", "Cargo.toml has version"),
        ("https://example.com/a/b\"#{1}", tag.as_str(), "not a repository's address"),
        (REPOSITORY, tag.as_str(), "x86_64-apple-darwin.tar.gz"),
    ] {
        let output = describe(&home, repository, tag);
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    assert!(!home.path("dist/understudy.rb").exists());
}
