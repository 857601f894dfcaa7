//! From what a model's server says to what a friend receives, and what the owner is told.

use serde_json::{Value, json};
use understudy::internal::domain::prose::{Setting, flaw};
use understudy::internal::sim::stage::Eyes;

use crate::home::{lines_of, shared};
use crate::server::{Server, completion, http, serve};
use crate::story::{LIN, Story};

const RULES: &str = "{ kind = \"rules\", rules = [{ action = \"skip\" }] }";
const DRAFT: &str = r#"{"action":"reply","text":"他在医院"}"#;

pub fn model(kind: &str, server: &Server) -> String {
    format!("{{ kind = \"{kind}\", url = \"{}\", model = \"m\" }}", server.url)
}

/// A story whose default agent is the real one with these settings.
pub fn story_with(agent: &str) -> Story {
    let mut story = Story::new(Eyes::Perfect);
    story.configure(RULES, agent);
    story.agent = None;
    story.start()
}

/// Lin asks something, and an hour passes.
fn asked(agent: &str) -> Story {
    let mut story = story_with(agent);
    story.says(LIN, "老周在哪？");
    story.go();
    story.skip(3600);
    story
}

fn why_blocked(story: &Story) -> String {
    let rows = story.store().latest_ledger(100).unwrap();
    rows.iter().find(|row| row.step == "blocked").unwrap().detail.to_string()
}

/// Each response is given once, for a message of its own, and is followed by a good one.
fn assert_asked_again(kind: &str, responses: Vec<String>) {
    let good = |number: usize| match kind {
        "openai" => completion(format!("第{number}件"), "stop"),
        _ => http("200 OK", json!({"content": format!("第{number}件"), "stop_reason": "end_turn"})),
    };
    let script = responses.iter().enumerate().flat_map(|(number, bad)| [bad.clone(), good(number)]);
    let mut story = story_with(&model(kind, &serve(script.collect())));
    for (number, response) in responses.iter().enumerate() {
        story.says(LIN, &format!("第{number}个问题是什么？"));
        story.go();
        story.skip(120);
        assert_eq!(story.delivered().get(number..), Some(&[(LIN, format!("第{number}件"))][..]), "{response}");
    }
}

