//! `scripts/setup`, `init`, `install` and `uninstall`, against stand-ins for the system's tools.

use std::io::Write;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use crate::home::{BASE, Home, write_program};

/// Like launchd, it keeps a job for a while after `bootout`, refuses to `bootstrap` meanwhile, and
/// leaves a loaded job idle until `kickstart`.
const TOOL: &str = r#"#!/bin/sh
cd "$HOME"
name=$(basename "$0")
echo "$name $*" >> calls
[ ! -e "$name.fails" ] || { echo "it is broken" >&2; exit 1; }
start() {
    mkdir -p data Library/Logs/understudy
    if [ -e job.fails ]; then cp job.fails Library/Logs/understudy/stderr.log; else ln -sf ../job.sock data/control.sock; fi
}
case "$name $1" in
"launchctl print")
    if [ -e stopping-2 ]; then rm stopping-2; elif [ -e stopping-1 ]; then rm stopping-1 loaded; fi
    [ -e loaded ] ;;
"launchctl bootout") rm -f data/control.sock; touch stopping-1 stopping-2; exit 5 ;;
"launchctl bootstrap") [ ! -e loaded ] && [ -f "$3" ] || exit 5; touch loaded ;;
"launchctl kickstart") [ -e loaded ] && [ "$2" != -k ] || exit 113; start ;;
"systemctl --user") [ "$2" != restart ] || start ;;
"journalctl --user") tail -n "$5" job.fails ;;
"security find-identity") [ ! -e identity.p12 ] || echo '  1) 0A1B2C "understudy local signing" (CSSMERR_TP_NOT_TRUSTED)' ;;
"security import") cp "$2" identity.p12 ;;
esac
"#;
const AGENT: &str = "Library/LaunchAgents/local.understudy.plist";
const PROGRAM: &str = "Applications/Understudy.app/Contents/MacOS/understudy";
const INSTALL: [&str; 3] = ["install", "--manager", "launchd"];

/// With the socket that a started job answers on.
fn machine(config: &str) -> (Home, UnixListener) {
    let home = Home::new(&format!("{BASE}imessage = {{}}\n{config}"));
    std::fs::create_dir(home.path("bin")).unwrap();
    for tool in ["launchctl", "codesign", "security", "systemctl", "journalctl", "only-in-the-shell"] {
        write_program(&home.path("bin").join(tool), TOOL);
    }
    let (folder, path) = (home.path(""), format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap()));
    let job = UnixListener::bind(home.path("job.sock")).unwrap();
    (home.with_variable("HOME", folder).with_variable("PATH", path).with_variable("XDG_CONFIG_HOME", ""), job)
}

/// The tools called since last asked, each with its first argument.
fn calls(home: &Home) -> String {
    let calls: Vec<String> =
        home.read("calls").lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    home.write("calls", "");
    calls.join(", ").replace("launchctl ", "")
}

#[test]
#[ignore = "needs openssl"]
fn an_upgrade_keeps_the_identity_and_waits_for_the_old_job_to_go() {
    let (home, _job) = machine("");
    assert_eq!(home.json(&INSTALL).0, 0);
    let signing = "security find-identity, codesign --force, codesign --verify";
    assert_eq!(
        calls(&home),
        format!("security find-identity, security import, {signing}, print, enable, bootstrap, kickstart")
    );
    let job: serde_json::Value = plist::from_file(home.path(AGENT)).unwrap();
    assert_eq!(
        (&job["KeepAlive"], &job["LimitLoadToSessionType"], &job["ExitTimeOut"]),
        (&true.into(), &"Aqua".into(), &60.into())
    );
    assert_eq!(
        job["ProgramArguments"],
        serde_json::json!([home.path(PROGRAM), "run", "--quiet", "--config", home.path("config.toml")])
    );
    assert!(std::process::Command::new(home.path(PROGRAM)).arg("--version").output().unwrap().status.success());
    assert!(home.read("Applications/Understudy.app/Contents/Info.plist").contains("NSAppleEventsUsageDescription"));

    assert_eq!(home.json(&INSTALL).0, 0);
    assert!(home.read("calls").contains("--sign 0A1B2C --identifier local.understudy"));
    assert_eq!(calls(&home), format!("{signing}, print, bootout, print, print, enable, bootstrap, kickstart"));

    home.write("codesign.fails", "");
    assert!(home.complaint(&INSTALL).contains("it is broken"));
    assert!(home.path("loaded").exists() && home.path(PROGRAM).exists() && !calls(&home).contains("bootout"));

    for _ in 0..2 {
        assert_eq!(home.json(&["uninstall", "--manager", "launchd"]).0, 0);
    }
    assert!(
        ["loaded", AGENT, PROGRAM].iter().all(|file| !home.path(file).exists()) && home.path("config.toml").exists()
    );
}

