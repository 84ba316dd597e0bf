//! A Chat Completions server on loopback that plays a script. Like the hosted ones, it refuses a
//! history in which a tool call has no result.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Clone)]
pub enum Reply {
    Text(String),
    Calls(Vec<(&'static str, Value)>),
    /// Streams this, and then stays silent until the client hangs up.
    Stall(&'static str),
    Status(u16, &'static str),
    /// A response body, byte for byte.
    Raw(String),
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    pub fn call(tool: &'static str, arguments: Value) -> Self {
        Self::Calls(vec![(tool, arguments)])
    }

    pub fn bash(command: &str) -> Self {
        Self::call("bash", json!({ "command": command }))
    }
}

#[derive(Clone)]
pub struct Request {
    pub head: String,
    pub body: Value,
}

#[derive(Default)]
struct State {
    script: VecDeque<Reply>,
    requests: Vec<Request>,
}

pub struct Model {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Model {
    pub fn playing(script: impl IntoIterator<Item = Reply>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { script: script.into_iter().collect(), ..State::default() }));
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || serve(stream, &state));
            }
        });
        Self { url, state }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The contents of the latest request's messages of one role.
    pub fn heard(&self, role: &str) -> Vec<String> {
        let requests = self.requests();
        let messages =
            requests.last().expect("the model was never asked").body["messages"].as_array().unwrap();
        messages
            .iter()
            .filter(|message| message["role"] == role)
            .map(|message| message["content"].as_str().unwrap().to_owned())
            .collect()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream.try_clone()?);
    let mut head = String::new();
    while reader.read_line(&mut head)? > 2 {}
    if head.starts_with("GET /v1/models ") {
        return write!(
            stream,
            "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{}",
            json!({ "data": [{ "id": "scripted" }, { "id": "listed" }] })
        );
    }
    let length =
        head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body: Value = serde_json::from_reader(reader.by_ref().take(length.unwrap_or(0)))?;
    let reply = match history_fault(&body) {
        _ if !head.starts_with("POST /v1/chat/completions ") => Reply::Status(404, "no such route"),
        Some(fault) => Reply::Status(400, fault),
        None => {
            state.lock().unwrap().script.pop_front().unwrap_or(Reply::Status(500, "the script has ended"))
        }
    };
    let serial = body["messages"].as_array().map_or(0, Vec::len);
    state.lock().unwrap().requests.push(Request { head, body });

    let event = |delta: Value, finish: Option<&str>| {
        format!(
            "data: {}\n\n",
            json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }] })
        )
    };
    let words = |text: &str| {
        text.split_inclusive(' ').map(|word| event(json!({ "content": word }), None)).collect::<String>()
    };
    let ending =
        |reason| event(json!({}), Some(reason)) + "data: {\"choices\":[],\"usage\":{}}\n\ndata: [DONE]\n\n";
    let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        let (first, second) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
        let opening = json!({ "index": index, "id": format!("call_{serial}_{index}"), "type": "function", "function": { "name": name, "arguments": first } });
        [opening, json!({ "index": index, "function": { "arguments": second } })]
            .map(|part| event(json!({ "tool_calls": [part] }), None))
            .concat()
    };
    let (status, body) = match &reply {
        Reply::Text(text) => (200, words(text) + &ending("stop")),
        Reply::Calls(calls) => {
            (200, calls.iter().enumerate().map(call).collect::<String>() + &ending("tool_calls"))
        }
        Reply::Stall(text) => (200, words(text)),
        Reply::Status(status, message) => (*status, json!({ "error": { "message": message } }).to_string()),
        Reply::Raw(body) => (200, body.clone()),
    };
    let kind = if status == 200 { "text/event-stream" } else { "application/json" };
    write!(stream, "HTTP/1.1 {status} Scripted\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n")?;
    // Odd pieces split events, and characters too.
    body.as_bytes().chunks(23).try_for_each(|piece| stream.write_all(piece))?;
    if let Reply::Stall(_) = reply {
        io::copy(&mut reader, &mut io::sink())?;
    }
    Ok(())
}

fn history_fault(body: &Value) -> Option<&'static str> {
    const UNANSWERED: &str =
        "an assistant message with tool_calls must be followed by a tool message for each call";
    let mut open: Vec<&Value> = Vec::new();
    for message in body["messages"].as_array()? {
        let calls = message["tool_calls"].as_array().map_or(&[][..], Vec::as_slice);
        if message["role"] == "tool" {
            match open.iter().position(|id| **id == message["tool_call_id"]) {
                Some(index) => open.remove(index),
                None => return Some("a tool message must answer a preceding tool call"),
            };
        } else if !open.is_empty() {
            return Some(UNANSWERED);
        } else if message["role"] == "assistant" && calls.is_empty() && message["content"] == "" {
            return Some("an assistant message needs content or tool_calls");
        }
        open.extend(calls.iter().map(|call| &call["id"]));
    }
    (!open.is_empty()).then_some(UNANSWERED)
}

#[test]
fn a_history_with_an_unanswered_call_is_refused() {
    let asked = json!({ "role": "assistant", "content": "", "tool_calls": [{ "id": "a" }] });
    let (answer, user) =
        (json!({ "role": "tool", "tool_call_id": "a" }), json!({ "role": "user", "content": "hi" }));
    let is_refused = |messages: &[&Value]| history_fault(&json!({ "messages": messages })).is_some();
    assert!(!is_refused(&[&user, &asked, &answer, &user]));
    assert!(
        is_refused(&[&user, &asked])
            && is_refused(&[&asked, &user, &answer])
            && is_refused(&[&user, &answer])
    );
}
