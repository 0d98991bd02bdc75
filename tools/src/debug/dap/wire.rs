//! The protocol's messages on stdin and stdout.

use std::cell::Cell;
use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MAX_HEADER: u64 = 1 << 10;
const MAX_MESSAGE: usize = 16 << 20;

#[derive(Deserialize)]
pub struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    arguments: Value,
}

impl Request {
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        let none = json!({});
        let arguments = if self.arguments.is_null() { &none } else { &self.arguments };
        T::deserialize(arguments).with_context(|| format!("the arguments of {}", self.command))
    }
}

pub struct Wire {
    requests: Receiver<Result<Request>>,
    arrived: Arc<AtomicBool>,
    seq: Cell<i64>,
}

impl Wire {
    /// Reads on a thread of its own, which sets `arrived` so that a running program takes notice.
    pub fn open(arrived: Arc<AtomicBool>) -> Wire {
        let (sender, requests) = channel();
        let wire = Wire { requests, arrived: arrived.clone(), seq: Cell::new(0) };
        std::thread::spawn(move || {
            while let Some(request) = read(&mut io::stdin().lock()).transpose() {
                let is_last = request.is_err() | sender.send(request).is_err();
                arrived.store(true, Ordering::SeqCst);
                if is_last {
                    break;
                }
            }
            drop(sender);
            arrived.store(true, Ordering::SeqCst);
        });
        wire
    }

    /// The next request, or `None` once the client has gone.
    pub fn wait(&self) -> Result<Option<Request>> {
        self.requests.recv().ok().transpose()
    }

    /// What [`wait`](Self::wait) would give, if it would not have to wait.
    pub fn poll(&self) -> Option<Result<Option<Request>>> {
        match self.requests.try_recv() {
            Err(std::sync::mpsc::TryRecvError::Empty) => None,
            received => {
                // More may be waiting behind it.
                self.arrived.store(true, Ordering::SeqCst);
                Some(received.ok().transpose())
            }
        }
    }

    /// A body of null is left out.
    pub fn respond(&self, request: &Request, outcome: Result<Value>) -> Result<()> {
        let Request { seq, command, .. } = request;
        let mut response = json!({"type": "response", "request_seq": seq, "command": command, "success": outcome.is_ok()});
        let body = outcome.unwrap_or_else(|error| {
            let text = format!("{error:#}");
            response["message"] = text.clone().into();
            // With no `variables` beside it, clients show the format as it is.
            json!({"error": {"id": 1, "format": text}})
        });
        self.send(response, body)
    }

    pub fn event(&self, event: &str, body: Value) -> Result<()> {
        self.send(json!({"type": "event", "event": event}), body)
    }

    fn send(&self, mut message: Value, body: Value) -> Result<()> {
        self.seq.update(|seq| seq + 1);
        message["seq"] = self.seq.get().into();
        if !body.is_null() {
            message["body"] = body;
        }
        let (text, mut out) = (message.to_string(), io::stdout().lock());
        write!(out, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        Ok(out.flush()?)
    }
}

fn read(input: &mut impl BufRead) -> Result<Option<Request>> {
    let mut length = None;
    for line in input.take(MAX_HEADER).lines() {
        match (line?.trim().split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("Content-Length") => {
                length =
                    Some(value.trim().parse().context("the client sent a bad Content-Length")?);
            }
            (None, Some(length)) => return read_body(input, length).map(Some),
            _ => {}
        }
    }
    ensure!(input.fill_buf()?.is_empty(), "the client sent a message with no Content-Length");
    Ok(None)
}

fn read_body(input: &mut impl Read, length: usize) -> Result<Request> {
    ensure!(length <= MAX_MESSAGE, "the client sent a message of over {} MiB", MAX_MESSAGE >> 20);
    let mut body = vec![0; length];
    input.read_exact(&mut body).context("the client's message is cut short")?;
    serde_json::from_slice(&body).context("the client sent something that is no request")
}