#[test]
fn only_the_answer_after_the_reasoning_counts() {
    for (content, fate, sent) in [
        (format!(r#"<mm:think>{DRAFT}不妥</mm:think>{{"action":"skip"}}"#), "skipped", vec![]),
        (format!(r#"[THINK]{DRAFT}不妥[/THINK]{{"action":"skip"}}"#), "skipped", vec![]),
        ("analysisKeep it vague.assistantfinal我问问他。".into(), "answered", vec![(LIN, "我问问他。".to_owned())]),
        (format!(r#"<ponder>{DRAFT}不妥</ponder>{{"action":"skip"}}"#), "agent-failed", vec![]),
    ] {
        let story = asked(&model("openai", &serve(vec![completion(content, "stop"); 3])));
        assert_eq!((story.fate(1), story.delivered()), (fate, sent));
    }
}

#[test]
fn an_answer_that_did_not_end_normally_is_not_sent() {
    const HALF: &str = "我问问他，不过";
    let choice = |choice: Value| http("200 OK", json!({"choices": [choice]}));
    let call = json!([{"function": {"name": "search"}}]);
    assert_asked_again(
        "openai",
        vec![
            choice(json!({"message": {"content": HALF}, "finish_reason": "error", "error": {"code": 502}})),
            completion(HALF, "network_error"),
            completion(HALF, "a-word-of-next-year"),
            choice(json!({"message": {"content": HALF}})),
            choice(json!({"message": {"content": HALF, "tool_calls": call}, "finish_reason": "stop"})),
        ],
    );
    let text = json!({"type": "text", "text": HALF});
    let message = |content: Value, stop: &str| http("200 OK", json!({"content": content, "stop_reason": stop}));
    assert_asked_again(
        "anthropic",
        vec![message(json!([text]), "pause_turn"), message(json!([text, {"type": "tool_use"}]), "end_turn")],
    );
    let story = asked(&model("anthropic", &serve(vec![message(json!([text]), "model_context_window_exceeded")])));
    assert_eq!((story.fate(1), story.delivered()), ("agent-failed", vec![]));
}

#[test]
fn machine_text_is_written_again() {
    let contents = [
        "没什么事 HEARTBEAT_OK",
        "[SILENT]",
        "[[reply_to_current]] 我问问他。",
        "我查一下<｜｜DSML｜｜tool_calls>",
        "给你看看\nMEDIA:/Users/zhou/a.png",
        "我问问他。[e~[",
        "⚠️ API rate limit reached. Please try again later.",
        r#"{"action":"reply","text":"收到。\\n\\n我问问他。"}"#,
    ];
    assert_asked_again("openai", contents.map(|content| completion(content, "stop")).into());
}

#[test]
fn plain_prose_is_sent_as_it_stands() {
    const TEXT: &str = "我问问他[微笑] ^_^ 菜单在 https://example.com/a_b?c=1，人均 ¥88……";
    assert_eq!(asked(&model("openai", &serve(vec![completion(TEXT, "stop")]))).delivered(), [(LIN, TEXT.to_owned())]);
}

#[test]
fn a_programs_and_an_outside_agents_text_must_be_prose_too() {
    let story = asked(r#"{ kind = "command", command = ["echo", '{"action": "reply", "text": "[SILENT]"}'] }"#);
    assert_eq!((story.fate(1), story.delivered()), ("gate", vec![]));
    let mut story = asked("{ kind = \"external\" }");
    for text in ["没什么事 HEARTBEAT_OK", "我问问他"] {
        story.tell(json!({"command": "load", "turn": 1})).unwrap();
        story.tell(json!({"command": "hand-in", "turn": 1, "answer": {"action": "reply", "text": text}})).unwrap();
        story.go();
    }
    assert_eq!(story.delivered(), [(LIN, "我问问他".to_owned())]);
}

#[test]
fn the_owners_own_words_need_not_be_prose() {
    let mut story = asked("{ kind = \"rules\", rules = [{ reply = \"[自动回复] 不在 | 勿等\" }] }");
    story.tell(json!({"command": "send", "person": "lin", "text": "服务器出错了，跑 make_all"})).unwrap();
    story.go();
    story.configure("mode = \"auto\"", "mode = \"review\"");
    story.configure("[自动回复] 不在 | 勿等", "稍等");
    story.says(LIN, "哪个目录？");
    story.go();
    story.tell(json!({"command": "edit", "turn": 3, "version": 0, "text": "在 /tmp/a_b"})).unwrap();
    story.go();
    let texts: Vec<String> = story.delivered().into_iter().map(|(_, text)| text).collect();
    assert_eq!(texts, ["[自动回复] 不在 | 勿等", "服务器出错了，跑 make_all", "在 /tmp/a_b"]);
}

#[test]
fn a_refusal_blocks_the_turn_at_once_and_the_owner_hears_why() {
    for (status, error, cause) in [
        ("400 Bad Request", json!({"code": "data_inspection_failed", "message": "老周在哪"}), "content filter"),
        (
            "400 Bad Request",
            json!({"message": "Content Exists Risk", "type": "invalid_request_error"}),
            "content filter",
        ),
        ("400 Bad Request", json!({"type": "exceed_context_size_error"}), "too long"),
        ("429 Too Many Requests", json!({"code": "insufficient_quota"}), "out of credit"),
        ("401 Unauthorized", json!({}), "check the key"),
        ("200 OK", json!({"code": 402}), "out of credit"),
    ] {
        let server = serve(vec![http(status, json!({"error": error})); 3]);
        let story = asked(&model("openai", &server));
        assert_eq!((story.fate(1), server.bodies().len(), story.delivered()), ("agent-failed", 1, vec![]), "{error}");
        let alerts = story.store().latest_alerts(9).unwrap();
        for told in [why_blocked(&story), json!(alerts[0].cause).to_string()] {
            assert!(told.contains(cause) && !told.contains("老周") && !told.contains("`url`"), "{told}");
        }
    }
}

#[test]
fn after_a_refusal_the_fallback_is_asked_and_the_refuser_only_when_the_owner_says() {
    let refusal = || http("400 Bad Request", json!({"error": {"code": "content_filter"}}));
    let first = serve(vec![refusal(), refusal(), completion("他在开会", "stop")]);
    let spare = serve(vec![completion("[SILENT]", "stop"), completion("我问问他", "stop"), http("503 Busy", "")]);
    let with_fallback = model("openai", &first).replace(" }", ", fallback = \"spare\" }");
    let mut story = asked(&format!("{with_fallback}\nagents.spare = {}", model("openai", &spare)));
    assert_eq!((story.delivered(), first.bodies().len()), (vec![(LIN, "我问问他".to_owned())], 1));
    story.says(LIN, "他几点回？");
    story.go();
    assert_eq!(story.fate(2), "agent-failed");
    story.tell(json!({"command": "resolve", "turn": 2, "resolution": "retry"})).unwrap();
    story.go();
    assert_eq!(story.delivered()[1], (LIN, "他在开会".to_owned()));
}

#[test]
fn a_turn_that_waits_for_an_outside_agent_goes_to_the_one_that_replaces_it() {
    let program = r#"kind = "command", command = ["echo", '{"action": "reply", "text": "我问问他"}']"#;
    let with_fallback = format!("{program}, fallback = \"spare\" }}\nagents.spare = {{ kind = \"external\"");
    for replacement in [program, &with_fallback] {
        let mut story = asked("{ kind = \"external\" }");
        assert_eq!(story.fate(1), "external-draft");
        story.configure("kind = \"external\"", replacement);
        story.go();
        assert_eq!(story.delivered(), [(LIN, "我问问他".to_owned())]);
    }
}

#[test]
fn a_turn_that_fell_back_to_an_outside_agent_stays_with_it() {
    let server = serve(vec![http("503 Busy", ""), completion("我问问他", "stop")]);
    let first = model("openai", &server).replace(" }", ", fallback = \"spare\" }");
    let story = asked(&format!("{first}\nagents.spare = {{ kind = \"external\" }}"));
    assert_eq!((story.fate(1), server.bodies().len()), ("external-draft", 1));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_ordinary_chat_is_prose() {
    let lines = |name: &str| lines_of(&shared(&format!("data/{name}.jsonl")));
    let english = lines("recall/locomo").into_iter().flat_map(|chat| chat["messages"].as_array().unwrap().clone());
    for (name, messages) in [
        ("cped", lines("distress/cped-ordinary")),
        ("psysuicide", lines("distress/psysuicide-valid")),
        ("locomo", english.collect()),
    ] {
        // People stop at a comma and go on in the next bubble. An agent has only one.
        let texts =
            messages.iter().map(|message| message["text"].as_str().unwrap().trim_end_matches(['，', '、', ',', ' ']));
        let stopped: Vec<_> = texts.filter_map(|text| Some((flaw(text, Setting::default())?, text))).collect();
        println!("{name}: {} of {} are stopped", stopped.len(), messages.len());
        assert!(stopped.len() * 500 <= messages.len(), "{name}: {stopped:?}");
    }
}
