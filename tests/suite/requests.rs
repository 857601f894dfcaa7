//! What a model's server is sent.

use serde_json::{Value, json};

use crate::agents::{ask, load};
use crate::answers::{model, story_with};
use crate::bridge::{bridged, offer, outbox, says};
use crate::home::Home;
use crate::server::{Server, completion, http, serve};
use crate::story::{LIN, REPLIES, Story};

fn replies(count: usize) -> Vec<String> {
    REPLIES[..count].iter().map(|text| completion(*text, "stop")).collect()
}

fn refusal(message: &str) -> String {
    http("400 Bad Request", json!({"error": {"message": message}}))
}

fn data(body: &Value) -> Value {
    body["messages"][1]["content"].as_str().unwrap().parse().unwrap()
}

fn exchange(story: &mut Story, text: &str) {
    story.says(LIN, text);
    story.go();
    story.skip(60);
}

fn with(server: &Server, keys: &str) -> String {
    model("openai", server).replace(" }", &format!(", {keys} }}"))
}

#[test]
fn a_schema_is_asked_for_and_streaming_is_not() {
    let message = http("200 OK", json!({"content": [{"type": "text", "text": "好"}], "stop_reason": "end_turn"}));
    let (home, server) = (Home::new(""), serve(vec![completion("好", "stop"), message]));
    for kind in ["openai", "anthropic"] {
        assert_eq!(ask(&home, &format!("kind = '{kind}'\nurl = '{}'\nmodel = 'm'", server.url)).unwrap().text, "好");
    }
    let [openai, anthropic] = &server.bodies()[..] else { panic!() };
    let schema = &openai["response_format"]["json_schema"]["schema"];
    assert_eq!(schema["properties"]["action"]["enum"], json!(["reply", "ask", "skip", "escalate"]));
    assert_eq!(anthropic["output_config"], json!({"format": {"type": "json_schema", "schema": schema}}));
    assert_eq!([&openai["stream"], &anthropic["stream"]], [false, false]);
}

#[test]
fn a_format_that_the_server_refuses_is_given_up() {
    let (schema, object) = (json!("json_schema"), json!("json_object"));
    for (refusals, formats) in [
        (vec![refusal("This response_format type is unavailable now")], vec![&schema, &object, &object]),
        (vec![refusal("unknown field response_format"); 2], vec![&schema, &object, &Value::Null, &Value::Null]),
        (vec![refusal("bad")], vec![&schema, &Value::Null, &Value::Null]),
        (vec![http("500 Oops", "")], vec![&schema, &Value::Null, &schema]),
    ] {
        let server = serve([refusals, replies(2)].concat());
        let mut story = story_with(&model("openai", &server));
        ["周六有空吗？", "那周日呢？"].into_iter().for_each(|text| exchange(&mut story, text));
        assert_eq!(story.recipients(), [LIN, LIN]);
        assert_eq!(server.bodies().iter().map(|body| &body["response_format"]["type"]).collect::<Vec<_>>(), formats);
    }
}

#[test]
fn a_field_that_the_server_asks_for_is_sent() {
    let refusals = vec![
        refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        refusal("parameter.enable_thinking must be set to false for non-streaming calls"),
    ];
    let server = serve([refusals, replies(1)].concat());
    let mut story = story_with(&with(&server, "max_tokens = 500"));
    exchange(&mut story, "周六有空吗？");
    let last = &server.bodies()[2];
    assert_eq!(story.recipients(), [LIN]);
    assert_eq!(
        json!([last["max_tokens"], last["max_completion_tokens"], last["enable_thinking"]]),
        json!([null, 500, false])
    );
}

