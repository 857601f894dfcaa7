//! `language = "zh"` at the terminal, and how `init` sets it.

use std::io::Write;
use std::process::Stdio;

use understudy::internal::config::Config;
use understudy::internal::domain::language::Language::{self, Chinese, English};

use crate::bridge::{bridged, says};
use crate::catalogue::is_chinese;
use crate::home::{BASE, COMMAND_AGENT, Home};

fn assert_chinese(text: &str) {
    assert!(!text.trim().is_empty() && text.lines().all(|line| line.is_empty() || is_chinese(line)), "{text}");
}

#[test]
fn a_language_may_be_written_as_a_locale() {
    let parse = |tag: &str| Config::parse(format!("language = '{tag}'{BASE}").as_bytes(), "/".as_ref());
    for tag in ["zh", "ZH", "zh-CN", "zh_Hans", "zh-Hans-CN", "zh_CN.UTF-8", "中文"] {
        assert_eq!(parse(tag).unwrap().language, Chinese, "{tag}");
    }
    assert_eq!(parse("en-GB").unwrap().language, English);
    for tag in ["fr", "zhx", ""] {
        assert!(format!("{:#}", parse(tag).unwrap_err()).contains("is not one of: en, zh"), "{tag}");
    }
}

#[test]
#[ignore = "needs python3"]
fn status_drafts_and_doctor_are_chinese_and_json_the_ledger_and_the_log_are_not() {
    let home = bridged(&format!("language = 'zh'\n{COMMAND_AGENT}"));
    home.configure("\"auto\"", "\"review\"");
    home.write("reply.txt", "他现在不在线");
    says(&home, 1, "周六有空吗");
    home.once();
    let [status, drafts, doctor] = ["status", "drafts", "doctor"].map(|command| home.printed(&[command]));
    [&status, &drafts, &doctor].into_iter().for_each(|text| assert_chinese(text));
    assert!(
        status.contains("\n模式：审核\n") && status.contains("对话 1，lin（files）：等你批准（审核模式）"),
        "{status}"
    );
    assert!(drafts.contains("1  lin（files）：审核模式\n  对方： 周六有空吗\n  草稿： 他现在不在线"), "{drafts}");
    assert!(doctor.contains("正常             配置：名单里有 1 项，审核模式\n"), "{doctor}");

    assert_eq!([&home.status()["turns"][0]["hold"], &home.steps("held")[0]["why"]], ["review mode"; 2]);
    assert_eq!(home.json(&["doctor"]).1[1]["detail"], "1 listed, in review mode");
    assert!(home.read("data/understudy.log").contains("review mode") && home.read("data/understudy.log").is_ascii());
}

#[test]
#[ignore = "needs python3"]
fn check_draft_is_chinese_and_its_json_is_not() {
    let home = bridged(&format!("language = 'zh'\n{COMMAND_AGENT}"));
    let command = ["check-draft", "lin", "老周明天转你500块"];
    let text = home.printed(&command);
    assert!(text.starts_with("格式：通过\n") && text.contains("\n承诺：等你批准（"), "{text}");
    assert!(!text.contains(|letter: char| letter.is_ascii_alphabetic()), "{text}");
    assert!(serde_json::json!(home.json(&command).1).to_string().is_ascii());
}

#[test]
fn a_broken_config_is_explained_in_its_own_language() {
    let home = Home::new(&format!("language = \"zh-CN\"{}", BASE.replace("mode", "mood")));
    let fault = "第 2 行：不认识的键 `mood`；这里最接近的是 `mode`";
    assert!(home.printed(&["doctor"]).contains(fault) && home.complaint(&["status"]).contains(fault));
    assert!(home.complaint(&["--json", "status"]).contains("line 2: unknown key `mood`"));
}

/// The config that `init` wrote, and what it asked.
fn init(variables: &[(&str, &str)], arguments: &[&str], typed: &str) -> (Config, String) {
    let home = Home::new("");
    std::fs::remove_file(home.path("config.toml")).unwrap();
    let mut command = home.command(&[&["init"], arguments].concat());
    for name in ["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"] {
        command.env_remove(name);
    }
    let mut running = command
        .envs(variables.iter().copied())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    running.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let output = running.wait_with_output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (Config::load(&home.path("config.toml")).expect(&said), said)
}

#[test]
#[ignore = "needs the recogniser"]
fn init_takes_the_systems_language_and_puts_its_lines_first() {
    type Case<'a> = (&'a [(&'a str, &'a str)], &'a [&'a str], Language);
    let cases: [Case; 6] = [
        (&[("LANG", "zh_CN.UTF-8")], &[], Chinese),
        (&[("LANG", "en_US.UTF-8"), ("LC_MESSAGES", "zh_TW"), ("LC_ALL", "")], &[], Chinese),
        (&[("LANG", "zh_CN.UTF-8"), ("LC_ALL", "en_GB")], &[], English),
        (&[("LANG", "fr_FR.UTF-8")], &[], English),
        (&[("LANG", "en_US.UTF-8")], &["--language", "zh-Hans"], Chinese),
        (&[("LANG", "zh_CN.UTF-8")], &["--language", "en"], English),
    ];
    for (variables, arguments, language) in cases {
        let (config, said) = init(variables, arguments, "");
        let lines = [config.questions.holding_line, config.questions.distress_line];
        let first_are_chinese = lines.map(|lines| (lines.len(), !lines[0].is_ascii()));
        assert_eq!((config.language, first_are_chinese), (language, [(2, language == Chinese); 2]), "{variables:?}");
        if language == Chinese {
            assert_chinese(&said)
        } else {
            assert!(said.contains("What do your friends call you?"))
        }
    }
}

#[test]
#[ignore = "needs the recogniser"]
fn init_offers_file_transfer_to_an_owner_with_no_handle() {
    for (typed, offered, taken) in [
        ("老周\n\nme@example.com\nn\ny\n", false, false),
        ("老周\n\n\nn\n\n", true, false),
        ("老周\n\n\nn\n是\n", true, true),
    ] {
        let (config, said) = init(&[("LANG", "en_US")], &[], typed);
        let is_set = config.alerts.routes().iter().any(|route| route.word() == "wechat");
        assert_eq!((said.contains("Take alerts there?"), is_set), (offered, taken), "{said}");
    }
}
