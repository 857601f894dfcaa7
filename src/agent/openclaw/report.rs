//! What `openclaw agent --json` prints: the reply, how the run ended, and what the model was given.

use serde_json::{Value, json};

use crate::domain::answer::Failure;
use crate::wording::openclaw::{BAD_KEY, BAD_REQUEST, Exposure, NO_CREDIT, NO_SUCH_AGENT, TOO_LARGE};

const SILENCE: &str = "NO_REPLY";
const NORMAL_ENDINGS: [&str; 4] = ["stop", "end_turn", "stop_sequence", "completed"];
/// Faults that waiting does not mend. OpenClaw gives them no code, only its own fixed sentences.
const REFUSALS: [(&str, &str); 4] = [
    ("Unknown agent id", NO_SUCH_AGENT),
    ("provider rejected the request", BAD_REQUEST),
    ("authentication failed", BAD_KEY),
    ("returned a billing error", NO_CREDIT),
];

pub struct Report {
    succeeded: bool,
    json: Value,
}

impl Report {
    pub fn new(succeeded: bool, json: Value) -> Self {
        Self { succeeded, json }
    }

    /// The Gateway wraps in `result` what `--local` prints at the top.
    fn run(&self) -> &Value {
        self.json.get("result").filter(|result| result.is_object()).unwrap_or(&self.json)
    }

    fn meta(&self) -> &Value {
        &self.run()["meta"]
    }

    fn payloads(&self) -> impl Iterator<Item = &Value> {
        self.run()["payloads"].as_array().into_iter().flatten()
    }

    pub fn model(&self) -> String {
        let part = |key: &str| self.meta()["agentMeta"][key].as_str().unwrap_or_default();
        format!("{}/{}", part("provider"), part("model"))
    }

    /// The first thing that the model is not shown to have gone without. It fails if the run did, too early to tell.
    pub fn exposure(&self) -> Result<Option<Exposure>, Failure> {
        let (prompt, nothing) = (&self.meta()["systemPromptReport"], json!([]));
        let runtime = &self.meta()["agentMeta"]["agentHarnessId"];
        if let Some(failure) = self.failure().filter(|_| prompt.is_null() || runtime.is_null()) {
            return Err(failure);
        }
        Ok(match () {
            () if prompt.is_null() => Some(Exposure::Unknown),
            // Any other runtime has tools and files of its own, which the report leaves out.
            () if runtime != "openclaw" => Some(Exposure::Runtime { model: self.model() }),
            () if prompt["tools"]["entries"] != nothing => Some(Exposure::Tools),
            () if prompt["skills"]["entries"] != nothing => Some(Exposure::Skills),
            () if prompt["injectedWorkspaceFiles"] != nothing => Some(Exposure::Context),
            () => None,
        })
    }

    /// Whether anything was put beside the message. When OpenClaw asks a second time, it adds words of its own.
    pub fn adds_to_message(&self) -> bool {
        let turn = &self.meta()["systemPromptReport"]["currentTurn"];
        let has = |key: &str| turn[key].as_u64().is_some_and(|characters| characters > 0);
        has("runtimeContextChars") || (has("modelOnlyPromptChars") && self.meta()["agentMeta"]["assistantTurns"] == 1)
    }

    /// Why the run did not complete. OpenClaw's own words may quote the chat, so none are kept.
    fn failure(&self) -> Option<Failure> {
        let (json, meta) = (&self.json, self.meta());
        let complaint = json["error"]["message"].as_str().unwrap_or_default();
        if let Some((_, why)) = REFUSALS.iter().find(|(words, _)| complaint.contains(words)) {
            return Some(Failure::Refused((*why).to_owned()));
        }
        let has_error = json["ok"] == false
            || !json["error"].is_null()
            || !meta["error"].is_null()
            || meta["aborted"] == true
            || self.payloads().any(|payload| payload["isError"] == true);
        Some(match (json["status"].as_str(), meta["error"]["kind"].as_str()) {
            (_, Some("context_overflow")) => Failure::Refused(TOO_LARGE.to_owned()),
            (_, Some("incomplete_turn")) => Failure::Unusable("OpenClaw's model gave no finished answer"),
            (Some("in_flight"), _) => Failure::outage("OpenClaw is still working on an earlier request"),
            (Some(status), _) if status != "ok" => Failure::outage("OpenClaw's run failed or timed out"),
            _ if has_error || !self.succeeded => Failure::outage("OpenClaw reported an error"),
            _ if json.is_null() => Failure::Unusable("OpenClaw printed no JSON"),
            _ => return None,
        })
    }

    /// The model's final words, if it ended normally.
    pub fn reply(&self) -> Result<String, Failure> {
        let meta = self.meta();
        // OpenClaw drops this word, and then reports that there was no answer.
        if meta["finalAssistantRawText"].as_str().is_some_and(|text| text.trim() == SILENCE) {
            return Ok(SILENCE.to_owned());
        }
        if let Some(failure) = self.failure() {
            return Err(failure);
        }
        let endings = [&meta["stopReason"], &meta["completion"]["stopReason"], &meta["completion"]["finishReason"]];
        let is_normal = |ending: &&Value| ending.is_null() || NORMAL_ENDINGS.iter().any(|normal| *ending == normal);
        if !endings.iter().all(is_normal) || meta["yielded"] == true {
            return Err(Failure::Unusable("OpenClaw's answer was cut off, or did not end normally"));
        }
        // OpenClaw's own notices are payloads too, with nothing to mark them.
        let is_speech = |payload: &&Value| payload["text"].is_string() && payload["isReasoning"] != true;
        let spoken: Vec<&Value> = self.payloads().filter(is_speech).collect();
        let is_answer = |payload: &&&Value| spoken.len() == 1 || payload["text"] == meta["finalAssistantVisibleText"];
        match spoken.iter().find(is_answer) {
            Some(payload) if payload["mediaUrl"].is_string() => {
                Err(Failure::Unusable("the answer needs an attachment"))
            }
            Some(payload) => Ok(payload["text"].as_str().unwrap_or_default().to_owned()),
            None => Err(Failure::Unusable("OpenClaw printed no text that is clearly the model's answer")),
        }
    }
}