#[test]
fn the_owner_can_name_fields_and_the_keys_header() {
    let (home, server) = (Home::new(""), serve(replies(2)));
    let path = "/openai/deployments/d/chat/completions?api-version=2024-10-21";
    let azure = format!("kind = 'openai'\nurl = '{}{path}'\nmodel = 'm'\napi_key_env = 'CARGO_PKG_NAME'\n", server.url);
    ask(&home, &azure).unwrap();
    let own =
        "api_key_header = 'x-key'\nmax_completion_tokens = 9\nextra_body = { enable_thinking = false, a.b = [1] }";
    ask(&home, &(azure.replace("/chat/completions", "/") + own)).unwrap();
    let [(usual, _), (named, body)] = &server.requests.lock().unwrap().clone()[..] else { panic!() };
    assert!([usual, named].iter().all(|head| head.starts_with(&format!("post {path} "))));
    assert!(
        usual.contains("\napi-key: understudy") && named.contains("x-key: understudy") && !named.contains("bearer")
    );
    assert_eq!(
        json!([body["max_completion_tokens"], body["enable_thinking"], body["a"]]),
        json!([9, false, {"b": [1]}])
    );
    for (key, cause) in
        [("extra_body.stream = true", "may not set `stream`"), ("api_key_header = 'a b'", "header's name")]
    {
        assert!(format!("{:#}", load(&home, &format!("{azure}{key}")).unwrap_err()).contains(cause));
    }
}

#[test]
fn a_server_on_this_machine_gets_numbers_only_if_the_owner_calls_it_local() {
    for (keys, shown) in [("timeout = '60s'", "[PHONE_1]"), ("local = true", "13900005678")] {
        let server = serve(replies(1));
        exchange(&mut story_with(&with(&server, keys)), "我换号了，新号 13900005678");
        let body = &server.bodies()[0];
        assert_eq!(data(body)["new_messages"][0]["text"], format!("我换号了，新号 {shown}"));
        assert_eq!(body.to_string().contains("13900005678"), shown == "13900005678");
    }
    let remote = "kind = 'openai'\nurl = 'https://example.com'\nmodel = 'm'\nallow_remote = true\nlocal = true";
    assert!(!load(&Home::new(""), remote).unwrap().agents["default"].is_local());
}

#[test]
fn a_prompt_file_takes_effect_when_it_is_saved() {
    let (home, server) = (Home::new(""), serve(replies(3)));
    home.write("prompt", "简短些");
    let mut story = story_with(&with(&server, &format!("prompt_file = {:?}", home.path("prompt"))));
    for (text, saved) in [("周六有空吗？", "热情些"), ("那周日呢？", ""), ("周一呢？", "")] {
        exchange(&mut story, text);
        home.write("prompt", saved);
    }
    let prompts: Vec<Value> = server.bodies().iter().map(|body| body["messages"][0]["content"].clone()).collect();
    assert_eq!(prompts, ["简短些", "热情些", "热情些"]);
}

fn characters(part: &Value) -> usize {
    part.to_string().chars().count()
}

#[test]
#[ignore = "needs python3"]
fn a_history_of_short_messages_ends_at_thirty() {
    let server = serve(replies(1));
    let home = bridged(&format!("agents.default = {}", model("openai", &server)));
    (0..300).for_each(|id| says(&home, id, "好的"));
    home.once();
    says(&home, 300, "周六有空吗？");
    assert_eq!((home.once(), outbox(&home)), (0, vec![REPLIES[0].to_owned()]));
    let request = data(&server.bodies()[0]);
    assert_eq!((request["history"].as_array().unwrap().len(), &request["recalled"]), (30, &json!([])));
}

#[test]
#[ignore = "needs python3"]
fn a_flood_is_cut_to_size_and_both_agent_and_owner_are_told() {
    let server = serve(replies(1));
    let home = bridged(&format!("agents.default = {}", model("openai", &server)));
    for id in 0..40 {
        offer(&home, json!({"id": id.to_string(), "chat": "lin", "text": format!("第{id}段？{}", "长".repeat(900))}));
    }
    home.once();
    let request = data(&server.bodies()[0]);
    let shown = request["new_messages"].as_array().unwrap();
    assert!(characters(&request) <= 24_000 && shown.last().unwrap()["text"].as_str().unwrap().starts_with("第39段"));
    assert_eq!(request["abridged"], json!({"omitted": 40 - shown.len(), "cut": shown.len()}));
    assert!(home.status().to_string().contains("saw only part") && outbox(&home) == [REPLIES[0]]);
}
