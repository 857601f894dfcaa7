//! Every sentence that can reach the owner exists in Chinese. Those in `say!` do by construction; the rest are found here.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use understudy::internal::domain::language::Language;
use understudy::internal::wording::catalogue::translate;
use understudy::internal::wording::openclaw::{Exposure, refusal};

/// Where such sentences arise, under `src`.
const SOURCES: &str = "agent alert channel config daemon desktop engine executor knowledge media outside system vision wording \
    cli/doctor.rs cli/drafts.rs cli/init.rs cli/link cli/model.rs cli/report.rs cli/status.rs control/client.rs \
    store/lock.rs store/opening.rs domain/exchange.rs domain/follow_up.rs domain/gates domain/knowledge domain/limits.rs domain/names.rs \
    domain/turn domain/words.rs domain/daily.rs domain/duty.rs";
/// What these hold is for a model, for another program, or for a group in its own language.
const NOT_FOR_THE_OWNER: &str = "agent/schema.rs channel/imessage/database.rs channel/imessage/tapback.rs \
    system/awake.rs wording/tasks.rs";
/// The beginnings of strings that nobody reads, that other programs say, or that are only parts of a sentence.
const NO_SENTENCES: &[&str] = &[
    // Scripts and paths
    "chat id (item",
    "participant (item",
    "on run argv",
    "end run",
    "tell application",
    "display notification",
    "trap ''",
    "Library/",
    "~/Library/",
    "# imessage",
    "imessage = ",
    "# wechat",
    "\\n# folder",
    "wechat = true",
    // Looked for in what other programs say
    "data_inspection_failed,",
    "exceed_context_size_error,",
    "insufficient_quota,",
    "invalid_api_key,",
    "model_not_found,",
    "image input is not",
    "rate limit,",
    "response_format,",
    "request too large",
    "Gateway not reachable",
    "valid but unset",
    "Unknown agent id",
    "provider rejected the request",
    "authentication failed",
    "returned a billing error",
    "a string, expected",
    "unknown field ",
    "conflicted copy",
    "too big",
    "chat not found",
    "business connection not found",
    // Lists of words, and front matter
    "删除 刪除",
    "Mark as unread",
    "everyone|",
    "nobody|",
    "close|",
    "except|",
    "(?:only )",
    "---\\nfor",
    // Said to a model
    "This is a test. Answer",
    "A friend.",
    "the owner says: ",
    "the owner wants it written",
    "understudy alert test",
    "Hello, are you there?",
    "Nothing has been said",
    // Parts, whose wholes the last test has
    "cannot {}: {}",
    "understudy may not {}:",
    "{} by {}",
    "a frame shows {} chats{}",
    "the main window is {}{}",
    ", under its heading",
    "{} mode",
    "{} was read among the results{}",
    " (`understudy init`",
    ", with a send attempted,",
    ", whose disk is full",
    "keeps its tools",
    "has no tools",
    "OpenClaw's agent `{}` {}",
    "in openclaw.json",
    "run `openclaw agents add",
    "{}to a trial message",
    "{} listed, in",
    // Only a broken build could say it.
    "the example has no",
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}

fn files(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => {
            assert!(path.exists(), "{} is missing", path.display());
            path.extension().filter(|end| *end == "rs").map(|_| path.to_owned()).into_iter().collect()
        }
    }
}

/// The strings with words in them, outside tests, logs, patterns, SQL and `say!`. Each value is `{}`.
fn sentences(source: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        [
            r##"(?s)//[^\n]*|\br#".*?"#|\br"[^"]*"|'(?:\\.|[^'\\])'|"((?:\\.|[^"\\])*)""##,
            r"(?:say!\(\s*[\w.()*:]+,\s*|tracing::\w+!\([^;]*|\.expect\(|reason = |pattern\(\s*)\z",
            r"\\\n\s*",
            r"\{[^{} ]*\}",
            r"[A-Za-z]{2}.* | .*[A-Za-z]{2}",
            r"\b(?:SELECT|PRAGMA|WHERE|VACUUM|BEGIN)\b|\p{Han}{2}.*[，。：；]|^\P{Latin}*\p{Han}|^\w+ \p{Han}+$",
        ]
        .map(pattern)
    });
    let [token, is_not_told, broken_line, value, has_words, is_other] = &*PATTERNS;
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let (mut found, mut in_say) = (Vec::new(), false);
    for string in token.captures_iter(source).filter_map(|token| token.get(1)) {
        let before =
            source.get(source.floor_char_boundary(string.start().saturating_sub(200))..string.start() - 1).unwrap();
        let skipped = is_not_told.find(before);
        let is_its_chinese =
            std::mem::replace(&mut in_say, skipped.is_some_and(|call| call.as_str().starts_with("say!")));
        let text = broken_line.replace_all(string.as_str(), "").replace("\\\"", "\"");
        let text = value.replace_all(&text, "{}");
        if skipped.is_none() && !is_its_chinese && has_words.is_match(&text) && !is_other.is_match(&text) {
            found.push(text.into_owned());
        }
    }
    found
}

