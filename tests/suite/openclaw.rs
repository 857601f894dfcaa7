//! What reaches OpenClaw and what is taken from it, against a stand-in and against the real program.

use std::sync::Arc;

use serde_json::{Value, json};
use understudy::internal::agent::{self, Agent};
use understudy::internal::config::Config;
use understudy::internal::domain::answer::{Action, Answer, Failure};
use understudy::internal::system::process::Program;
use understudy::internal::system::runtime;

use crate::agents::request_about;
use crate::bridge::{bridged, outbox, says};
use crate::home::{BASE, Home, lines_of, until, write_program};
use crate::server::{http, serve};

const WORDS: &str = "老周最近忙什么？";
const REPLY: &str = "我问问他。";
const LINES: &str = r#"agents.entries.understudy: tools: { deny: ["*"] }, skills: [], contextInjection: "never""#;
const TABLE: &str = "[agents.default]\nkind = 'openclaw'\ncommand = ['python3', 'openclaw.py']\n";

fn confined() -> Value {
    json!({"tools": {"deny": ["*"]}, "skills": [], "contextInjection": "never"})
}

fn gateway_config() -> Value {
    let agents = json!({"defaults": {"model": "mock/m"}, "entries": {"main": {}, "understudy": confined()}});
    json!({"valid": true, "config": {"agents": agents}, "configRevisionHash": "1", "appliedConfigHash": "1"})
}

fn run() -> Value {
    let prompt = json!({
        "injectedWorkspaceFiles": [], "skills": {"entries": []}, "tools": {"entries": []},
        "currentTurn": {"runtimeContextChars": 0, "modelOnlyPromptChars": 0},
    });
    json!({"status": "ok", "result": {"payloads": [{"text": REPLY, "mediaUrl": null}], "meta": {
        "agentMeta": {"provider": "mock", "model": "m", "agentHarnessId": "openclaw", "assistantTurns": 1},
        "systemPromptReport": prompt, "aborted": false, "finalAssistantVisibleText": REPLY,
        "stopReason": "stop", "completion": {"stopReason": "stop", "finishReason": "stop"},
    }}})
}

/// `path` is keys with dots between them.
fn with(mut whole: Value, path: &str, part: Value) -> Value {
    *path.split('.').fold(&mut whole, |value, key| &mut value[key]) = part;
    whole
}

fn failed(kind: &str, message: &str) -> Value {
    json!({"ok": false, "error": {"type": kind, "message": message}})
}

struct StandIn(Home);

impl StandIn {
    fn new(agents: &str) -> Self {
        let claw = Self(bridged(agents));
        claw.0.write("openclaw.py", include_str!("openclaw.py"));
        claw.prints("config.get", gateway_config()).prints("trial", run()).prints("run", run());
        claw
    }

    fn prints(&self, call: &str, printed: Value) -> &Self {
        self.0.write(&format!("{call}.json"), printed.to_string());
        self
    }

    fn agent(&self) -> Arc<dyn Agent> {
        agent::build(&Config::load(&self.0.path("config.toml")).unwrap().agents["default"]).unwrap()
    }

    /// The calls since this was last asked.
    fn calls(&self) -> Vec<Value> {
        let calls = lines_of(&self.0.path("calls.jsonl"));
        self.0.write("calls.jsonl", "");
        calls
    }

