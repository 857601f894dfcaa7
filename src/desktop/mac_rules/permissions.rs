//! Whether we may see and act, and what the owner must do if not.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::recent::Recent;

const RECHECK: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub enum Permission {
    Screen,
    Input,
}

/// The system's answers to one process, which may keep them for as long as it lives.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Grants {
    pub screen: bool,
    pub post_events: bool,
    pub accessibility: bool,
}

impl Grants {
    fn allow(self, permission: Permission) -> bool {
        match permission {
            Permission::Screen => self.screen,
            // One switch stands for both, yet they can disagree.
            Permission::Input => self.post_events && self.accessibility,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Granted,
    Missing,
    /// A new process has it, and launchd will start one if we stop.
    Restart,
    /// A new process has it, and the owner must start one.
    AskForRestart,
}

pub struct Watch {
    kept_alive: bool,
    latest: Recent<Option<Grants>>,
    /// What a new process was told when we first lacked something.
    first: Option<Grants>,
}

impl Watch {
    pub fn new(kept_alive: bool) -> Self {
        Self { kept_alive, latest: Recent::default(), first: None }
    }

    pub fn judge(
        &mut self,
        permission: Permission,
        own: Grants,
        now: Instant,
        mut ask_new_process: impl FnMut() -> Option<Grants>,
    ) -> Verdict {
        let has_all = own.allow(Permission::Screen) && own.allow(Permission::Input);
        if !has_all && self.first.is_none() {
            self.first = self.latest.get(now, RECHECK, &mut ask_new_process);
        }
        if own.allow(permission) {
            return Verdict::Granted;
        }
        let allows = |grants: Option<Grants>| grants.is_some_and(|grants| grants.allow(permission));
        if !allows(self.latest.get(now, RECHECK, ask_new_process)) {
            return Verdict::Missing;
        }
        // If new processes have had it all along, restarting could go on for ever.
        if self.kept_alive && !allows(self.first) { Verdict::Restart } else { Verdict::AskForRestart }
    }
}

/// What to tell the owner, if anything. `version` is that of macOS, such as "15.4.1".
pub fn remedy(permission: Permission, verdict: Verdict, version: &str) -> Option<String> {
    let major: u32 = version.split('.').next().and_then(|major| major.parse().ok()).unwrap_or(26);
    let settings = match major {
        ..=12 => "System Preferences > Security & Privacy > Privacy",
        _ => "System Settings > Privacy & Security",
    };
    let pane = match (permission, major) {
        (Permission::Screen, ..=13) => "Screen Recording",
        (Permission::Screen, _) => "Screen & System Audio Recording",
        (Permission::Input, ..=26) => "Accessibility",
        (Permission::Input, _) => "Device Control and Data Access",
    };
    let action = match permission {
        Permission::Screen => "see the chat app's window",
        Permission::Input => "click and type",
    };
    match verdict {
        Verdict::Granted => None,
        Verdict::Missing => Some(format!("understudy may not {action}: allow it in {settings} > {pane}")),
        Verdict::Restart => Some(format!("{pane} is now allowed, and understudy is restarting to use it")),
        Verdict::AskForRestart => Some(format!("{pane} is now allowed: restart understudy to use it")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: Grants = Grants { screen: true, post_events: true, accessibility: true };
    const BLIND: Grants = Grants { screen: false, ..ALL };

    #[test]
    fn input_needs_both_answers() {
        for own in [Grants { post_events: false, ..ALL }, Grants { accessibility: false, ..ALL }] {
            let mut watch = Watch::new(true);
            assert_eq!(watch.judge(Permission::Input, own, Instant::now(), || Some(own)), Verdict::Missing);
            assert_eq!(watch.judge(Permission::Screen, own, Instant::now(), || Some(own)), Verdict::Granted);
        }
    }

    #[test]
    fn no_process_is_started_while_nothing_is_missing() {
        let verdict = Watch::new(true).judge(Permission::Input, ALL, Instant::now(), || panic!("it was asked"));
        assert_eq!(verdict, Verdict::Granted);
    }

    #[test]
    fn a_grant_is_noticed_at_the_next_recheck() {
        for (kept_alive, noticed) in [(true, Verdict::Restart), (false, Verdict::AskForRestart)] {
            let (mut watch, start) = (Watch::new(kept_alive), Instant::now());
            let verdicts = [(0, BLIND), (4, ALL), (5, ALL)].map(|(second, fresh)| {
                watch.judge(Permission::Screen, BLIND, start + Duration::from_secs(second), || Some(fresh))
            });
            assert_eq!(verdicts, [Verdict::Missing, Verdict::Missing, noticed]);
        }
    }

    #[test]
    fn only_a_change_causes_a_restart() {
        let verdict = |fresh| Watch::new(true).judge(Permission::Screen, BLIND, Instant::now(), || fresh);
        assert_eq!(verdict(Some(ALL)), Verdict::AskForRestart);
        assert_eq!(verdict(None), Verdict::Missing);
    }

    #[test]
    fn the_pane_is_named_as_this_version_names_it() {
        for (permission, version, place) in [
            (Permission::Input, "12.7.6", "System Preferences > Security & Privacy > Privacy > Accessibility"),
            (Permission::Input, "26.1", "System Settings > Privacy & Security > Accessibility"),
            (Permission::Input, "unknown", "System Settings > Privacy & Security > Accessibility"),
            (Permission::Input, "27.0", "System Settings > Privacy & Security > Device Control and Data Access"),
            (Permission::Screen, "13.6", "System Settings > Privacy & Security > Screen Recording"),
            (Permission::Screen, "15.4.1", "System Settings > Privacy & Security > Screen & System Audio Recording"),
        ] {
            let said = remedy(permission, Verdict::Missing, version).unwrap();
            assert!(said.ends_with(place), "{said}");
        }
        assert_eq!(remedy(Permission::Input, Verdict::Granted, "15.0"), None);
    }
}
