//! Asking for our permissions. Without them, captures are blank and input is dropped in silence.

use std::sync::Once;
use std::time::{Duration, Instant};

use core_foundation::base::TCFType;
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::{CFDictionary, CFDictionaryRef};
use core_foundation::string::CFString;
use core_graphics::access::ScreenCaptureAccess;
use rustix::process::{Signal, getpid, kill_process};

use super::{probe, versions};
use crate::desktop::mac_rules::permissions::{Grants, Permission, Verdict, Watch, remedy};
use crate::desktop::mac_rules::recent::Recent;
use crate::desktop::{Fault, Result};

/// The label that `install` gives the job.
const JOB: &str = "local.understudy";
const GOOD_FOR: Duration = Duration::from_secs(1);

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    safe fn AXIsProcessTrusted() -> u8;
    fn AXIsProcessTrustedWithOptions(options: CFDictionaryRef) -> u8;
}

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGPreflightPostEventAccess() -> bool;
    safe fn CGRequestPostEventAccess() -> bool;
}

pub struct Permissions {
    own: Recent<Grants>,
    watch: Watch,
}

impl Default for Permissions {
    fn default() -> Self {
        // Our children inherit the variable, but not the parent.
        let is_job = std::os::unix::process::parent_id() == 1
            && std::env::var("XPC_SERVICE_NAME").is_ok_and(|label| label == JOB);
        Self { own: Recent::default(), watch: Watch::new(is_job) }
    }
}

impl Permissions {
    pub fn require(&mut self, permission: Permission) -> Result<()> {
        let now = Instant::now();
        let verdict = self.watch.judge(permission, self.own.get(now, GOOD_FOR, grants), now, probe::grants);
        match verdict {
            Verdict::Granted => return Ok(()),
            Verdict::Missing => request(permission),
            Verdict::Restart => restart(),
            Verdict::AskForRestart => {}
        }
        remedy(permission, verdict, versions::macos()).map(Fault::NoPermission).map_or(Ok(()), Err)
    }
}

pub fn grants() -> Grants {
    Grants {
        screen: ScreenCaptureAccess.preflight(),
        post_events: CGPreflightPostEventAccess(),
        accessibility: AXIsProcessTrusted() != 0,
    }
}

/// Asking is what adds us to the list in System Settings.
fn request(permission: Permission) {
    static SCREEN: Once = Once::new();
    static INPUT: Once = Once::new();
    match permission {
        Permission::Screen => SCREEN.call_once(|| _ = ScreenCaptureAccess.request()),
        Permission::Input => INPUT.call_once(|| {
            let prompt = (CFString::from_static_string("AXTrustedCheckOptionPrompt"), CFBoolean::true_value());
            let options = CFDictionary::from_CFType_pairs(&[prompt]);
            // SAFETY: the dictionary outlives the call.
            unsafe { AXIsProcessTrustedWithOptions(options.as_concrete_TypeRef()) };
            CGRequestPostEventAccess();
        }),
    }
}

/// The daemon stops in good order, and launchd starts it again.
fn restart() {
    static STOP: Once = Once::new();
    STOP.call_once(|| {
        tracing::info!("restarting to use a new permission");
        // A process may always signal itself.
        let _ = kill_process(getpid(), Signal::TERM);
    });
}
