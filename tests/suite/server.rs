//! A local HTTP server that answers from a script.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// Answers each request with the next response, and keeps the requests' heads and bodies.
pub struct Server {
    pub url: String,
    pub requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Server {
    pub fn bodies(&self) -> Vec<Value> {
        self.requests.lock().unwrap().iter().map(|(_, body)| body.clone()).collect()
    }
}

pub fn serve(responses: Vec<String>) -> Server {
    serve_by(responses.into_iter().map(|response| move |_: &Value| response))
}

/// Each response is made from its request's body.
pub fn serve_by(responders: impl Iterator<Item = impl FnOnce(&Value) -> String> + Send + 'static) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = Server { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
    let requests = server.requests.clone();
    std::thread::spawn(move || {
        for (respond, stream) in responders.zip(listener.incoming()) {
            let mut stream = BufReader::new(stream.unwrap());
            let head = stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
                .to_lowercase();
            let mut body =
                vec![
                    0;
                    head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap_or("0").parse().unwrap()
                ];
            stream.read_exact(&mut body).unwrap();
            let body: Value = serde_json::from_slice(&body).unwrap_or_else(|_| String::from_utf8_lossy(&body).into());
            let response = respond(&body);
            requests.lock().unwrap().push((head, body));
            if response.is_empty() {
                // Says nothing until the client gives up.
                let _ = stream.read(&mut [0]);
            }
            let _ = stream.get_mut().write_all(response.as_bytes());
        }
    });
    server
}

pub fn http(status: &str, body: impl ToString) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

pub fn completion(content: impl Into<Value>, finish: &str) -> String {
    http(
        "200 OK",
        json!({"choices": [{"message": {"content": content.into(), "reasoning_content": "hmm"}, "finish_reason": finish}]}),
    )
}
