//! Telling secrets from other text.

use std::ffi::OsString;

use regex::Regex;

use super::policy::RULES;

const REDACTED: &str = "[redacted]";
/// Shorter values, such as `true`, would be found everywhere.
const SHORTEST_SECRET: usize = 8;

pub(super) fn is_secret_variable(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let named_so = |word: &String| name.ends_with(word.as_str()) || name.split('_').any(|part| part == word);
    let authority = value.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    let has_password =
        authority.and_then(|authority| authority.split_once('@')).is_some_and(|(user, _)| user.contains(':'));
    // Git refuses to run if a numbered setting has lost its key.
    has_password || (RULES.secret_words.iter().any(named_so) && !name.starts_with("GIT_CONFIG_KEY_"))
}

/// Removes the values of secret variables, and anything shaped like a key, from text.
pub struct Redactor {
    secrets: Regex,
    assignments: Regex,
}

impl Redactor {
    pub fn new<'a>(
        environment: impl Iterator<Item = &'a (OsString, OsString)>,
    ) -> Result<Self, regex::Error> {
        let values = environment
            .filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)))
            .filter(|(name, value)| {
                value.len() >= SHORTEST_SECRET && !value.starts_with('/') && is_secret_variable(name, value)
            })
            .map(|(_, value)| regex::escape(value));
        let secrets: Vec<_> = values
            .chain(RULES.secret_shapes.iter().cloned())
            .map(|pattern| format!("(?:{pattern})"))
            .collect();
        // What `export` or `env` leaves on the screen. Capitals only, to spare `let key = …` in code.
        let words = RULES.secret_words.join("|");
        let assignments = format!(
            r#"((?:{words})(?:_[A-Z0-9_]+)?=["']?)[A-Za-z0-9_+.~-][!#-&(-~]{{{},}}"#,
            SHORTEST_SECRET - 1
        );
        Ok(Self { secrets: Regex::new(&secrets.join("|"))?, assignments: Regex::new(&assignments)? })
    }

    pub fn redact(&self, text: &str) -> String {
        let text = self.secrets.replace_all(text, REDACTED);
        self.assignments.replace_all(&text, format!("${{1}}{REDACTED}")).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_judged_by_name_and_by_value() {
        for name in ["OPENAI_API_KEY", "GH_TOKEN", "PGPASSWORD", "aws_secret_access_key", "SSH_AUTH_SOCK"] {
            assert!(is_secret_variable(name, "x"), "{name}");
        }
        for name in ["PATH", "GIT_AUTHOR_NAME", "KEYMAP", "TOKENIZERS_PARALLELISM", "GIT_CONFIG_KEY_0"] {
            assert!(!is_secret_variable(name, "x"), "{name}");
        }
        assert!(is_secret_variable("DATABASE_URL", "postgres://app:hunter2@db/app"));
        assert!(!is_secret_variable("DATABASE_URL", "postgres://app@db:5432/app"));
    }

    #[test]
    fn secrets_go_and_code_stays() {
        let environment = [("MY_TOKEN".into(), "made-up-value".into())];
        let redactor = Redactor::new(environment.iter()).unwrap();
        assert_eq!(redactor.redact("is made-up-value."), "is [redacted].");
        assert_eq!(redactor.redact("export DB_PASSWORD='not-in-env'"), "export DB_PASSWORD='[redacted]'");
        assert_eq!(redactor.redact(&format!("k: sk-{}", "a".repeat(30))), "k: [redacted]");
        let code = "let key = lookup(task-queue-with-a-long-name); API_KEY=$FROM_ELSEWHERE";
        assert_eq!(redactor.redact(code), code);
    }
}
