//! What a server's error means: an outage to wait out, or a refusal that asking again will not change.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use crate::domain::answer::{Failure, Ground};
use crate::wording;

/// Servers share no codes, so a ground is known by any of these in the error's code, type or message.
const CUES: [(Ground, &str); 6] = [
    (
        Ground::Pictures,
        "image input is not supported,support image,image_url is only supported,unknown variant `image_url`,\
        not a multimodal model,required for image input",
    ),
    (
        Ground::Content,
        "data_inspection_failed,datainspectionfailed,content exists risk,content_filter,content_policy,content policy,\
        content management policy,sensitive_words,sensitivecontent,inappropriate content,prohibited_content,\
        invalid_prompt,moderation,high risk,敏感",
    ),
    (
        Ground::Size,
        "exceed_context_size_error,context_length_exceeded,context length,context size,context window,\
        prompt is too long,input is too long,input length,request_too_large,request too large,token limit",
    ),
    (
        Ground::Credit,
        "insufficient_quota,insufficient_user_quota,insufficient balance,insufficient credits,credit balance,\
        exceeded_current_quota,billing_hard_limit,arrearage,余额不足,欠费",
    ),
    (Ground::Key, "invalid_api_key,authentication_error,api key not valid"),
    (Ground::Model, "model_not_found,model not exist,deploymentnotfound,invalid model"),
];
/// Some gateways give these under a status that says the request is at fault.
const PASSING: &str = "rate limit,rate_limit,overloaded,try again later,temporarily,loading model,model is loading";
const FORMAT: &str = "response_format,response format,json_schema,json_object,json mode,output_config,output format,\
    structured output,schema,grammar";

/// It may quote the chat, so its words are only ever searched.
pub struct Complaint {
    status: StatusCode,
    words: String,
    retry_after: Option<Duration>,
}

impl Complaint {
    pub fn new(status: StatusCode, body: &[u8], retry_after: Option<Duration>) -> Self {
        let words = match serde_json::from_slice(body) {
            Ok(json) => words_in(&json),
            Err(_) => String::from_utf8_lossy(body).into_owned(),
        };
        Self { status, words: words.to_lowercase(), retry_after }
    }

    /// An error in the place of an answer, under a status that says all is well. Its code may be the real one.
    pub fn in_answer(error: &Value) -> Self {
        let status = error["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        Self { status: status.unwrap_or(StatusCode::OK), words: words_in(error).to_lowercase(), retry_after: None }
    }

    pub fn names(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn names_the_format(&self) -> bool {
        self.cue_from(FORMAT).is_some()
    }

    /// Whether it refuses the request without a ground that we know.
    pub fn is_unexplained(&self) -> bool {
        matches!(self.refusal(), Some((Ground::Request, _)))
    }

    pub fn is_crash(&self) -> bool {
        self.status == StatusCode::INTERNAL_SERVER_ERROR
    }

    fn cue_from(&self, cues: &'static str) -> Option<&'static str> {
        cues.split(',').find(|cue| self.names(cue))
    }

    fn refusal(&self) -> Option<(Ground, Option<&'static str>)> {
        let named = CUES.iter().find_map(|(ground, cues)| Some((*ground, Some(self.cue_from(cues)?))));
        let ground = match (self.status.as_u16(), named) {
            _ if self.retry_after.is_some() => return None,
            // A limit for the minute is worded much like one for the request.
            (429, Some((Ground::Size, cue))) if cue != Some("request too large") => return None,
            (500.., Some((Ground::Key | Ground::Model, _))) => return None,
            (_, Some(_)) => return named,
            _ if self.cue_from(PASSING).is_some() => return None,
            (408 | 409 | 421 | 423..=425 | 429 | 498 | 499, _) => return None,
            (401 | 403, _) => Ground::Key,
            (402, _) => Ground::Credit,
            (404 | 405 | 410, _) => Ground::Model,
            (413, _) => Ground::Size,
            (451, _) => Ground::Content,
            (400..500, _) => Ground::Request,
            _ => return None,
        };
        Some((ground, None))
    }
}

impl From<Complaint> for Failure {
    fn from(complaint: Complaint) -> Self {
        let Complaint { status, retry_after, .. } = complaint;
        match complaint.refusal() {
            Some((ground, cue)) => Self::Refused(wording::refusals::by_server(status.as_u16(), ground, cue)),
            None if status.is_success() => Self::outage("the server reported an error in place of an answer"),
            None => Self::Outage { why: format!("the server answered {status}"), retry_after },
        }
    }
}

/// Only the fields that describe an error: others may echo the request.
fn words_in(json: &Value) -> String {
    const FIELDS: [&str; 10] =
        ["error", "errors", "detail", "code", "type", "message", "msg", "param", "loc", "status"];
    match json {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words_in).collect::<Vec<_>>().join(" "),
        Value::Object(_) => FIELDS.map(|field| words_in(&json[field])).join(" "),
        _ => String::new(),
    }
}