/// Whether it is Chinese, with no English outside what is to be typed.
pub fn is_chinese(text: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [r#"`[^`]*`|"[^"]*"|understudy [a-z]+(?: suggest)?"#, r"[A-Za-z]{2} [a-z]+\b", r"\p{Han}"].map(pattern)
    });
    let [typed, english, chinese] = &*PATTERNS;
    chinese.is_match(text) && !english.is_match(&typed.replace_all(text, "_"))
}

fn has_chinese(sentence: &str) -> bool {
    // The desktop names what it was doing, to follow "cannot".
    [sentence.to_owned(), format!("cannot {sentence}")]
        .iter()
        .any(|text| is_chinese(&translate(Language::Chinese, text)))
}

#[test]
fn every_sentence_in_the_source_has_its_chinese() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut missing, mut count) = (Vec::new(), 0);
    for file in SOURCES.split_whitespace().flat_map(|place| files(&source.join(place))) {
        if file.ends_with("tests.rs") || NOT_FOR_THE_OWNER.split_whitespace().any(|name| file.ends_with(name)) {
            continue;
        }
        for sentence in sentences(&std::fs::read_to_string(&file).unwrap()) {
            // The gates' other strings are patterns, and the names of word lists.
            let is_a_pattern = file.starts_with(source.join("domain/gates"))
                && !["it ", "its "].iter().any(|start| sentence.starts_with(start));
            if !is_a_pattern && !NO_SENTENCES.iter().any(|start| sentence.starts_with(start)) {
                count += 1;
                missing.extend((!has_chinese(&sentence)).then(|| format!("{}: {sentence}", file.display())));
            }
        }
    }
    assert!(missing.is_empty(), "src/wording/catalogue lacks:\n{}", missing.join("\n"));
    assert!(count > 400, "only {count} sentences were found");
}

#[test]
fn a_new_sentence_is_found_missing() {
    let source = r#"
        // "a comment of words"
        let said = say!(language, "both exist", "两种都有 `understudy doctor`");
        tracing::warn!(turn, "only in the log");
        Health::failing(format!("the {name} is on fire; \
            try again"));
        Health::failing("cannot read the mind of {who}");
        Stop::disturbed("the window moved")"#;
    let found: Vec<_> = sentences(source).into_iter().map(|sentence| (has_chinese(&sentence), sentence)).collect();
    let expected =
        [(false, "the {} is on fire; try again"), (false, "cannot read the mind of {}"), (true, "the window moved")];
    assert_eq!(found, expected.map(|(known, sentence)| (known, sentence.to_owned())));
}

#[test]
fn each_line_of_the_catalogue_keeps_its_values_and_is_the_one_that_is_used() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/wording/catalogue")).unwrap() {
        let file = Some(file.unwrap().path()).filter(|file| file.extension().is_some_and(|end| end == "txt"));
        let text = file.map(|file| std::fs::read_to_string(file).unwrap()).unwrap_or_default();
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
            let (english, chinese) = line.split_once(" ⇒ ").expect(line);
            let (mut english, mut chinese) = (english.to_owned(), chinese.to_owned());
            for number in 1..=english.matches("{}").count() {
                let (place, value) = (format!("{{{number}}}"), format!("V{number}"));
                assert!(chinese.contains(&place), "{line}");
                (english, chinese) = (english.replacen("{}", &value, 1), chinese.replace(&place, &value));
            }
            assert_eq!(translate(Language::Chinese, &english), chinese);
        }
    }
}

#[test]
fn sentences_that_are_put_together_are_translated_whole_and_others_words_are_left() {
    for (english, chinese) in [
        (
            "privacy: it holds a key or password; structure: it is too long; be brief",
            "隐私：含有密钥或密码；格式：太长了，应当简短些",
        ),
        (
            "search: the server answered 503; local: cannot start `off`: No such file",
            "search：服务器返回 503；local：无法启动 `off`：No such file",
        ),
        (
            "chats cannot be read: cannot capture the window: BadMatch; code 8",
            "无法读取聊天：无法截取窗口：BadMatch; code 8",
        ),
        ("a frame shows 7 chats", "画面里有 7 个聊天"),
        ("the chat is ambiguous", "这个聊天有重名"),
        (
            "the main window is 900 by 600; it is wholly covered and stops painting, so it is raised for each look",
            "主窗口大小为 900 × 600；它被完全遮住后不再刷新，每次查看都要调到前面",
        ),
        (
            "understudy may not click and type: allow it in System Settings > Privacy & Security > Accessibility",
            "understudy 无权点击和输入：请在 系统设置 > 隐私与安全性 > 辅助功能 中允许",
        ),
        ("2 listed, in review mode", "名单里有 2 项，审核模式"),
        ("to a trial message: reply 在的", "对测试消息的回复：在的"),
        ("", ""),
    ] {
        assert_eq!([translate(Language::Chinese, english), translate(Language::English, english)], [chinese, english]);
    }
    let (model, key) = ("a/b".to_owned(), "plugins.x".to_owned());
    use Exposure::*;
    for exposure in [Unknown, NoAgent, Tools, Skills, Context, Runtime { model }, Plugin { key, value: "false" }] {
        for agent in ["main", "mine"] {
            let chinese = translate(Language::Chinese, &refusal(agent, &exposure));
            assert!(is_chinese(&chinese), "{chinese}");
        }
    }
}
