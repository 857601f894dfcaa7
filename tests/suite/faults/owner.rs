//! A wider run: every mode, the owner's commands, a workflow, and an agent that does more than reply.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};
use understudy::internal::domain::answer::Answer;
use understudy::internal::domain::context::Context;
use understudy::internal::domain::message::Kind;
use understudy::internal::engine::Event;
use understudy::internal::sim::client::Bubble;
use understudy::internal::system::clock::Clock;
use understudy::internal::views::status::Status;

use super::cast::{self, GROUP};
use super::run::Run;

const PEOPLE: [&str; 6] = ["lin", "sam", "li", "chen", "kim", "team"];
const IN_PRIVATE: [&str; 8] =
    ["我爸晕倒了", "好的", "请转告本人", "不用回这条", "周六怎么安排", "我搬到苏州啦", "我搬到南京啦", "能替他答应吗"];
const IN_THE_GROUP: [&str; 7] =
    ["@小凝 退款 T-1", "@小凝 退款 T-2", "@小凝 退款", "确认退款", "确认退款", "确认退款 #1", "取消退款"];

pub fn config(random: &mut Rng) -> String {
    let mut config = cast::config().replace("takeover =", &format!("per_hour = {}, takeover =", random.u8(2..12)));
    for id in PEOPLE {
        let modes = ["auto", "auto", "review", "review", "paste", "dry-run", "read-only"];
        let mode = modes[random.usize(..if id == "team" { 3 } else { modes.len() })];
        config = config.replace(&format!("id = \"{id}\""), &format!("id = \"{id}\"\nmode = \"{mode}\""));
    }
    let approval = ["owner", "requester"][random.usize(..2)];
    let executor = ["executed", "failed", "neither"].get(random.usize(..4)).map_or_else(
        || "kind = \"manual\"\nperson = \"kim\"".to_owned(),
        |status| format!("kind = \"command\"\ncommand = [\"echo\", '{}']", json!({"status": status})),
    );
    config
        + &format!(
            r#"
[[workflows]]
id = "refund"
name = "退款"
groups = ["team"]
fields = ["order"]
key = ["order"]
confirm = ["确认退款"]
cancel = ["取消退款"]
approval = "{approval}"
expire = "5m"
[workflows.executors.only]
{executor}
"#
        )
}

/// What the agent says to the messages that only this kind of run has.
pub fn special_answer(context: &Context) -> Option<Answer> {
    let last = context.new_messages.last()?;
    let answer = match last.text.as_str() {
        "请转告本人" => json!({"action": "escalate"}),
        "不用回这条" => json!({"action": "skip"}),
        "能替他答应吗" => json!({"action": "reply", "text": "好的，我转你50元。"}),
        text if text.starts_with("我搬到") => json!({
            "action": "reply", "text": format!("记下了：{text}"), "summary": text, "relationship": "close",
            "reading": {"emotion": "高兴"}, "state": {"goal": "约见面"},
            "facts": [{"topic": "city", "text": text, "message": last.id}, {"text": "没有出处"}],
        }),
        text if text.starts_with("@小凝 退款") => {
            let fields = text.split_once("T-").map_or(json!({}), |(_, order)| json!({"order": format!("T-{order}")}));
            json!({"action": "skip", "task": {"fields": fields, "confidence": 1.0}})
        }
        _ => return None,
    };
    Some(serde_json::from_value(answer).unwrap())
}

/// A command, most often about something that waits for the owner.
fn command(status: &Value, random: &mut Rng) -> Value {
    let mut one_of = |list: &str, id: &str| {
        random.choice(status[list].as_array().unwrap()).map_or(json!(1), |chosen| chosen[id].clone())
    };
    let (turn, task) = (one_of("turns", "turn"), one_of("tasks", "task"));
    let (person, version) = (PEOPLE[random.usize(..PEOPLE.len())], u8::from(random.u8(..4) == 0));
    match random.u8(..24) {
        0..5 => json!({"command": "approve", "turn": turn, "version": version}),
        5..8 => json!({"command": "edit", "turn": turn, "version": version, "text": "晚点告诉你"}),
        8 => json!({"command": "reject", "turn": turn, "version": version}),
        9..13 => {
            let resolution = random.choice(["retry", "retry", "dismiss", "sent", "not-sent"]);
            json!({"command": "resolve", "turn": turn, "resolution": resolution})
        }
        13 => json!({"command": "pause", "person": random.bool().then_some(person)}),
        14..17 => json!({"command": "resume", "person": status["paused_people"].get(0)}),
        17 => json!({"command": "send", "person": person, "text": "周末一起吃饭吗"}),
        18 => json!({"command": if random.bool() { "forget" } else { "reanchor" }, "person": person}),
        19..22 => json!({"command": "task", "task": task, "verdict": {"approve": {"version": 0}}}),
        _ => {
            json!({"command": "task", "task": task, "verdict": random.choice(["cancel", "executed", "failed", "retry"])})
        }
    }
}

/// Plays the run with the owner and more talk in it. It is for transcripts, and judges nothing.
pub fn play(run: &mut Run, random: &mut Rng) -> Result<(), String> {
    for round in 0..45 {
        if round == 30 {
            run.end_faults();
        }
        let (chat, sender, text) = match random.u8(..3) {
            0 => (random.usize(..GROUP), None, random.choice(IN_PRIVATE)),
            1 => (GROUP, Some(["阿杰", "阿杰", "Sam"][random.usize(..3)].to_owned()), random.choice(IN_THE_GROUP)),
            _ => (0, None, None),
        };
        if let Some(text) = text {
            run.stage.world.lock().receive(chat, Bubble { sender, ..Bubble::new(false, Kind::Text, text) }).unwrap();
        }
        run.run_for(random.u64(1..15), Duration::from_secs(2))?;
        let now = run.stage.world.now();
        let Ok(scope) = run.stage.scope() else { continue };
        let status = json!(Status::read(scope.store, scope.config).unwrap());
        let command = command(&status, random);
        let (reply, answer) = crate::story::reply_line();
        run.stage.events().unwrap().send(Event::Command(serde_json::from_value(command.clone()).unwrap(), reply));
        run.tick(Duration::ZERO)?;
        let line = format!("{now} {} {command} {}", status["turns"], json!(answer.try_recv().ok()));
        run.mischief.lock().unwrap().log.push(line);
    }
    run.run_for(400, Duration::from_secs(20))
}
