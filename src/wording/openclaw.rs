//! Why OpenClaw gives no draft, and the lines that mend it.

/// The id of the agent that the owner is told to make, and that is asked unless another is named.
pub const OWN_AGENT: &str = "understudy";

pub const NO_GATEWAY: &str = "OpenClaw's Gateway is not running, or does not let us in: run `openclaw gateway status`, or `openclaw gateway start`";
pub const NOT_APPLIED: &str = "OpenClaw's Gateway has not taken up its saved config: run `openclaw config validate` and `openclaw gateway restart`";
pub const NO_SUCH_AGENT: &str = "OpenClaw has no agent of that id: set `agent` to one from `openclaw agents list`";
pub const BAD_REQUEST: &str =
    "OpenClaw's model provider refuses the request, perhaps for its content: see `openclaw logs`";
pub const BAD_KEY: &str = "OpenClaw's model provider refuses its key: see `openclaw models status`";
pub const NO_CREDIT: &str = "OpenClaw's account with its model provider has no credit";
pub const TOO_LARGE: &str = "the request is too large for OpenClaw's model: lower `memory.budget`";

/// Why an agent may not be given a chat.
pub enum Exposure {
    Unknown,
    NoAgent,
    Tools,
    Skills,
    Context,
    Runtime { model: String },
    Plugin { key: String, value: &'static str },
}

pub fn refusal(agent: &str, exposure: &Exposure) -> String {
    // The owner's own assistant should keep its tools.
    let own = if agent == "main" { OWN_AGENT } else { agent };
    let confine = format!(
        "in openclaw.json, add to agents.entries.{own}: tools: {{ deny: [\"*\"] }}, skills: [], contextInjection: \"never\""
    );
    let name =
        if own == agent { String::new() } else { format!("; and in understudy's config write agent = \"{own}\"") };
    let create = format!(
        "run `openclaw agents add {own} --workspace ~/.openclaw/workspace-{own} --non-interactive`; then {confine}{name}"
    );
    let change = if own == agent { &confine } else { &create };
    let (fault, mend) = match exposure {
        Exposure::Unknown => (
            "is not shown to be without tools, skills and injected context",
            format!("see that `openclaw gateway call config.get` works, with OpenClaw 2026.9.6 or later; {create}"),
        ),
        Exposure::NoAgent => ("is not in its config", create),
        Exposure::Tools => ("may use tools", change.clone()),
        Exposure::Skills => ("may use skills", change.clone()),
        Exposure::Context => ("is given your files or other context", change.clone()),
        Exposure::Runtime { model } => (
            "runs in another program, whose tools cannot be seen",
            format!(
                "in openclaw.json, delete any `runtime` from agents.entries.{agent}, and add: \
                 models: {{ \"{model}\": {{ agentRuntime: {{ id: \"openclaw\" }} }} }}"
            ),
        ),
        Exposure::Plugin { key, value } => {
            ("may be given context by a plugin", format!("run `openclaw config set {key} {value}`"))
        }
    };
    format!(
        "OpenClaw's agent `{agent}` {fault}, so it gets no chats. To mend that, {mend}. To let everyone who writes use \
         an agent as it is, write agent = \"NAME\" and allow_tools = true in understudy's config"
    )
}
