//! Against a real Ollama server, which `tests/run --real-model` starts. Its model is tiny: these test
//! the protocol, and it calls a tool only when told to repeat the call.

use std::io::Read;
use std::process::Stdio;

use crate::kit::*;

fn home() -> Home {
    let host = std::env::var("OLLAMA_HOST").expect("run these with `tests/run --real-model`");
    let home = Home::new();
    home.configure(&format!(
        "[model]\nmodel = \"real/smol\"\ntemperature = 0\n[providers.real]\nbase_url = \"http://{host}/v1\"\n"
    ));
    home
}

#[test]
fn an_answer_streams() {
    let home = home();
    let mut run = home
        .command("forge", &["run", "What is the capital of France?"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut pieces, mut bytes) = (Vec::new(), [0; 4096]);
    while let length @ 1.. = run.stdout.as_mut().unwrap().read(&mut bytes).unwrap() {
        pieces.push(String::from_utf8_lossy(&bytes[..length]).into_owned());
    }
    assert!(run.wait().unwrap().success());
    assert_contains(&pieces.concat(), "Paris");
    assert!(pieces.len() > 2, "it came all at once: {pieces:?}");
}

#[test]
fn read_pane_is_called_and_its_result_is_answered() {
    let home = home();
    home.start("shell");
    home.keys("shell", "clear; echo The capital of France is $(echo siraP | rev).<CR>");
    home.wait_for("shell", "Paris");
    let report = home.forge_json(&[
        "run",
        r#"Repeat this JSON exactly: {"name": "read_pane", "arguments": {"pane": "shell"}}"#,
    ]);
    let entries = report["entries"].as_array().unwrap();
    assert_eq!(entries[1]["calls"][0]["name"], "read_pane", "{report}");
    assert_contains(entries[2]["text"].as_str().unwrap(), "The capital of France is Paris.");
    assert_ne!(report["text"], "", "{report}");
}
