//! Asking a model's server for an answer, in the form that it takes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::complaint::Complaint;
use super::dialect::{Dialect, Format};
use super::draft::Agent;
use super::endpoint::Endpoint;
use super::pictures::{self, Picture};
use super::schema::Schema;
use super::{parse, prompt};
use crate::domain::answer::{Answer, Failure};
use crate::domain::context::Context;
use crate::system::http::{self, Redirects};
use crate::system::process::MAX_OUTPUT;
use crate::system::runtime;

/// What is put to the model.
pub struct Question {
    pub instructions: String,
    pub data: String,
    pub pictures: Vec<Picture>,
    pub schema: Schema,
}

/// One provider's way to ask and to answer.
pub trait Api: Send + Sync {
    fn url(&self, endpoint: &Endpoint) -> String;

    fn body(&self, endpoint: &Endpoint, question: &Question, dialect: Dialect) -> serde_json::Result<String>;

    /// `key` is `None` if there is none, or if the owner has named a header for it.
    fn headers(&self, endpoint: &Endpoint, request: RequestBuilder, key: Option<&str>) -> RequestBuilder;

    fn read(&self, response: Value) -> Result<Answer, Failure>;
}

pub struct Server<A> {
    api: A,
    endpoint: Endpoint,
    sees_pictures: bool,
    client: OnceCell<Client>,
    /// The last one that it took.
    dialect: Mutex<Dialect>,
    /// Some servers crash on a schema, or answer nothing, in place of refusing it. So the next request has none.
    doubts_the_format: AtomicBool,
}

#[async_trait]
impl<A: Api> Agent for Server<A> {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let timeout = self.endpoint.timeout;
        let late = |_| Failure::outage(format!("the server did not answer within {timeout:?}"));
        tokio::time::timeout(timeout, self.ask(context)).await.map_err(late)?
    }
}

impl<A: Api> Server<A> {
    pub fn new(api: A, endpoint: Endpoint, sees_pictures: bool) -> Self {
        let (client, dialect) = (OnceCell::new(), Mutex::default());
        Self { api, endpoint, sees_pictures, client, dialect, doubts_the_format: false.into() }
    }

    async fn ask(&self, context: &Context) -> Result<Answer, Failure> {
        let (key, prompt, about) = (self.endpoint.access.key.clone(), self.endpoint.prompt.clone(), context.clone());
        let sees_pictures = self.sees_pictures;
        let (key, instructions, pictures) = runtime::blocking(move || {
            (key.read(), prompt.instructions(&about), if sees_pictures { pictures::of(&about) } else { Vec::new() })
        })
        .await;
        let key = key.map_err(outage)?;
        let data = prompt::data(&pictures::marking_the_rest(context, &pictures));
        let schema = Schema::for_answer_to(context);
        let question = Question { instructions, data, pictures, schema };
        let body_in = |dialect| self.api.body(&self.endpoint, &question, dialect).map_err(Failure::outage);
        let mut dialect = *self.dialect.lock().unwrap_or_else(PoisonError::into_inner);
        let in_doubt = self.doubts_the_format.swap(false, Ordering::Relaxed);
        if in_doubt {
            dialect.format = Format::Free;
        }
        let doubt = || self.doubts_the_format.store(!in_doubt, Ordering::Relaxed);
        loop {
            let body = body_in(dialect)?;
            let complaint = match self.post(body.clone(), key.as_deref()).await? {
                Err(complaint) => complaint,
                Ok(response) => {
                    if !in_doubt {
                        *self.dialect.lock().unwrap_or_else(PoisonError::into_inner) = dialect;
                    }
                    let answer = self.api.read(response);
                    if matches!(answer, Err(Failure::Unusable(why)) if why == parse::EMPTY) {
                        doubt();
                    }
                    return answer;
                }
            };
            // The same request is never made twice.
            match dialect.remedies(&complaint).find(|remedy| body_in(*remedy).is_ok_and(|other| other != body)) {
                Some(remedy) => dialect = remedy,
                None => {
                    if complaint.is_crash() {
                        doubt();
                    }
                    return Err(complaint.into());
                }
            }
        }
    }

    async fn post(&self, body: String, key: Option<&str>) -> Result<Result<Value, Complaint>, Failure> {
        let (endpoint, url) = (&self.endpoint, self.api.url(&self.endpoint));
        let client = self.client.get_or_try_init(|| http::client(&url, Redirects::Refuse)).await.map_err(outage)?;
        let request = client.post(&url).header(CONTENT_TYPE, "application/json").body(body);
        let request = endpoint.access.signed(request, key, |request, key| self.api.headers(endpoint, request, key));
        let response = request.send().await.map_err(|error| Failure::outage(http::explain(error)))?;
        let (status, retry_after) = (response.status(), retry_after(&response));
        let bytes = http::body(response, MAX_OUTPUT + 1).await;
        if !status.is_success() {
            return Ok(Err(Complaint::new(status, &bytes.unwrap_or_default(), retry_after)));
        }
        let bytes = bytes.map_err(|_| Failure::outage("the server's answer broke off"))?;
        if bytes.len() > MAX_OUTPUT {
            return Err(Failure::Unusable("the server's answer is over the limit of 1 MB"));
        }
        // A proxy's or a hotel network's page, most likely.
        let json: Value =
            serde_json::from_slice(&bytes).map_err(|_| Failure::outage("the server's answer is not JSON"))?;
        let is_error = !json["error"].is_null() || json["type"] == "error";
        Ok(if is_error { Err(Complaint::in_answer(&json["error"])) } else { Ok(json) })
    }
}

fn outage(error: anyhow::Error) -> Failure {
    Failure::outage(format!("{error:#}"))
}

/// In seconds, or as a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(reqwest::header::RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date =
        || jiff::fmt::rfc2822::parse(value).ok()?.timestamp().duration_since(jiff::Timestamp::now()).try_into().ok();
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until_date)
}
