//! What OpenClaw's own config gives an agent.

use serde_json::{Value, json};

use super::cli::{Cli, Printed};
use crate::domain::answer::Failure;
use crate::wording::openclaw::{Exposure, NO_GATEWAY, NOT_APPLIED};

/// It is read as loose JSON, in which whatever is missing or of another shape proves nothing.
pub struct Config {
    /// Changes with any of the config. Only the Gateway gives one.
    pub revision: Option<String>,
    pub values: Value,
}

impl Config {
    /// The one that the next run will have. `None` if the program does not show it.
    pub async fn read(cli: &Cli) -> Result<Option<Self>, Failure> {
        if cli.uses_gateway() { Self::of_gateway(cli).await } else { Self::on_disk(cli).await }
    }

    /// The Gateway may have another file than its client, or still run on an earlier one.
    async fn of_gateway(cli: &Cli) -> Result<Option<Self>, Failure> {
        let Printed { succeeded, json } = cli.call_gateway("config.get").await?;
        if json["error"]["retryable"] == true || json["error"]["code"] == "UNAVAILABLE" {
            return Err(Failure::outage(NO_GATEWAY));
        }
        let Some(applied) = json["appliedConfigHash"].as_str().filter(|_| succeeded) else { return Ok(None) };
        if json["configRevisionHash"] != applied || json["valid"] == false {
            return Err(Failure::outage(NOT_APPLIED));
        }
        Ok(Some(Self { revision: Some(applied.to_owned()), values: json["config"].clone() }))
    }

    async fn on_disk(cli: &Cli) -> Result<Option<Self>, Failure> {
        let mut values = json!({});
        for part in ["agents", "plugins"] {
            let Printed { succeeded, json } = cli.call(&["config", "get", part, "--json"]).await?;
            if succeeded && json.is_object() {
                values[part] = json;
            } else if !json["error"]["message"].as_str().is_some_and(|text| text.contains("valid but unset")) {
                return Ok(None);
            }
        }
        Ok(Some(Self { revision: None, values }))
    }

    /// The first thing that `agent` is not kept from.
    pub fn exposure(&self, agent: &str) -> Option<Exposure> {
        let Some(entry) = self.entry(agent) else { return Some(Exposure::NoAgent) };
        let setting = |key: &str| entry.get(key).unwrap_or(&self.values["agents"]["defaults"][key]);
        // A denial wins over every allowance, of any profile, provider or plugin.
        let denies_all = |scope: &Value| scope["tools"]["deny"].as_array().is_some_and(|all| all.contains(&json!("*")));
        match () {
            () if !denies_all(entry) && !denies_all(&self.values) => Some(Exposure::Tools),
            () if *setting("skills") != json!([]) => Some(Exposure::Skills),
            () if setting("contextInjection") != "never" => Some(Exposure::Context),
            () if entry["runtime"]["type"].as_str().is_some_and(|kind| kind != "embedded") => {
                Some(Exposure::Runtime { model: "PROVIDER/MODEL".to_owned() })
            }
            () => self.injecting_plugin(),
        }
    }

    pub fn has_fallbacks(&self, agent: &str) -> bool {
        let scopes = self.entry(agent).into_iter().chain([&self.values["agents"]["defaults"]]);
        scopes.filter_map(|scope| scope["model"]["fallbacks"].as_array()).any(|models| !models.is_empty())
    }

    fn entry(&self, agent: &str) -> Option<&Value> {
        let entries = self.values["agents"]["entries"].as_object()?;
        entries.iter().find_map(|(id, entry)| id.eq_ignore_ascii_case(agent).then_some(entry))
    }

    /// What these add may depend on the message, so no trial can rule it out.
    fn injecting_plugin(&self) -> Option<Exposure> {
        let plugins = Some(&self.values["plugins"]).filter(|plugins| plugins["enabled"] != false)?;
        let mend = |key: String, value| Some(Exposure::Plugin { key, value });
        if plugins["slots"]["contextEngine"].as_str().is_some_and(|engine| !["legacy", "none"].contains(&engine)) {
            return mend("plugins.slots.contextEngine".to_owned(), "legacy");
        }
        let mut enabled = plugins["entries"].as_object()?.iter().filter(|(_, plugin)| plugin["enabled"] != false);
        enabled.find_map(|(id, plugin)| {
            let hooks = &plugin["hooks"];
            if hooks["allowConversationAccess"] == true && hooks["allowPromptInjection"] != false {
                mend(format!("plugins.entries.{id}.hooks.allowPromptInjection"), "false")
            } else if plugin["config"]["context"]["includeCompiledDigestPrompt"] == true {
                mend(format!("plugins.entries.{id}.config.context.includeCompiledDigestPrompt"), "false")
            } else {
                None
            }
        })
    }
}