    fn names(&self) -> String {
        self.calls().iter().map(|call| call["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }
}

fn ask(agent: &dyn Agent) -> Result<Answer, Failure> {
    runtime::wait(agent.draft(&request_about(WORDS)))
}

fn refusal(agent: &dyn Agent) -> String {
    match ask(agent) {
        Err(Failure::Refused(why)) => why,
        other => panic!("{other:?}"),
    }
}

fn doctor(home: &Home) -> String {
    home.json(&["doctor"]).1.iter().map(Value::to_string).collect()
}

#[test]
fn nothing_is_run_unless_the_config_confines_the_agent() {
    let claw = StandIn::new(TABLE);
    let entry = |key: &str, value| with(gateway_config(), &format!("config.agents.entries.understudy.{key}"), value);
    let plugins = |plugins| with(gateway_config(), "config.plugins", plugins);
    for (config, mend) in [
        (with(gateway_config(), "config.agents.entries", json!({"main": {}})), "openclaw agents add understudy"),
        (entry("tools", json!({"deny": ["exec"]})), LINES),
        (entry("tools", json!({"allow": []})), LINES),
        (entry("skills", Value::Null), LINES),
        (entry("skills", json!(["github"])), LINES),
        (entry("contextInjection", json!("continuation-skip")), LINES),
        (entry("runtime", json!({"type": "acp"})), "delete any `runtime`"),
        (plugins(json!({"slots": {"contextEngine": "lossless"}})), "set plugins.slots.contextEngine legacy"),
        (
            plugins(json!({"entries": {"recall": {"hooks": {"allowConversationAccess": true}}}})),
            "set plugins.entries.recall.hooks.allowPromptInjection false",
        ),
        (failed("cli_error", "unknown command"), LINES),
        (run(), LINES),
    ] {
        let why = refusal(&*claw.prints("config.get", config).agent());
        assert!(why.contains(mend), "{why}");
        assert_eq!(claw.names(), "config.get");
    }
}

#[test]
fn no_chat_goes_unless_a_trial_shows_that_the_model_gets_nothing() {
    let claw = StandIn::new(TABLE);
    for (path, value, mend) in [
        ("systemPromptReport.tools.entries", json!([{"name": "exec"}]), LINES),
        ("systemPromptReport.tools", json!({}), LINES),
        ("systemPromptReport.skills.entries", json!([{"name": "github"}]), LINES),
        ("systemPromptReport.injectedWorkspaceFiles", json!([{"name": "MEMORY.md"}]), LINES),
        ("systemPromptReport.currentTurn.modelOnlyPromptChars", json!(40), LINES),
        ("systemPromptReport", Value::Null, LINES),
        ("agentMeta.agentHarnessId", json!("codex"), r#"models: { "mock/m": { agentRuntime: { id: "openclaw" } } }"#),
    ] {
        let why = refusal(&*claw.prints("trial", with(run(), &format!("result.meta.{path}"), value)).agent());
        assert!(why.contains(mend), "{why}");
        assert_eq!(claw.names(), "config.get trial");
    }
}

#[test]
fn every_draft_notices_a_change_in_openclaw() {
    let claw = StandIn::new(TABLE);
    let agent = claw.agent();
    for calls in ["config.get trial run", "config.get run"] {
        assert_eq!((ask(&*agent).unwrap().text.as_str(), claw.names().as_str()), (REPLY, calls));
    }
    let saved = with(gateway_config(), "configRevisionHash", json!("2"));
    claw.prints("config.get", saved.clone());
    assert!(matches!(ask(&*agent), Err(Failure::Outage { why, .. }) if why.contains("openclaw gateway restart")));
    assert_eq!(claw.names(), "config.get");
    claw.prints("config.get", with(saved, "appliedConfigHash", json!("2")));
    assert_eq!((ask(&*agent).unwrap().text.as_str(), claw.names().as_str()), (REPLY, "config.get trial run"));

    let with_tools = with(run(), "result.meta.systemPromptReport.tools.entries", json!([{"name": "exec"}]));
    claw.prints("run", with_tools.clone()).prints("trial", with_tools);
    for calls in ["config.get run", "config.get trial"] {
        assert!(refusal(&*agent).contains(LINES));
        assert_eq!(claw.names(), calls);
    }
}

#[test]
fn a_chat_goes_in_a_file_to_a_new_session_of_the_agent_and_model_that_were_tried() {
    let options =
        "'openclaw.py', 'agent', '--profile=work', '--agent', 'Chat', '--thinking', 'low']\ntimeout = '30500ms'";
    let claw = StandIn::new(&TABLE.replace("'openclaw.py']", options));
    let agents = json!({"defaults": {"model": {"fallbacks": ["claude-cli/x"]}}, "entries": {"chat": confined()}});
    let agent = claw.prints("config.get", with(gateway_config(), "config.agents", agents)).agent();
    assert!(ask(&*agent).is_ok() && ask(&*agent).is_ok());
    let calls = claw.calls();
    let [config, _, first, _, second] = [0, 1, 2, 3, 4].map(|index| calls[index]["arguments"].as_str().unwrap());
    assert_eq!(config, "--profile work gateway call config.get --json --timeout 30500");
    assert!(first.starts_with("--profile work agent --json --session-key understudy-6c696e-"), "{first}");
    assert!(first.ends_with(" --agent chat --timeout 31 --model mock/m --thinking low"), "{first}");
    assert_ne!(first.split(' ').nth(5), second.split(' ').nth(5));
    assert!(calls[2]["message"].as_str().unwrap().contains(WORDS) && !calls[1].to_string().contains("老周"));
}

#[test]
fn without_a_gateway_the_saved_config_is_read_and_each_draft_has_a_trial() {
    let claw = StandIn::new(&TABLE.replace(".py'", ".py', 'agent', '--local'"));
    claw.prints("agents", gateway_config()["config"]["agents"].take()).prints("run", run()["result"].take());
    let agent = claw.prints("plugins", failed("cli_error", "Config path is valid but unset: plugins.")).agent();
    for _ in 0..2 {
        assert_eq!((ask(&*agent).unwrap().text.as_str(), claw.names().as_str()), (REPLY, "agents plugins trial run"));
    }
}

#[test]
fn only_the_models_finished_answer_is_taken() {
    let claw = StandIn::new(&format!("{TABLE}agent = 'main'\nallow_tools = true"));
    let answer = |printed| ask(&*claw.prints("run", printed).agent());
    let payloads = |payloads| with(run(), "result.payloads", payloads);
    let warning = json!({"text": "⚠️ Reply truncated at the model's output token limit."});
    let cut = payloads(json!([{"text": "我问问他，不过"}, warning]));
    for printed in [run(), run()["result"].take(), payloads(json!([{"text": "Compacted."}, {"text": REPLY}]))] {
        assert_eq!(answer(printed).unwrap().text, REPLY);
    }
    let silent = with(with(run(), "status", json!("error")), "result.meta.finalAssistantRawText", json!("NO_REPLY"));
    assert_eq!(answer(silent).unwrap().action, Action::Skip);
    for printed in [
        with(run(), "result.meta.stopReason", json!("length")),
        with(run(), "result.meta.stopReason", json!("toolUse")),
        with(run(), "result.meta.completion.finishReason", json!("something new")),
        with(cut.clone(), "result.meta.stopReason", json!("length")),
        with(cut, "result.meta", Value::Null),
        payloads(json!([{"text": "给你看看", "mediaUrl": "/Users/zhou/a.png"}])),
        payloads(json!([{"text": "他在医院", "isReasoning": true}])),
        json!({}),
    ] {
        assert!(matches!(answer(printed.clone()), Err(Failure::Unusable(_))), "{printed}");
    }
    for printed in [
        failed("cli_error", "LLM request timed out."),
        json!({"status": "in_flight"}),
        with(run(), "status", json!("timeout")),
        with(run(), "result.meta.aborted", json!(true)),
        payloads(json!([{"text": REPLY, "isError": true}])),
    ] {
        assert!(matches!(answer(printed.clone()), Err(Failure::Outage { .. })), "{printed}");
    }
    for (message, cause) in [
        ("LLM request failed: provider rejected the request schema or tool payload.", "refuses the request"),
        ("⚠️ mock/m request failed (authentication failed, HTTP 401).", "key"),
        ("⚠️ mock (m) returned a billing error — your API key has run out of credits", "no credit"),
        ("Unknown agent id \"main\".", "openclaw agents list"),
    ] {
        assert!(refusal(&*claw.prints("run", failed("cli_error", message)).agent()).contains(cause), "{message}");
    }
    for call in claw.calls() {
        let arguments = call["arguments"].as_str().unwrap();
        assert!(arguments.contains(" understudy-6c696e-") && arguments.ends_with(" --agent main --timeout 60"));
    }
}

#[test]
fn tools_need_a_named_agent_and_no_option_leads_elsewhere() {
    for (keys, cause) in [
        ("allow_tools = true", "agent = \"NAME\""),
        ("allow_tools = true\nagent = ''", "must be an id"),
        ("agent = '助手'", "must be an id"),
        ("agent = 'a'\ncommand = ['openclaw', 'agent', '--agent=main']", "differ"),
        ("command = ['openclaw', 'agent', '--session-id', '7']", "delete `--session-id`"),
        ("command = ['openclaw', 'agent', '--agent']", "needs a value"),
    ] {
        let config = format!("{BASE}[agents.default]\nkind = 'openclaw'\n{keys}");
        let error = format!("{:#}", Config::parse(config.as_bytes(), "/".as_ref()).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_refused_turn_goes_to_the_fallback_or_the_owner_and_doctor_says_why() {
    let fallback = "fallback = 'plain'\n[agents.plain]\nkind = 'rules'\nrules = [{ reply = '我转告他。' }]";
    for (rest, sent) in [("", vec![]), (fallback, vec!["我转告他。"])] {
        let claw = StandIn::new(&format!("{TABLE}agent = 'main'\n{rest}"));
        let home = &claw.0;
        home.once();
        says(home, 1, WORDS);
        home.once();
        assert_eq!((outbox(home), claw.names()), (sent.iter().map(ToString::to_string).collect(), "config.get".into()));
        let lines = LINES.replace('"', "\\\"");
        assert!(home.steps("agent-failed")[0]["why"].as_str().unwrap().contains(LINES));
        assert!(!sent.is_empty() || home.status()["alerts"].to_string().contains(&lines));
        assert!(doctor(home).contains(&lines));
    }
    let claw = StandIn::new(TABLE);
    assert!(doctor(&claw.0).contains("`understudy` has no tools, skills or injected context"));
    claw.prints("config.get", failed("gateway_transport_error", "Gateway not reachable"));
    assert!(doctor(&claw.0).contains("Gateway is not running"));
}

#[test]
#[ignore = "needs openclaw"]
fn the_real_openclaw_gets_a_chat_only_while_its_agent_has_nothing() {
    let chunk = |delta, finish| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]});
    let (text, end) = (chunk(json!({"content": REPLY}), Value::Null), chunk(json!({}), json!("stop")));
    let stream = format!("data: {text}\n\ndata: {end}\n\ndata: [DONE]\n\n");
    let model = serve(vec![http("200 OK\r\ncontent-type: text/event-stream", stream); 4]);
    let received = || model.requests.lock().unwrap().iter().map(|(_, body)| body.clone()).collect::<Vec<_>>();

    let home = bridged("[agents.default]\nkind = 'openclaw'\ncommand = './openclaw'\ntimeout = '2m'");
    let modules = std::env::home_dir().unwrap().join(".cache/understudy/openclaw/node_modules");
    let script = format!(
        "#!/bin/sh\nexec env -i HOME=\"$PWD\" TMPDIR=\"$PWD\" OPENCLAW_STATE_DIR=\"$PWD/state\" \
         PATH=\"{0}/node/bin:/usr/bin:/bin\" node \"{0}/openclaw/openclaw.mjs\" \"$@\"\n",
        modules.display()
    );
    write_program(&home.path("openclaw"), &script);
    for folder in ["state", "workspace"] {
        std::fs::create_dir(home.path(folder)).unwrap();
    }
    for file in ["MEMORY.md", "USER.md", "AGENTS.md"] {
        home.write(&format!("workspace/{file}"), "他在医院");
    }
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let provider = json!({"baseUrl": model.url, "apiKey": "none", "api": "openai-completions", "models": [{"id": "m", "name": "m"}]});
    // Nothing in it reaches past the model server.
    let configure = |entry: Value| {
        let config = json!({
            "gateway": {"mode": "local", "port": port, "bind": "loopback", "auth": {"mode": "token", "token": "test"}, "controlUi": {"enabled": false}},
            "update": {"checkOnStart": false}, "discovery": {"mdns": {"mode": "off"}}, "plugins": {"enabled": false},
            "logging": {"file": home.path("state/log")},
            "models": {"catalogRefresh": {"enabled": false}, "providers": {"mock": provider}},
            "agents": {
                "ownership": "explicit",
                "defaults": {"model": {"primary": "mock/m", "fallbacks": ["mock/other"]}, "heartbeat": {"every": "0m"}},
                "entries": {"main": {}, "understudy": with(entry, "workspace", json!(home.path("workspace")))},
            },
        });
        home.write("state/openclaw.json", config.to_string());
    };
    configure(confined());
    assert!(doctor(&home).contains("Gateway is not running"));

    let gateway = ["/bin/sh", "-c", "exec ./openclaw gateway run > gateway.log 2>&1"].map(String::from);
    let _gateway = Program::configured(&gateway, &home.path("")).start().unwrap();
    until("the Gateway", || home.read("gateway.log").contains("http server listening"));
    let _daemon = home.daemon();
    says(&home, 1, WORDS);
    until("the reply", || !outbox(&home).is_empty());
    let requests = received();
    assert_eq!(outbox(&home), [REPLY]);
    assert_eq!(requests.iter().map(|body| body.to_string().contains(WORDS)).collect::<Vec<_>>(), [false, true]);
    for body in &requests {
        let text = body.to_string();
        assert!(
            body["tools"].is_null() && !text.contains("他在医院") && !text.contains("<available_skills>"),
            "{text}"
        );
    }

    configure(with(confined(), "tools", json!({})));
    says(&home, 2, "他周六在家吗？");
    until("the alert", || home.status()["alerts"].to_string().contains(&LINES.replace('"', "\\\"")));
    assert_eq!((received(), outbox(&home).len()), (requests, 1));
}