#[test]
fn install_reports_what_the_job_would_not_find() {
    let (home, _job) = machine(
        r#"agents.default = { kind = "command", command = "only-in-the-shell" }
        agents.script = { kind = "command", command = "./script" }
        agents.fine = { kind = "command", command = "sh" }
        agents.claude = { kind = "anthropic", model = "m", allow_remote = true }"#,
    );
    write_program(&home.path("script"), "#!/usr/bin/env only-in-the-shell\n");
    let (status, printed) = home.json(&["install", "--manager", "systemd"]);
    let gaps: Vec<&str> = printed[0]["gaps"].as_array().unwrap().iter().map(|gap| gap.as_str().unwrap()).collect();
    assert!(status == 3 && gaps.len() == 3, "{gaps:?}");
    assert!(
        gaps[..2].iter().all(|gap| gap.ends_with("bin/only-in-the-shell")) && gaps[2].contains("ANTHROPIC_API_KEY")
    );
    assert!(
        home.read("calls").ends_with("--user enable understudy.service\nsystemctl --user restart understudy.service\n")
    );
    let unit = ".config/systemd/user/understudy.service";
    assert!(home.read(unit).contains(&format!("\"--config\" \"{}\"", home.path("config.toml").display())));
    assert!(home.json(&["uninstall", "--manager", "systemd"]).0 == 0 && !home.path(unit).exists());
}

#[test]
fn a_job_that_does_not_start_fails_the_install_with_the_end_of_its_log() {
    std::thread::scope(|scope| {
        for manager in ["launchd", "systemd"] {
            scope.spawn(move || {
                let (home, _job) = machine("");
                home.write("job.fails", format!("long ago\n{}the disk is full\n", "and then\n".repeat(20)));
                let complaint = home.complaint(&["install", "--manager", manager, "--identity", "mine"]);
                assert!(complaint.contains("has not started") && complaint.contains("the disk is full"), "{complaint}");
                assert!(!complaint.contains("long ago"), "{complaint}");
            });
        }
    });
}

#[test]
fn the_example_plist_is_what_install_prints() {
    let mut install = std::process::Command::new(env!("CARGO_BIN_EXE_understudy"));
    let printed = install.args(["install", "--print"]).env("HOME", "/Users/YOU").output().unwrap().stdout;
    assert_eq!(String::from_utf8(printed).unwrap(), include_str!("../../launchd/local.understudy.plist"));
}

#[test]
#[ignore = "needs the recogniser"]
fn init_asks_writes_a_config_that_loads_and_never_replaces_one() {
    let home = Home::new("");
    std::fs::remove_file(home.path("config.toml")).unwrap();
    assert!(
        home.complaint(&["init", "--handle", "13800000000"]).contains("no country code")
            && !home.path("config.toml").exists()
    );
    let mut init = home.command(&["init"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    init.stdin.take().unwrap().write_all("老\"周\" #1\n\nMe@Example.com\ny\n".as_bytes()).unwrap();
    let output = init.wait_with_output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("awake and unlocked"));
    let config = understudy::internal::config::Config::load(&home.path("config.toml")).unwrap();
    assert_eq!(
        (config.identity.owner.as_str(), config.alerts.imessage.as_deref()),
        ("老\"周\" #1", Some("me@example.com"))
    );
    assert!(config.parties.is_empty() && config.mode.word() == "read-only" && config.wechat.unwrap().keep_awake);
    let written = home.read("config.toml");
    assert!(home.json(&["init", "--owner", "other"]).1[0]["written"] == false && home.read("config.toml") == written);
}

/// A Python that says its version to `-V`, and makes environments that hold a copy of itself.
const PYTHON: &str = r#"#!/bin/sh
PATH=/usr/bin:/bin
case "$1 $2" in
"-V ") echo 3.MINOR ;;
"-c "*version_info*) [ MINOR -ge 10 ] ;;
"-m venv") for folder; do :; done; mkdir -p "$folder/bin"; cp "$0" "$folder/bin/python"; cp "$0" "$folder/bin/pip" ;;
esac
"#;

