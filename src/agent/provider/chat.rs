//! The Chat Completions wire format.

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::StreamExt;
use serde_json::{Value, json};
use sse_stream::SseStream;

use super::{Answer, LARGEST_ANSWER, Model, Question, error_words};
use crate::store::{Entry, ToolCall};

pub async fn ask(model: &Model, question: &Question<'_>, on_text: &mut dyn FnMut(&str)) -> Result<Answer> {
    let response = model.send(&["chat", "completions"], Some(&request(model, question))).await?;
    let mut received = 0;
    let bytes = response.bytes_stream().map(|chunk| {
        let chunk = chunk.map_err(|error| model.transport_error(error));
        received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        let chunk = if received > LARGEST_ANSWER { Err(anyhow!("the answer is too large")) } else { chunk };
        chunk.map_err(|error| std::io::Error::other(error.to_string()))
    });
    let mut events = std::pin::pin!(SseStream::from_bytes_stream(bytes));
    let mut reply = Reply::default();
    while let Some(event) = events.next().await {
        let event = event.map_err(|error| match error {
            sse_stream::Error::Body(cause) => anyhow!("{cause}"),
            other => anyhow!("the answer is not an event stream ({other}); check the provider's base_url"),
        })?;
        match event.data.as_deref().map(str::trim) {
            Some("[DONE]") => return Ok(reply.finish(question.history.len())),
            Some("") | None => {}
            Some(data) => {
                reply.take(&serde_json::from_str(data).context("the answer holds invalid JSON")?, on_text)?
            }
        }
    }
    ensure!(reply.is_finished, "the answer broke off before its end");
    Ok(reply.finish(question.history.len()))
}

fn request(model: &Model, question: &Question) -> Value {
    let system = json!({ "role": "system", "content": question.system });
    let messages: Vec<_> =
        std::iter::once(system).chain(question.history.iter().filter_map(message)).collect();
    let tools: Vec<_> = (question.tools.iter())
        .map(|tool| json!({ "type": "function", "function": { "name": tool.name, "description": tool.description, "parameters": tool.parameters } }))
        .collect();
    let mut body = json!({ "model": model.name, "messages": messages, "tools": tools, "stream": true });
    if let Some(effort) = model.effort {
        body["reasoning_effort"] = effort.into();
    }
    if let Some(temperature) = model.temperature {
        body["temperature"] = temperature.into();
    }
    body
}

fn message(entry: &Entry) -> Option<Value> {
    let call = |call: &ToolCall| {
        // Some servers parse the history's arguments, and would refuse every later request.
        let is_object =
            serde_json::from_str(&call.arguments).is_ok_and(|arguments: Value| arguments.is_object());
        json!({ "id": call.id, "type": "function", "function": { "name": call.name, "arguments": if is_object { &call.arguments } else { "{}" } } })
    };
    Some(match entry {
        Entry::User { text, images } if images.is_empty() => json!({ "role": "user", "content": text }),
        Entry::User { text, images } => {
            let images = images.iter().map(|url| json!({ "type": "image_url", "image_url": { "url": url } }));
            json!({ "role": "user", "content": images.chain([json!({ "type": "text", "text": text })]).collect::<Vec<_>>() })
        }
        Entry::Assistant { text, calls } if calls.is_empty() => {
            json!({ "role": "assistant", "content": text })
        }
        Entry::Assistant { text, calls } => {
            json!({ "role": "assistant", "content": text, "tool_calls": calls.iter().map(call).collect::<Vec<_>>() })
        }
        Entry::ToolResult { call_id, text, .. } => {
            json!({ "role": "tool", "tool_call_id": call_id, "content": text })
        }
        Entry::Notice { .. } => return None,
    })
}

/// An answer being put together from its chunks.
#[derive(Default)]
struct Reply {
    answer: Answer,
    /// The `index` that each call was streamed under.
    indexes: Vec<Option<u64>>,
    is_finished: bool,
}

impl Reply {
    fn take(&mut self, chunk: &Value, on_text: &mut dyn FnMut(&str)) -> Result<()> {
        if let Some(words) = error_words(chunk) {
            bail!(words);
        }
        let choice = &chunk["choices"][0];
        for text in ["content", "refusal"].into_iter().filter_map(|field| choice["delta"][field].as_str()) {
            self.answer.text.push_str(text);
            on_text(text);
        }
        choice["delta"]["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|part| self.take_call_part(part));
        match choice["finish_reason"].as_str() {
            None | Some("") => return Ok(()),
            Some("length") => self.answer.cut_short = Some("the model's length limit"),
            Some("content_filter") => self.answer.cut_short = Some("the provider's content filter"),
            Some("error") => bail!("the provider reported an error, and gave no reason"),
            Some(_) => {}
        }
        self.is_finished = true;
        Ok(())
    }

    fn take_call_part(&mut self, part: &Value) {
        let (index, id) = (part["index"].as_u64(), part["id"].as_str().unwrap_or_default());
        let name = part["function"]["name"].as_str().unwrap_or_default();
        let calls = &mut self.answer.calls;
        // Some servers leave the index out or reuse it, so another id also starts a new call.
        let continues = |position: &usize| {
            if id.is_empty() {
                name.is_empty() || calls[*position].name.is_empty() || index.is_some()
            } else {
                calls[*position].id == id
            }
        };
        let position =
            self.indexes.iter().rposition(|known| *known == index).filter(continues).unwrap_or_else(|| {
                self.indexes.push(index);
                calls.push(ToolCall { id: id.to_owned(), ..ToolCall::default() });
                calls.len() - 1
            });
        if !name.is_empty() {
            calls[position].name = name.to_owned();
        }
        match &part["function"]["arguments"] {
            Value::String(fragment) => calls[position].arguments.push_str(fragment),
            Value::Null => {}
            whole => calls[position].arguments = whole.to_string(),
        }
    }

    /// Results pair with calls by id, so each call needs its own. `serial` differs for each answer.
    fn finish(mut self, serial: usize) -> Answer {
        let calls = &mut self.answer.calls;
        for position in 0..calls.len() {
            if calls[position].id.is_empty()
                || calls[..position].iter().any(|earlier| earlier.id == calls[position].id)
            {
                calls[position].id = format!("call_{serial}_{position}");
            }
        }
        self.answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(parts: &[Value]) -> Vec<[String; 3]> {
        let mut reply = Reply::default();
        parts.iter().for_each(|part| reply.take_call_part(part));
        reply.finish(7).calls.into_iter().map(|call| [call.id, call.name, call.arguments]).collect()
    }

    #[test]
    fn interleaved_calls_are_told_apart_by_index() {
        let parts = [
            json!({"index": 0, "id": "a", "function": {"name": "one", "arguments": "{\"x\""}}),
            json!({"index": 1, "id": "b", "function": {"name": "two"}}),
            json!({"index": 0, "function": {"arguments": ":1}"}}),
        ];
        assert_eq!(calls(&parts), [["a", "one", "{\"x\":1}"], ["b", "two", ""]]);
    }

    #[test]
    fn calls_without_their_own_index_or_id_stay_apart() {
        let reused =
            ["a", "b"].map(|id| json!({"index": 0, "id": id, "function": {"name": "f", "arguments": "{}"}}));
        assert_eq!(calls(&reused), [["a", "f", "{}"], ["b", "f", "{}"]]);
        let bare = ["f", "g"].map(|name| json!({"function": {"name": name, "arguments": "{}"}}));
        assert_eq!(calls(&bare), [["call_7_0", "f", "{}"], ["call_7_1", "g", "{}"]]);
    }
}
