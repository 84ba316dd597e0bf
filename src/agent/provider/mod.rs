//! Model providers: where a model id leads, and asking it a question. Each wire format has a file.

mod chat;

use std::env;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{Client, Response, Url};
use serde_json::Value;

use super::tools::Definition;
use crate::config::{Api, Provider, Settings};
use crate::paths::Site;
use crate::store::{Entry, ToolCall};

/// Name, address, and the variable that holds the key.
const BUILT_IN: [(&str, &str, Option<&str>); 3] = [
    ("openai", "https://api.openai.com/v1", Some("OPENAI_API_KEY")),
    ("openrouter", "https://openrouter.ai/api/v1", Some("OPENROUTER_API_KEY")),
    ("ollama", "http://127.0.0.1:11434/v1", None),
];

/// No model writes an answer this long, so the server has gone wrong.
const LARGEST_ANSWER: usize = 64 << 20;
const LONGEST_ERROR: usize = 600;

pub struct Question<'a> {
    pub system: &'a str,
    pub history: &'a [Entry],
    pub tools: &'a [Definition],
}

#[derive(Debug, Default)]
pub struct Answer {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// What stopped the model before it was done.
    pub cut_short: Option<&'static str>,
}

pub struct Model {
    /// `provider/name`.
    pub id: String,
    pub effort: Option<&'static str>,
    name: String,
    api: Api,
    base_url: Url,
    key: Option<String>,
    temperature: Option<f64>,
    silence: Duration,
    client: std::cell::OnceCell<Client>,
}

impl Model {
    /// The error says what the user has to set up.
    pub fn from_settings(settings: &Settings, site: &Site) -> Result<Self> {
        let file = site.relative(&site.user.config.join("config.toml"));
        let file = file.display();
        let Some(id) = &settings.model.model else {
            bail!(
                "No model is set up. Name one in {file}:\n\n  [model]\n  model = \"openai/gpt-4.1-mini\"\n\n\
                 and export its key, such as OPENAI_API_KEY, before starting Forge. \"ollama/NAME\" needs no key. \
                 FORGE_MODEL_ID and FORGE_API_KEY work too."
            );
        };
        let (provider_name, name) = settings
            .model
            .route()
            .with_context(|| format!("the model `{id}` names no provider; write it as PROVIDER/{id}"))?;
        let built_in =
            BUILT_IN.iter().find(|(known, ..)| *known == provider_name).map(|(_, base_url, variable)| {
                Provider {
                    api: Api::Chat,
                    base_url: (*base_url).to_owned(),
                    api_key_env: variable.map(str::to_owned),
                }
            });
        let provider = settings.providers.get(&provider_name).cloned().or(built_in).with_context(|| {
            let known: Vec<_> = BUILT_IN.iter().map(|(name, ..)| *name).chain(settings.providers.keys().map(String::as_str)).collect();
            format!("there is no provider `{provider_name}`; use one of {}, or add [providers.{provider_name}] to {file}", known.join(", "))
        })?;
        let from_variable = || {
            env::var(provider.api_key_env.as_ref()?)
                .ok()
                .map(|key| key.trim().to_owned())
                .filter(|key| !key.is_empty())
        };
        let key = settings.model.api_key.clone().or_else(from_variable);
        if let (None, Some(variable)) = (&key, &provider.api_key_env) {
            bail!(
                "{provider_name} needs a key. Export {variable} or FORGE_API_KEY, then start the agent again."
            );
        }
        let base_url =
            Url::parse(&provider.base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self {
            id: format!("{provider_name}/{name}"),
            effort: None,
            name: name.to_owned(),
            api: provider.api,
            base_url: base_url.with_context(|| {
                format!("providers.{provider_name}.base_url must start with http:// or https://")
            })?,
            key,
            temperature: settings.model.temperature,
            silence: Duration::from_secs(settings.model.request_timeout_secs.get()),
            client: Default::default(),
        })
    }

    pub async fn ask(&self, question: &Question<'_>, on_text: &mut dyn FnMut(&str)) -> Result<Answer> {
        let answer = match self.api {
            Api::Chat => chat::ask(self, question, on_text).await,
        };
        // Some providers quote the key that they refuse, and errors are shown and stored.
        answer.map_err(|error| {
            let message = format!("{}: {error:#}", self.id);
            anyhow!(
                self.key
                    .iter()
                    .filter(|key| key.len() > 4)
                    .fold(message, |message, key| message.replace(key, "[key]"))
            )
        })
    }

    /// The ids of the models that this one's provider offers.
    pub async fn siblings(&self) -> Result<Vec<String>> {
        let list: Value = self.send(&["models"], None).await?.json().await?;
        let provider = self.id.split('/').next().unwrap_or_default();
        let names = list["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
        Ok(names.map(|name| format!("{provider}/{name}")).collect())
    }

    fn client(&self) -> Result<&Client> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange, but aws-lc would double the build time"
        )]
        rustls::crypto::ring::default_provider().install_default().ok();
        let mut builder = Client::builder()
            .user_agent(concat!("forge/", env!("CARGO_PKG_VERSION")))
            .read_timeout(self.silence);
        if self.base_url.scheme() == "http" {
            // Loading the system's certificates takes longer than a local model's first token.
            builder = builder.tls_certs_only([]);
        }
        if matches!(self.base_url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            builder = builder.no_proxy();
        }
        let client = builder.build()?;
        Ok(self.client.get_or_init(|| client))
    }

    /// Gives the response once its status says that an answer follows.
    async fn send(&self, path: &[&str], body: Option<&Value>) -> Result<Response> {
        let mut url = self.base_url.clone();
        url.path_segments_mut()
            .map_err(|()| anyhow!("the base_url cannot take a path"))?
            .pop_if_empty()
            .extend(path);
        let request =
            if let Some(body) = body { self.client()?.post(url).json(body) } else { self.client()?.get(url) };
        let request = if let Some(key) = &self.key { request.bearer_auth(key) } else { request };
        let mut response = request.send().await.map_err(|error| self.transport_error(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.ok().flatten().filter(|_| body.len() < 64 << 10) {
            body.extend_from_slice(&chunk);
        }
        let words = serde_json::from_slice(&body).ok().and_then(|body| error_words(&body));
        let words = words.unwrap_or_else(|| String::from_utf8_lossy(&body).trim().to_owned());
        bail!("{status}: {}", words.chars().take(LONGEST_ERROR).collect::<String>())
    }

    fn transport_error(&self, error: reqwest::Error) -> anyhow::Error {
        if error.is_timeout() {
            return anyhow!("no answer for {} s (model.request_timeout_secs)", self.silence.as_secs());
        }
        let what = if error.is_connect() { "cannot reach" } else { "lost the connection to" };
        anyhow!(
            "{what} {}: {}",
            self.base_url.origin().ascii_serialization(),
            anyhow!(error.without_url()).root_cause()
        )
    }
}

/// Providers put their words in `error.message`, `error` or `detail`.
fn error_words(body: &Value) -> Option<String> {
    let words = ["/error/message", "/error", "/detail"]
        .into_iter()
        .find_map(|pointer| body.pointer(pointer).filter(|words| !words.is_null()))?;
    Some(words.as_str().map_or_else(|| words.to_string(), str::to_owned))
}