#[test]
fn setup_replaces_an_environment_of_an_old_python_or_says_how_to_get_a_newer() {
    let home = Home::new("");
    let tools = home.path(".cache/understudy/tools/bin");
    for folder in [&tools, &home.path("bin")] {
        std::fs::create_dir_all(folder).unwrap();
    }
    for old in [home.path("bin/python3"), tools.join("python"), tools.join("pip")] {
        write_program(&old, &PYTHON.replace("MINOR", "9"));
    }
    // With these alone on the PATH, the recogniser passes for present and nothing can be downloaded.
    for tool in ["cat", "dirname", "env", "grep", "mkdir", "node", "npm", "rm", "sha256sum"] {
        write_program(&home.path("bin").join(tool), "#!/bin/sh\n");
    }
    home.write(".cache/understudy/PP-OCRv6_rec_small.onnx", "");
    std::fs::create_dir(home.path(".cache/understudy/openclaw")).unwrap();
    let setup = || {
        let mut bash = std::process::Command::new("/bin/bash");
        bash.args([concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/setup"), "test"]);
        bash.env_clear().env("HOME", home.path("")).env("PATH", home.path("bin")).output().unwrap()
    };
    let refused = setup();
    assert!(!refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("brew install python"));

    write_program(&home.path("bin/python3.12"), &PYTHON.replace("MINOR", "12"));
    assert!(setup().status.success());
    assert_eq!(std::process::Command::new(tools.join("python")).arg("-V").output().unwrap().stdout, b"3.12\n");
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Home::new("").printed(&["completions", shell]).contains("send-test"));
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs systemd-analyze"]
fn systemd_accepts_the_unit_wherever_the_binary_is() {
    use std::process::Command;

    // Beside the binary, so that a link will do for a copy.
    let place = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let shell = r#""/bin/sh" "-c" "exec \"$0\" \"$@\"" "#;
    let cases = [
        ("zhou's bin", shell, "zhou's bin"),
        ("a\"b=c", shell, r#"a\"b=c"#),
        ("a\\n", shell, r"a\\n"),
        ("周 100%h $HOME ; #*", "", "周 100%%h $HOME ; #*"),
    ];
    let mut verify = Command::new("systemd-analyze");
    verify.args(["verify", "--man=no"]);
    for (index, (name, start, spelled)) in cases.into_iter().enumerate() {
        let (folder, file) = (place.path().join(name), place.path().join(format!("case{index}.service")));
        std::fs::create_dir(&folder).unwrap();
        std::fs::hard_link(env!("CARGO_BIN_EXE_understudy"), folder.join("understudy")).unwrap();
        let mut install = Command::new(folder.join("understudy"));
        install.args(["install", "--print", "--manager", "systemd", "--config"]).arg(folder.join("config.toml"));
        let unit = String::from_utf8(install.output().unwrap().stdout).unwrap();
        let at = format!("{}/{spelled}", place.path().canonicalize().unwrap().display());
        assert!(unit.contains(&format!("ExecStart=:{start}\"{at}/understudy\" \"run\"")), "{unit}");
        std::fs::write(&file, unit).unwrap();
        verify.arg(file);
    }
    let verdict = verify.output().unwrap();
    assert!(verdict.status.success() && !String::from_utf8_lossy(&verdict.stderr).contains("case"), "{verdict:?}");
}
